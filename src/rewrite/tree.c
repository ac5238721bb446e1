#include "rewrite/tree.h"

#include <ctype.h>

const char *tree_text;
static CXFile own_file;

/* 0 in a header. What a macro stands for is where the macro is. */
static unsigned offset_of(CXSourceLocation location)
{
    CXFile file;
    unsigned offset;
    clang_getFileLocation(location, &file, NULL, NULL, &offset);
    return file && clang_File_isEqual(file, own_file) ? offset : 0;
}

/* clang ends `(int4)(1)`, and all that ends with it, before the last parenthesis. */
static void correct_end(struct node *node)
{
    if (node->last && node->last->end > node->end && !clang_isAttribute(node->last->kind))
        node->end = node->last->end;
    if (node->kind != CXCursor_CStyleCastExpr || !node->last || !type_is_vector(node->type))
        return;
    unsigned before = node->last->start, after = tree_skip_blanks(node->last->end);
    while (before > node->start && isspace((unsigned char)tree_text[before - 1]))
        before--;
    if (before > node->start && tree_text[before - 1] == '(' && tree_text[after] == ')')
        node->end = after + 1;
}

static enum CXChildVisitResult add_child(CXCursor cursor, CXCursor parent_cursor, CXClientData context)
{
    static unsigned count;
    struct node *parent = context;
    CXSourceRange range = clang_getCursorExtent(cursor);
    unsigned start = offset_of(clang_getRangeStart(range)), end = offset_of(clang_getRangeEnd(range));
    (void)parent_cursor;
    if ((!parent->parent && !start) || clang_isReference(cursor.kind))
        return CXChildVisit_Continue;

    struct node *node = front_allocate(sizeof *node);
    *node = (struct node){cursor,          cursor.kind, clang_getCanonicalType(clang_getCursorType(cursor)),
                          start,           end,         ++count,
                          .parent = parent};
    *(parent->last ? &parent->last->next : &parent->first) = node;
    parent->last = node;
    clang_visitChildren(cursor, add_child, node);
    correct_end(node);
    return CXChildVisit_Continue;
}

struct node *tree_build(CXTranslationUnit unit, const char *text)
{
    struct node *root = front_allocate(sizeof *root);
    tree_text = text;
    own_file = clang_getFile(unit, front_string(clang_getTranslationUnitSpelling(unit)));
    root->end = (unsigned)strlen(text);
    clang_visitChildren(clang_getTranslationUnitCursor(unit), add_child, root);
    return root;
}

void tree_walk(struct node *node, void (*visit)(struct node *node, void *context), void *context)
{
    visit(node, context);
    if (node->kind != CXCursor_UnaryExpr)
        for (struct node *child = node->first; child; child = child->next)
            tree_walk(child, visit, context);
}

static bool starts_directive(unsigned offset)
{
    return tree_text[offset] == '#' && (offset == 0 || tree_text[offset - 1] == '\n');
}

void tree_copy(struct text *out, unsigned start, unsigned end)
{
    while (start < end) {
        const char *line = tree_text + start, *line_end = memchr(line, '\n', end - start);
        unsigned length = line_end ? (unsigned)(line_end - line) + 1 : end - start;
        if (!starts_directive(start) || line[1] != ' ')
            text_add_bytes(out, line, length);
        start += length;
    }
}

const char *node_text(const struct node *node)
{
    struct text text;
    text_init(&text);
    tree_copy(&text, node->start, node->end);
    return keep_text(&text);
}

const char *node_name(const struct node *node)
{
    return front_string(clang_getCursorSpelling(node->cursor));
}

unsigned node_declared_at(const struct node *node)
{
    return offset_of(clang_getCursorLocation(clang_getCursorReferenced(node->cursor)));
}

unsigned tree_skip_blanks(unsigned offset)
{
    while (isspace((unsigned char)tree_text[offset]) || starts_directive(offset))
        offset += starts_directive(offset) ? (unsigned)strcspn(tree_text + offset, "\n") : 1;
    return offset;
}

const char *node_operator(const struct node *node)
{
    bool is_binary = node->kind == CXCursor_BinaryOperator || node->kind == CXCursor_CompoundAssignOperator;
    if ((!is_binary && node->kind != CXCursor_UnaryOperator) || !node->first)
        return "";
    bool is_prefix = !is_binary && node->start < node->first->start;
    unsigned start = tree_skip_blanks(is_prefix ? node->start : node->first->end), end = start;
    unsigned limit = is_binary ? node->last->start : is_prefix ? node->first->start : node->end;
    while (end < limit && !isspace((unsigned char)tree_text[end]))
        end++;
    return keep_span(tree_text + start, end - start);
}

bool node_is_operator(const struct node *node, enum CXCursorKind kind, const char *operators)
{
    const char *own = node->kind == kind ? node_operator(node) : "";
    return *own && has_word(operators, own);
}

static bool has_one_operand_at_its_start(const struct node *node)
{
    return node->kind == CXCursor_UnexposedExpr && node->first && node->first == node->last &&
           node->first->start == node->start;
}

bool node_is_implicit_cast(const struct node *node)
{
    return has_one_operand_at_its_start(node) && node->first->end == node->end;
}

bool node_is_component(const struct node *node)
{
    if (node->kind == CXCursor_ArraySubscriptExpr)
        return type_is_vector(node->first->type);
    return has_one_operand_at_its_start(node) && node->first->end < node->end;
}

struct node *node_without_parentheses(const struct node *node)
{
    while (node->kind == CXCursor_ParenExpr && node->first)
        node = node->first;
    return (struct node *)node;
}

struct node *node_without_implicit_casts(const struct node *node)
{
    while (node_is_implicit_cast(node = node_without_parentheses(node)))
        node = node->first;
    return (struct node *)node;
}

struct node *node_initializer(const struct node *node)
{
    return clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(node->cursor)) ? NULL : node->last;
}

struct node *node_argument(const struct node *call, unsigned index)
{
    struct node *argument = call->first ? call->first->next : NULL;
    while (argument && index--)
        argument = argument->next;
    return argument;
}

static void find_effect(struct node *node, void *context)
{
    *(bool *)context |=
        node->kind == CXCursor_CallExpr || node_is_operator(node, CXCursor_BinaryOperator, ",");
}

bool node_is_constant(const struct node *node, long long *value)
{
    /* libclang gives the value of `f(), 0` too. */
    bool has_effect = false;
    tree_walk((struct node *)node, find_effect, &has_effect);
    CXEvalResult result = has_effect ? NULL : clang_Cursor_Evaluate(node->cursor);
    bool is_number = result && clang_EvalResult_getKind(result) == CXEval_Int;
    if (is_number)
        *value = clang_EvalResult_getAsLongLong(result);
    if (result)
        clang_EvalResult_dispose(result);
    return is_number;
}

/* libclang leaves out the parts that a `for` lacks, so its condition is known by the semicolons around it. */
struct node *node_condition(const struct node *statement)
{
    if (statement->kind == CXCursor_IfStmt || statement->kind == CXCursor_WhileStmt)
        return statement->first;
    if (statement->kind == CXCursor_DoStmt)
        return statement->last;
    for (struct node *part = statement->first; statement->kind == CXCursor_ForStmt && part != statement->last;
         part = part->next) {
        unsigned before = part->start;
        while (before && isspace((unsigned char)tree_text[before - 1]))
            before--;
        if (before && tree_text[before - 1] == ';' && tree_text[tree_skip_blanks(part->end)] == ';')
            return part;
    }
    return NULL;
}

static bool looks_like_array(CXType type)
{
    return type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray;
}

bool node_is_array(const struct node *node)
{
    node = node_without_parentheses(node);
    if (!looks_like_array(node->type))
        return false;
    switch (node->kind) {
    case CXCursor_DeclRefExpr: return clang_getCursorReferenced(node->cursor).kind != CXCursor_ParmDecl;
    case CXCursor_UnaryOperator: return node_is_operator(node, CXCursor_UnaryOperator, "*");
    case CXCursor_UnexposedExpr:
        return node->first && node->first->kind == CXCursor_StringLiteral; /* __func__ */
    case CXCursor_VarDecl:
    case CXCursor_MemberRefExpr:
    case CXCursor_ArraySubscriptExpr:
    case CXCursor_StringLiteral:
    case CXCursor_InitListExpr:
    case CXCursor_CompoundLiteralExpr: return true;
    default: return false;
    }
}

bool node_is_pointer(const struct node *node)
{
    return node->type.kind == CXType_Pointer || (looks_like_array(node->type) && !node_is_array(node));
}

CXType node_pointee(const struct node *node)
{
    CXType written = clang_getCursorType(node->cursor);
    CXType pointee = clang_getPointeeType(written.kind == CXType_Pointer ? written : node->type);
    return pointee.kind != CXType_Invalid ? pointee : clang_getArrayElementType(node->type);
}

/* An array's address space is on the array, and not on its elements. */
enum parameter_kind node_pointee_space(const struct node *node)
{
    return type_space(looks_like_array(node->type) ? node->type : node_pointee(node));
}

bool type_is_vector(CXType type)
{
    return type.kind == CXType_ExtVector || type.kind == CXType_Vector;
}

bool type_has_padding(CXType type)
{
    return type.kind == CXType_Record || (type_is_vector(type) && clang_getNumElements(type) == 3);
}

bool type_is_image(CXType type)
{
    return type.kind >= CXType_OCLImage1dRO && type.kind <= CXType_OCLImage3dRW;
}

enum parameter_kind type_space(CXType type)
{
    unsigned space = type.kind == CXType_Invalid ? 0 : clang_getAddressSpace(clang_getCanonicalType(type));
    return space >= KIND_GLOBAL && space <= KIND_GENERIC ? (enum parameter_kind)space : KIND_PRIVATE;
}

unsigned long long type_size(CXType type)
{
    long long size = type.kind == CXType_Invalid ? 0 : clang_Type_getSizeOf(type);
    return size > 0 ? (unsigned long long)size : 0;
}

unsigned type_alignment(CXType type)
{
    long long alignment = type.kind == CXType_Invalid ? 0 : clang_Type_getAlignOf(type);
    return alignment > 0 ? (unsigned)alignment : 1;
}

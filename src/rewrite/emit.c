#include "rewrite/emit.h"

struct function *emit_function;

void emit_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&emit_function->rewritten, format, arguments);
    va_end(arguments);
}

const char *emit_type_of(const struct node *node)
{
    return keep_format("__typeof__(((void)0, %s))", node_text(node));
}

static void copy(unsigned start, unsigned end)
{
    tree_copy(&emit_function->rewritten, start, end);
}

/* Copies the text up to a part, and has `write` write that part. Parts of a macro such as FLT_MAX all have
 * the macro's own stretch, and so does the first operand of `a ?: b` several times, so only the first is
 * taken. */
static void emit_part(unsigned *done, struct node *part, void (*write)(struct node *))
{
    if (part->start < *done || part->end > part->parent->end || clang_isAttribute(part->kind))
        return;
    copy(*done, part->start);
    write(part);
    *done = part->end;
}

/* Writes a node with `write` for one of its children, and with emit for the others. */
static void emit_children(struct node *node, const struct node *special, void (*write)(struct node *))
{
    unsigned done = node->start;
    for (struct node *child = node->first; child; child = child->next)
        emit_part(&done, child, child == special ? write : emit);
    copy(done, node->end);
}

void emit_place(struct node *node)
{
    struct node *parent = place_parent(node);
    if (node->kind == CXCursor_ParenExpr || (parent && !node_is_pointer(parent) && !node_is_array(parent)))
        emit_children(node, node->first, emit_place);
    else if (parent || node->kind == CXCursor_DeclRefExpr)
        emit_children(node, NULL, NULL);
    else
        emit(node);
}

static void declare(const char *type, char letter, unsigned number, const char *value)
{
    text_format(&emit_function->declarations, "%s ck_%c%u = %s;\n", type, letter, number, value);
}

/* Writes a pointer, and then stores its bounds. */
static void emit_and_keep_bounds(struct node *value, const char *type, const char *bounds)
{
    emit_text("({ %s ck_k%u = ", type, value->number);
    emit(value);
    emit_text("; %s = %s; ck_k%u; })", bounds, origin_of_pointer(value).bounds, value->number);
}

static void emit_initial_pointer(struct node *value)
{
    const struct node *declaration = value->parent;
    emit_and_keep_bounds(value, keep_format("__typeof__(%s)", node_name(declaration)),
                         keep_format("ck_b%u", declaration->number));
}

static void emit_returned_pointer(struct node *value)
{
    emit_and_keep_bounds(value, "ck_result_type", "*ck_result");
}

static void emit_declarations(struct node *statement)
{
    unsigned done = statement->start;
    for (struct node *child = statement->first; child; child = child->next) {
        const struct variable *variable = child->kind == CXCursor_VarDecl ? survey_variable(child) : NULL;
        struct node *value = variable ? node_initializer(child) : NULL;
        if (variable && variable->is_tracked)
            declare("ck_bounds", 'b', child->number, "CK_ANYWHERE");
        if (value && type_space(child->type) == KIND_PRIVATE)
            emit_part(&done, value, variable->is_tracked ? emit_initial_pointer : emit);
    }
    copy(done, statement->end);
    for (struct node *child = statement->first; child; child = child->next)
        if (child->kind == CXCursor_VarDecl && type_space(child->type) == KIND_LOCAL)
            emit_text(" ck_enter_object(ck_state, %s, 1);", origin_bounds_of(survey_variable(child)));
}

static void emit_choice_of_pointers(struct node *condition)
{
    declare("int", 'c', condition->parent->number, "0");
    emit_text("(ck_c%u = !!(", condition->parent->number);
    emit(condition);
    emit_text("))");
}

/* In OpenCL C, `(float4)(x).y` does not mean what `(float4)x.y` does, and a check begins with a parenthesis.
 */
static void emit_in_parentheses(struct node *node)
{
    emit_text("(");
    emit(node);
    emit_text(")");
}

static void emit_call(struct node *call, const struct function *callee)
{
    const struct variable *parameter;
    emit_text("ck_f_%s(", callee->name);
    for (struct node *argument = node_argument(call, 0); argument; argument = argument->next) {
        emit(argument);
        emit_text(", ");
    }
    emit_text("ck_state");
    LIST_EACH (parameter, &callee->parameters) {
        const struct node *argument = node_argument(call, (unsigned)parameter_at);
        if (parameter->is_tracked)
            emit_text(", %s", argument ? origin_of_pointer(argument).bounds : "CK_ANYWHERE");
    }
    if (callee->result.is_tracked) {
        declare("ck_bounds", 'r', call->number, "CK_ANYWHERE");
        emit_text(", &ck_r%u", call->number);
    }
    emit_text(")");
}

static void emit_expression(struct node *node)
{
    const struct function *callee = node->kind == CXCursor_CallExpr ? survey_function(node) : NULL;
    const struct variable *assigned =
        node_is_operator(node, CXCursor_BinaryOperator, "=") ? survey_tracked(node->first) : NULL;
    if (callee) {
        emit_call(node, callee);
    } else if (assigned) {
        emit_text("(");
        emit_children(node, NULL, NULL);
        emit_text(", ck_b%u = %s, %s)", assigned->declaration->number, origin_of_pointer(node->last).bounds,
                  node_name(assigned->declaration));
    } else if (node->kind == CXCursor_CallExpr ? emit_builtin(node) : emit_access(node)) {
        return;
    } else if (node->kind == CXCursor_UnaryExpr) {
        copy(node->start, node->end);
    } else if (node_is_operator(node, CXCursor_UnaryOperator, "& ++ --") ||
               node_is_operator(node, CXCursor_BinaryOperator, "=") ||
               node->kind == CXCursor_CompoundAssignOperator) {
        emit_children(node, node->first, emit_place);
    } else if (node->kind == CXCursor_ConditionalOperator && node_is_pointer(node)) {
        emit_children(node, node->first, emit_choice_of_pointers);
    } else if (node->kind == CXCursor_CStyleCastExpr && type_is_vector(node->type) &&
               tree_text[node->last->start] != '(') {
        emit_children(node, node->last, emit_in_parentheses);
    } else if (place_parent(node)) {
        emit_place(node);
    } else {
        emit_children(node, NULL, NULL);
    }
}

/* An operand may be an output, which must stay a place. */
static void emit_assembly(struct node *statement)
{
    unsigned done = statement->start;
    for (struct node *child = statement->first; child; child = child->next)
        emit_part(&done, child, emit_place);
    copy(done, statement->end);
}

/* The semicolon that follows is not part of the node, so braces cannot be put around it. A loop needs none.
 */
static void emit_return(struct node *statement)
{
    const char *departure = barrier_departure(statement);
    if (departure)
        emit_text("for (%s;;) ", departure);
    emit_children(statement, emit_function->result.is_tracked ? statement->first : NULL,
                  emit_returned_pointer);
}

void emit(struct node *node)
{
    if (clang_isExpression(node->kind))
        emit_expression(node);
    else if (node->kind == CXCursor_DeclStmt)
        emit_declarations(node);
    else if (node->kind == CXCursor_GCCAsmStmt)
        emit_assembly(node);
    else if (node->kind == CXCursor_ReturnStmt)
        emit_return(node);
    else
        emit_children(node, barrier_condition(node), emit_decision);
}

void emit_body(struct function *function)
{
    const struct variable *parameter;
    emit_function = function;
    if (function->result.is_tracked) {
        text_format(&function->declarations, "typedef __typeof__(%s(", function->name);
        LIST_EACH (parameter, &function->parameters)
            text_format(&function->declarations, "%s%s", parameter_at ? ", " : "",
                        node_name(parameter->declaration));
        text_add(&function->declarations, ")) ck_result_type;\n");
    }
    struct node inside = *function->body;
    inside.start++;
    inside.end--;
    emit(&inside);
    const char *departure = barrier_departure(function->body);
    emit_text("%s; }", departure ? departure : "");
}

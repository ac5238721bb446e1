#include "rewrite/survey.h"

#include "rewrite/origin.h"

struct list survey_functions, survey_kernels, survey_objects;

/* Variables and functions, by the offset of their names. */
static void **declared;
static struct list tracked;
/* For each space, the least alignment that a pointer had before a cast raised it; 0 if none did. */
static unsigned least_before_cast[KIND_GENERIC + 1];

struct variable *survey_variable(const struct node *node)
{
    enum CXCursorKind kind = clang_getCursorReferenced(node->cursor).kind;
    bool is_named = node->kind == CXCursor_DeclRefExpr || node->kind == kind;
    return is_named && (kind == CXCursor_VarDecl || kind == CXCursor_ParmDecl)
               ? declared[node_declared_at(node)]
               : NULL;
}

struct function *survey_function(const struct node *node)
{
    struct node definition = {.cursor = clang_getCursorDefinition(clang_getCursorReferenced(node->cursor))};
    return definition.cursor.kind == CXCursor_FunctionDecl ? declared[node_declared_at(&definition)] : NULL;
}

struct variable *survey_tracked(const struct node *node)
{
    struct variable *variable = survey_variable(node_without_parentheses(node));
    return variable && variable->is_tracked ? variable : NULL;
}

unsigned survey_object_number(struct variable *variable)
{
    if (!variable->object) {
        variable->object = OBJECT_FIRST_VARIABLE + (unsigned)survey_objects.count;
        list_append(&survey_objects, variable);
    }
    return variable->object;
}

static bool holds(const struct list *list, const void *wanted)
{
    const void *item;
    LIST_EACH (item, list)
        if (item == wanted)
            return true;
    return false;
}

bool survey_reaches(const struct function *kernel, const struct function *function)
{
    return holds(&function->kernels, kernel);
}

size_t survey_kernel_number(const struct function *wanted)
{
    const struct function *kernel;
    LIST_EACH (kernel, &survey_kernels)
        if (kernel == wanted)
            return kernel_at;
    return 0;
}

bool survey_meets_barrier(const struct node *node)
{
    if (node->kind != CXCursor_CallExpr)
        return false;
    const struct function *callee = survey_function(node);
    const char *name = callee ? "" : node_name(node);
    return callee ? callee->meets_barrier : strcmp(name, "barrier") == 0 || starts_with(name, "work_group_");
}

bool survey_may_misalign(enum parameter_kind space, unsigned alignment)
{
    for (unsigned other = KIND_GLOBAL; other <= KIND_GENERIC; other++)
        if ((other == space || other == KIND_GENERIC || space == KIND_GENERIC) && least_before_cast[other] &&
            least_before_cast[other] < alignment)
            return true;
    return false;
}

static struct variable *add_variable(struct node *node, struct function *function)
{
    struct variable *variable = front_allocate(sizeof *variable);
    variable->declaration = node;
    variable->is_tracked = function && (type_is_image(node->type) ||
                                        (node_is_pointer(node) && (node->kind == CXCursor_ParmDecl ||
                                                                   type_space(node->type) == KIND_PRIVATE)));
    if (variable->is_tracked)
        list_append(&tracked, variable);
    if (node_declared_at(node))
        declared[node_declared_at(node)] = variable;
    return variable;
}

static void find_variables(struct node *node, void *context)
{
    struct function *function = context;
    if (node->kind == CXCursor_VarDecl) {
        struct variable *variable = add_variable(node, function);
        if (type_space(node->type) == KIND_LOCAL) {
            list_append(&function->locals, variable);
            variable->row = (unsigned)(function->parameters.count + function->locals.count);
        }
    } else if (node->kind == CXCursor_ParmDecl && node->parent == function->definition) {
        list_append(&function->parameters, add_variable(node, function));
    } else if (node_is_operator(node, CXCursor_UnaryOperator, "&") && survey_tracked(node->first)) {
        /* It may now change behind our back. */
        survey_tracked(node->first)->is_tracked = false;
    } else if (node->parent->kind == CXCursor_GCCAsmStmt && survey_tracked(node)) {
        survey_tracked(node)->is_tracked = false;
    }
}

static bool has_attribute(const struct node *declaration, const char *names)
{
    for (const struct node *child = declaration->first; child; child = child->next) {
        const char *text = tree_text + child->start;
        if (clang_isAttribute(child->kind) && has_word(names, keep_span(text, strcspn(text, "() \n"))))
            return true;
    }
    return false;
}

static void add_function(struct node *node)
{
    struct function *function = front_allocate(sizeof *function);
    function->definition = node;
    function->body = node->last;
    function->name = node_name(node);
    function->is_kernel = has_attribute(node, "kernel __kernel kernel_exec __kernel_exec");
    function->result.is_tracked =
        clang_getCanonicalType(clang_getCursorResultType(node->cursor)).kind == CXType_Pointer;
    if (has_attribute(node, "reqd_work_group_size __reqd_work_group_size__"))
        function->traits |= TRAIT_HAS_GROUP_SIZE;
    text_init(&function->declarations);
    text_init(&function->rewritten);
    declared[node_declared_at(node)] = function;
    list_append(&survey_functions, function);
    list_append(&tracked, &function->result);
    if (function->is_kernel)
        list_append(&survey_kernels, function);
    tree_walk(node, find_variables, function);
}

static void add_flow(struct variable *to, const struct node *value)
{
    if (!to || !to->is_tracked || !value)
        return;
    struct origin origin = origin_of_pointer(value);
    struct variable *source;
    to->may_be_unknown |= origin.has_unknown;
    LIST_EACH (source, &origin.variables)
        list_append(&to->sources, source);
}

static void note_cast(const struct node *node)
{
    const struct node *operand = node->last;
    bool is_from_pointer = node_is_pointer(operand) || node_is_array(operand);
    unsigned before = is_from_pointer ? type_alignment(node_pointee(operand)) : 1;
    unsigned *least = &least_before_cast[node_pointee_space(node)];
    if (before < type_alignment(node_pointee(node)) && (!*least || before < *least) &&
        !origin_of_pointer(node).is_null)
        *least = before;
}

static void find_flows(struct node *node, void *context)
{
    struct function *function = context, *callee;
    struct variable *variable;
    if (node->kind == CXCursor_VarDecl) {
        add_flow(survey_variable(node), node_initializer(node));
    } else if (node_is_operator(node, CXCursor_BinaryOperator, "=")) {
        add_flow(survey_tracked(node->first), node->last);
    } else if (node->kind == CXCursor_ReturnStmt) {
        add_flow(&function->result, node->first);
    } else if (node->kind == CXCursor_CallExpr && (callee = survey_function(node))) {
        if (!holds(&function->callees, callee))
            list_append(&function->callees, callee);
        LIST_EACH (variable, &callee->parameters)
            add_flow(variable, node_argument(node, (unsigned)variable_at));
    } else if ((node->kind == CXCursor_CStyleCastExpr || node_is_implicit_cast(node)) &&
               node_is_pointer(node)) {
        note_cast(node);
    }

    variable = survey_variable(node);
    if (variable && variable->declaration->kind == CXCursor_VarDecl && type_space(node->type) == KIND_GLOBAL)
        function->why_not =
            "it uses a variable in global memory, of which a second program would have its own";
    if (node->kind == CXCursor_BlockExpr)
        function->why_not = "it uses a block";
    if (node->kind == CXCursor_GCCAsmStmt)
        function->traits |= TRAIT_HIDES_ACCESSES | TRAIT_SYNCHRONISES_LOCAL | TRAIT_SYNCHRONISES_GLOBAL;
    function->meets_barrier |= survey_meets_barrier(node);
}

static void spread_unknowns(void)
{
    struct variable *variable, *source;
    for (bool has_spread = true; has_spread;) {
        has_spread = false;
        LIST_EACH (variable, &tracked)
            LIST_EACH (source, &variable->sources)
                if (source->may_be_unknown && !variable->may_be_unknown)
                    has_spread = variable->may_be_unknown = true;
    }
}

static void reach(struct function *kernel, struct function *function)
{
    struct function *callee;
    if (survey_reaches(kernel, function))
        return;
    list_append(&function->kernels, kernel);
    LIST_EACH (callee, &function->callees) {
        reach(kernel, callee);
        function->meets_barrier |= callee->meets_barrier;
    }
}

void survey_program(struct node *root)
{
    struct function *function;
    declared = front_allocate((root->end + 1) * sizeof *declared);
    for (struct node *node = root->first; node; node = node->next) {
        if (node->kind == CXCursor_VarDecl)
            add_variable(node, NULL);
        else if (node->kind == CXCursor_FunctionDecl && node->last &&
                 node->last->kind == CXCursor_CompoundStmt)
            add_function(node);
    }
    LIST_EACH (function, &survey_functions)
        tree_walk(function->body, find_flows, function);
    spread_unknowns();
    LIST_EACH (function, &survey_kernels)
        reach(function, function);
}

#include "rewrite/varying.h"

#include "rewrite/origin.h"

static bool has_spread;

static void find_varying_part(struct node *node, void *context)
{
    bool *is_varying = context;
    if (*is_varying)
        return;
    const struct variable *variable = survey_variable(node);
    const struct function *callee = node->kind == CXCursor_CallExpr ? survey_function(node) : NULL;
    if (variable || callee) {
        *is_varying = variable ? variable->is_varying : callee->result.is_varying;
    } else if (node->kind == CXCursor_CallExpr) {
        const char *name = node_name(node);
        *is_varying = starts_with(name, "atom") ||
                      (span_ends_with(span_of(name), "_id") && strcmp(name, "get_group_id") != 0);
    }
}

bool varying_is(struct node *expression)
{
    bool is_varying = false;
    tree_walk(expression, find_varying_part, &is_varying);
    return is_varying;
}

static bool is_under_varying_condition(const struct node *node)
{
    for (struct node *condition; (node = node->parent);)
        if ((condition = node_condition(node)) && varying_is(condition))
            return true;
    return false;
}

/* What is in local memory is the same for the whole group, whoever stored it. */
static void assign(struct variable *variable, struct node *value)
{
    if (variable && value && !variable->is_varying && !variable->row &&
        (varying_is(value) || is_under_varying_condition(value)))
        has_spread = variable->is_varying = true;
}

static void follow_assignments(struct node *node, void *context)
{
    struct function *function = context, *callee;
    struct variable *parameter;
    if (node->kind == CXCursor_VarDecl) {
        assign(survey_variable(node), node_initializer(node));
    } else if (node->kind == CXCursor_CompoundAssignOperator ||
               node_is_operator(node, CXCursor_BinaryOperator, "=") ||
               node_is_operator(node, CXCursor_UnaryOperator, "++ --")) {
        struct node *place = node_without_parentheses(node->first), *parent;
        while ((parent = place_parent(place)) && !node_is_pointer(parent))
            place = parent;
        assign(survey_variable(place), node->last);
    } else if (node->kind == CXCursor_ReturnStmt) {
        assign(&function->result, node->first);
    } else if (node->kind == CXCursor_CallExpr && (callee = survey_function(node))) {
        LIST_EACH (parameter, &callee->parameters)
            assign(parameter, node_argument(node, (unsigned)parameter_at));
    }
}

void varying_find_variables(void)
{
    struct function *function;
    LIST_EACH (function, &survey_kernels)
        has_spread |= function->meets_barrier;
    while (has_spread) {
        has_spread = false;
        LIST_EACH (function, &survey_functions)
            if (function->kernels.count)
                tree_walk(function->body, follow_assignments, function);
    }
}

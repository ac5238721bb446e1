#include "rewrite/origin.h"

static const struct origin unknown = {.bounds = "CK_ANYWHERE", .has_unknown = true};

static struct origin of_variable(struct variable *variable, const char *bounds)
{
    struct origin origin = {.bounds = bounds};
    list_append(&origin.variables, variable);
    return origin;
}

const char *origin_bounds_of(struct variable *variable)
{
    return keep_format("CK_VARIABLE(%s, %u, %u)", node_name(variable->declaration),
                       survey_object_number(variable), variable->row);
}

struct node *place_parent(const struct node *place)
{
    struct node *parent = place->first;
    if (place->kind == CXCursor_ArraySubscriptExpr && !node_is_component(place))
        parent = node_is_pointer(place->first) ? place->first : place->last;
    else if (place->kind != CXCursor_MemberRefExpr && !node_is_component(place) &&
             !node_is_operator(place, CXCursor_UnaryOperator, "*"))
        return NULL;
    if (!parent)
        return NULL;
    struct node *array = node_without_implicit_casts(parent);
    return node_is_array(array) ? array : node_without_parentheses(parent);
}

struct origin origin_of_place(const struct node *place)
{
    place = node_without_parentheses(place);
    for (const struct node *parent; (parent = place_parent(place)); place = parent)
        if (node_is_pointer(parent))
            return origin_of_pointer(parent);
    struct variable *variable = survey_variable(place);
    if (!variable || !type_size(place->type) ||
        (place->type.kind != CXType_Pointer && node_is_pointer(place)))
        return unknown;
    return of_variable(variable, origin_bounds_of(variable));
}

static const char *space_name(enum parameter_kind space)
{
    static const char *const names[] = {[KIND_GLOBAL] = "__global",
                                        [KIND_LOCAL] = "__local",
                                        [KIND_CONSTANT] = "__constant",
                                        [KIND_PRIVATE] = "__private",
                                        [KIND_GENERIC] = "__generic"};
    return names[space];
}

static struct origin of_cast(const struct node *cast)
{
    const struct node *operand = cast->last;
    long long number;
    if (!node_is_pointer(operand) && !node_is_array(operand) && !type_is_image(operand->type))
        return node_is_constant(operand, &number) && !number ? (struct origin){"CK_NULL", .is_null = true}
                                                             : unknown;
    struct origin origin = origin_of_pointer(operand);
    if (origin.is_null || cast->type.kind != CXType_Pointer)
        return origin;
    /* The same byte may have another address in the generic space than in its own. */
    enum parameter_kind from = node_pointee_space(operand);
    enum parameter_kind to = node_pointee_space(cast);
    if (from != to && (from == KIND_GENERIC || to == KIND_GENERIC))
        origin.bounds = keep_format("CK_MOVED(%s, %s, %s)", origin.bounds, space_name(from), space_name(to));
    return origin;
}

static struct origin of_choice(const struct node *choice)
{
    struct origin first = origin_of_pointer(choice->first->next), second = origin_of_pointer(choice->last);
    struct variable *variable;
    LIST_EACH (variable, &second.variables)
        list_append(&first.variables, variable);
    first.bounds = keep_format("(ck_c%u ? %s : %s)", choice->number, first.bounds, second.bounds);
    first.has_unknown |= second.has_unknown;
    first.is_null &= second.is_null;
    return first;
}

struct origin origin_of_pointer(const struct node *value)
{
    value = node_without_parentheses(value);
    struct variable *variable = survey_tracked(value);
    struct function *callee;
    if (variable)
        return of_variable(variable, keep_format("ck_b%u", variable->declaration->number));
    if (node_is_array(value))
        return origin_of_place(value);
    if (value->kind == CXCursor_CStyleCastExpr || node_is_implicit_cast(value))
        return of_cast(value);
    if (value->kind == CXCursor_ConditionalOperator)
        return of_choice(value);
    if (value->kind == CXCursor_InitListExpr && value->first)
        return origin_of_pointer(value->first);
    if (value->kind == CXCursor_CallExpr && (callee = survey_function(value)) && callee->result.is_tracked)
        return of_variable(&callee->result, keep_format("ck_r%u", value->number));
    if (node_is_operator(value, CXCursor_UnaryOperator, "&"))
        return origin_of_place(value->first);
    if (node_is_operator(value, CXCursor_UnaryOperator, "++ --") ||
        value->kind == CXCursor_CompoundAssignOperator)
        return origin_of_pointer(value->first);
    if (node_is_operator(value, CXCursor_BinaryOperator, "+ -"))
        return origin_of_pointer(node_is_pointer(value->first) ? value->first : value->last);
    if (node_is_operator(value, CXCursor_BinaryOperator, "= ,"))
        return origin_of_pointer(*node_operator(value) == '=' && survey_tracked(value->first) ? value->first
                                                                                              : value->last);
    return unknown;
}

bool origin_may_be_unknown(const struct origin *origin)
{
    const struct variable *variable;
    LIST_EACH (variable, &origin->variables)
        if (variable->may_be_unknown)
            return true;
    return origin->has_unknown;
}

static void note_access(const struct list *variables, unsigned access)
{
    struct variable *variable;
    LIST_EACH (variable, variables) {
        if (access & ~variable->access) {
            variable->access |= access;
            note_access(&variable->sources, access);
        }
    }
}

void origin_note_access(const struct origin *origin, unsigned access)
{
    note_access(&origin->variables,
                access & (SITE_READS | SITE_WRITES | SITE_SPLITS_WORDS | SITE_SPLITS_SHORTS));
}

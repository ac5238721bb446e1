/* Barriers, the kernel's ends, and the conditions that decide which of them a work-item comes to. */
#include "rewrite/emit.h"
#include "rewrite/together.h"
#include "rewrite/varying.h"

enum { LOCAL_FENCE = 1 };

static unsigned add_site(const struct node *node, unsigned kind)
{
    return site_add((struct site){node, kind, 0, 1, NULL});
}

/* A barrier's flags stay in place, since some drivers need them to be constant. */
void emit_barrier(struct node *call)
{
    long long flags = LOCAL_FENCE;
    if (node_argument(call, 0) && !node_is_constant(node_argument(call, 0), &flags))
        flags = LOCAL_FENCE;
    emit_text("(CK_ARRIVE(%u, 0, %d), %s(", add_site(call, SITE_IS_BARRIER), (flags & LOCAL_FENCE) != 0,
              node_name(call));
    for (struct node *argument = node_argument(call, 0); argument; argument = argument->next) {
        emit(argument);
        emit_text(argument->next ? ", " : "))");
    }
}

const char *barrier_arrival(const struct node *call)
{
    return keep_format("CK_ARRIVE(%u, 0, 1)", add_site(call, SITE_IS_BARRIER));
}

struct nearest {
    unsigned from;
    struct node *first, *first_later;
};

static void find_nearest_barrier(struct node *node, void *context)
{
    struct nearest *nearest = context;
    if (!survey_meets_barrier(node))
        return;
    nearest->first = nearest->first ? nearest->first : node;
    nearest->first_later = nearest->first_later || node->start < nearest->from ? nearest->first_later : node;
}

/* The barrier that a report on this statement shows: the next in the text, or else the function's
 * first, which a loop may come back to. */
static const struct node *barrier_after(const struct node *statement)
{
    const struct function *function = emit_function;
    const struct node *barrier = NULL;
    for (unsigned depth = 0; function && depth < DEEPEST_CALL; depth++) {
        struct nearest nearest = {.from = depth ? 0 : statement->start};
        tree_walk(function->body, find_nearest_barrier, &nearest);
        barrier = nearest.first_later ? nearest.first_later : nearest.first;
        function = survey_function(barrier);
    }
    return barrier;
}

/* The site after it is that barrier's. */
static unsigned add_site_and_barrier(const struct node *node, unsigned kind, const struct node *statement)
{
    unsigned site = add_site(node, kind);
    add_site(barrier_after(statement), SITE_IS_BARRIER);
    return site;
}

/* A kernel's body also serves the kernels that call it, and for those it is no end. */
const char *barrier_departure(const struct node *end)
{
    if (!emit_function->is_kernel || !emit_function->meets_barrier)
        return NULL;
    return keep_format("(CK_KERNEL == %zu ? CK_ARRIVE(%u, 1, 0) : (void)0)",
                       survey_kernel_number(emit_function), add_site_and_barrier(end, SITE_IS_END, end));
}

struct search {
    bool has_barrier, has_jump;
};

static void find_barriers_and_jumps(struct node *node, void *context)
{
    struct search *search = context;
    search->has_barrier |= survey_meets_barrier(node);
    search->has_jump |= node->kind == CXCursor_ReturnStmt || node->kind == CXCursor_BreakStmt ||
                        node->kind == CXCursor_ContinueStmt || node->kind == CXCursor_GotoStmt;
}

struct node *barrier_condition(struct node *statement)
{
    struct node *condition = emit_function->meets_barrier ? node_condition(statement) : NULL;
    struct search search = {false, false};
    if (!condition || !varying_is(condition))
        return NULL;
    tree_walk(statement, find_barriers_and_jumps, &search);
    return search.has_barrier || (search.has_jump && statement->kind == CXCursor_IfStmt) ? condition : NULL;
}

void emit_decision(struct node *condition)
{
    unsigned number = condition->number,
             site = add_site_and_barrier(condition, SITE_IS_DECISION, condition->parent);
    text_format(&emit_function->declarations, "CK_DECISION ck_d%u;\n", number);
    const unsigned vote = together_vote(emit_function, condition->parent);
    emit_function->traits |= vote;
    emit_text("%s(ck_d%u = !!(", vote == TRAIT_VOTES ? "CK_AGREED" : vote ? "CK_AGREED_ON_POCL" : "", number);
    emit(condition);
    emit_text(")) ? CK_TOOK(1, ck_d%u, %u) : CK_TOOK(0, ck_d%u, %u)", number, site, number, site);
}

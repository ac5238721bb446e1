#include "rewrite/together.h"

enum { BREAKS = 1 << 0, CONTINUES = 1 << 1, RETURNS = 1 << 2, HAS_GOTO = 1 << 3 };

static bool is_loop(const struct node *node)
{
    return node->kind == CXCursor_ForStmt || node->kind == CXCursor_WhileStmt ||
           node->kind == CXCursor_DoStmt;
}

/* NOLINTBEGIN(misc-no-recursion): these follow the tree. */

/* The kinds of jump that may leave a statement. */
static unsigned jumps_of(const struct node *node)
{
    unsigned jumps = node->kind == CXCursor_BreakStmt      ? BREAKS
                     : node->kind == CXCursor_ContinueStmt ? CONTINUES
                     : node->kind == CXCursor_ReturnStmt   ? RETURNS
                     : node->kind == CXCursor_GotoStmt     ? HAS_GOTO
                                                           : 0;
    for (const struct node *child = node->first; child; child = child->next)
        jumps |= jumps_of(child);
    const unsigned caught = is_loop(node)                       ? BREAKS | CONTINUES
                            : node->kind == CXCursor_SwitchStmt ? BREAKS
                                                                : 0;
    return jumps & ~caught;
}

static bool surely_waits(const struct node *node, unsigned depth);

/* For a statement and those that follow it in its block. */
static bool surely_waits_from(const struct node *statement, unsigned depth)
{
    while (statement && !surely_waits(statement, depth))
        statement = jumps_of(statement) ? NULL : statement->next;
    return statement != NULL;
}

/* Whether a work-item that begins it cannot avoid a barrier. It may say no when in doubt. */
static bool surely_waits(const struct node *node, unsigned depth)
{
    if (survey_meets_barrier(node)) {
        const struct function *callee = survey_function(node);
        return !callee || (depth < DEEPEST_CALL && surely_waits(callee->body, depth + 1));
    }
    const bool runs_all_parts = node->kind == CXCursor_CompoundStmt || node->kind == CXCursor_DeclStmt ||
                                node->kind == CXCursor_VarDecl ||
                                node->kind == CXCursor_CompoundAssignOperator ||
                                node->kind == CXCursor_ReturnStmt || node_is_implicit_cast(node) ||
                                node_is_operator(node, CXCursor_BinaryOperator, "=");
    return runs_all_parts && surely_waits_from(node->first, depth);
}

/* NOLINTEND(misc-no-recursion) */

/* The group is together at a kernel's start and at a barrier, and stays so until a jump may take some away.
 */
static bool is_reached_together(const struct function *function, const struct node *statement)
{
    const struct node *block = statement->parent;
    if (block->kind != CXCursor_CompoundStmt || jumps_of(function->body) & HAS_GOTO ||
        block->parent->kind == CXCursor_SwitchStmt)
        return false;
    bool is_together = block == function->body && function->is_kernel && function->kernels.count == 1;
    for (const struct node *earlier = block->first; earlier != statement; earlier = earlier->next)
        is_together = !jumps_of(earlier) && (is_together || surely_waits(earlier, 0));
    return is_together || (!jumps_of(statement) && surely_waits_from(statement->next, 0));
}

static bool only_jumps(const struct node *branch)
{
    const struct node *only = branch->kind == CXCursor_CompoundStmt ? branch->first : branch;
    return only && !only->first && jumps_of(only);
}

unsigned together_vote(const struct function *function, const struct node *statement)
{
    if (!is_reached_together(function, statement))
        return 0;
    if (is_loop(statement)) {
        const struct node *body = statement->kind == CXCursor_DoStmt ? statement->first : statement->last;
        return surely_waits(body, 0) && !jumps_of(body) ? TRAIT_VOTES : 0;
    }
    const struct node *then = statement->first->next, *otherwise = then->next;
    const int waiting = surely_waits(then, 0) + (otherwise && surely_waits(otherwise, 0));
    if (waiting == 2)
        return TRAIT_VOTES;
    return waiting || (!otherwise && only_jumps(then) && surely_waits_from(statement->next, 0))
               ? TRAIT_VOTES_ON_POCL
               : 0;
}

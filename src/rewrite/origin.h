/* Which object a pointer belongs to.
 *
 * Bounds travel beside pointers, and not in them. Each tracked variable has a second one for its bounds, a
 * function gets those of its arguments as more arguments, and the name of an array stands for its own. So an
 * access is held to the object that its pointer came from, even if it lands in a neighbour. A pointer that
 * was kept in memory or made from an integer has lost them, and is *unknown*. */
#ifndef CLUTCH_REWRITE_ORIGIN_H
#define CLUTCH_REWRITE_ORIGIN_H

#include "rewrite/survey.h"

struct origin {
    const char *bounds;    /* OpenCL C, which holds right after the expression has been evaluated */
    struct list variables; /* those that it may come from, or point into */
    bool has_unknown;      /* apart from those */
    bool is_null;
};

struct origin origin_of_pointer(const struct node *value);
/* Of the memory that an expression such as `p[i].x` stands for. */
struct origin origin_of_place(const struct node *place);
/* OpenCL C for the bounds of a variable itself. */
const char *origin_bounds_of(struct variable *variable);

/* These two are for after the survey. */
bool origin_may_be_unknown(const struct origin *origin);
/* Notes on the variables, and on all that they came from, what is done through them. */
void origin_note_access(const struct origin *origin, unsigned access);

/* What a member, an element or a component is part of: another place, or else a pointer. NULL for the rest.
 */
struct node *place_parent(const struct node *place);

#endif

/* A loop sets arguments and launches kernels in a few ways, again and again. The *shape* of such a call is
 * all that the rules look at, apart from whether its handles are alive: its objects and its sizes, but not
 * the values of plain arguments. A shape that has broken no rule need not be tested again. */
#ifndef CLUTCH_TOOLS_RULES_SHAPES_H
#define CLUTCH_TOOLS_RULES_SHAPES_H

#include "tools/rules/inquiry.h"

/* A hash, or 0 for a call that has none. A launch's wait list is no part of it. */
uint64_t shape_of(const struct inquiry *q, bool only_profiles);
bool shape_is_sound(uint64_t shape);
void shape_note_sound(uint64_t shape);

#endif

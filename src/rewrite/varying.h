/* Which values come from a work-item's own number, and so may differ within a group.
 *
 * Only assignments are followed. A value that differs because of where it was assigned counts as uniform. */
#ifndef CLUTCH_REWRITE_VARYING_H
#define CLUTCH_REWRITE_VARYING_H

#include "rewrite/survey.h"

/* After the survey: sets `is_varying` of all variables. */
void varying_find_variables(void);
bool varying_is(struct node *expression);

#endif

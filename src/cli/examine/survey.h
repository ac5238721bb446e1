/* A survey runs the drivers in child processes, so that their crashes and hangs can be reported. */
#ifndef CLUTCH_CLI_SURVEY_H
#define CLUTCH_CLI_SURVEY_H

#include "cli/examine/plan.h"
#include "cli/examine/seen.h"

/* A copy with lists of its own. */
struct survey_plan survey_plan_like(const struct survey_plan *plan);
/* Runs children until one gets through, each without what ended the one before. */
struct survey survey_take(const struct survey_plan *plan);
/* Starts just these drivers of an earlier survey, in this order. `second` may be NULL. */
struct survey survey_only(const struct survey_plan *like, bool tests_kernels, const struct seen_record *first,
                          const struct seen_record *second);

/* Fills in the properties of the survey's devices. Another child asks for them, so that a driver which falls
 * over an unusual query loses only its properties. */
void survey_add_properties(const struct survey *survey, const struct survey_plan *like);

#endif

/* What the statements around a condition prove about the barriers that depend on it. Nothing here rests on
 * varying.h, which only guesses. */
#ifndef CLUTCH_REWRITE_TOGETHER_H
#define CLUTCH_REWRITE_TOGETHER_H

#include "rewrite/survey.h"

/* How many calls are followed in search of a barrier. */
enum { DEEPEST_CALL = 8 };

/* For an `if` or a loop whose condition, in a correct program, the whole group tests together each time and
 * must agree on, it gives TRAIT_VOTES or TRAIT_VOTES_ON_POCL (see ck_vote in device/bounds.cl). Otherwise it
 * gives 0. */
unsigned together_vote(const struct function *function, const struct node *statement);

#endif

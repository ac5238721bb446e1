/* What the statements around a condition prove about the barriers that depend on it. Nothing here rests on
 * varying.h, which only guesses. */
#ifndef CLUTCH_REWRITE_TOGETHER_H
#define CLUTCH_REWRITE_TOGETHER_H

#include "rewrite/survey.h"

/* For an `if` or a loop: whether, in a correct program, the whole group tests its condition together each
 * time and must agree, and if so, on which drivers it is to vote (see ck_vote in device/bounds.cl). */
enum vote together_vote(const struct function *function, const struct node *statement);

#endif

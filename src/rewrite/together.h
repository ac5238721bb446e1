/* What the statements around a condition prove about the barriers that depend on it. Nothing here rests on
 * varying.h, which only guesses. */
#ifndef CLUTCH_REWRITE_TOGETHER_H
#define CLUTCH_REWRITE_TOGETHER_H

#include "rewrite/survey.h"

/* For an `if` or a loop: whether, in a correct program, the whole group tests its condition together each
 * time, and must agree. */
bool together_must_agree(const struct function *function, const struct node *statement);

#endif

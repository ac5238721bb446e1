/* Whether the profiles' devices would build a source. The judging itself is src/rewrite/like.c. */
#ifndef CLUTCH_TOOLS_DEVICE_LIKE_JUDGE_H
#define CLUTCH_TOOLS_DEVICE_LIKE_JUDGE_H

#include "tools/model/programs.h"

/* If one of them would not, this logs the cause, writes a build log and gives true. */
bool judge(struct call *call, cl_device_id device, const struct recipe *recipe, struct text *log);
/* What the coverage calls the builds. */
extern const char judged_things[];

enum { LONGEST_MACRO = 128 };
/* Takes a word off a list. False if it cannot be a macro's name. */
bool judge_next_macro(const char **list, char name[LONGEST_MACRO]);

#endif

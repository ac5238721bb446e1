/* Lets the examining child see .icd and .lay files as a fix would leave them, without touching any. */
#ifndef CLUTCH_CLI_PRETENCE_H
#define CLUTCH_CLI_PRETENCE_H

#include "cli/common.h"
#include "record/entries.h"

/* Adds the child's words for a file with this content, or for no such file if that is NULL. */
void pretence_add(struct list *words, const char *path, const char *content);
/* In the child: changes what the search has found. A new file counts only if its folder was searched. */
void pretence_apply(struct entries *entries, char *const *words);

#endif

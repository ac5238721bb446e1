/* The names of the rules. rules.cmake takes them from the manual's tables. */
#ifndef CLUTCH_CLI_CHECK_RULES_H
#define CLUTCH_CLI_CHECK_RULES_H

#include "cli/common.h"

/* The last has no name. */
extern const struct known_rule {
    const char *name, *meaning;
} known_rules[];

/* Separated by blanks. */
const char *rule_names(void);
/* NULL if there is no such rule. */
const char *rule_meaning(const char *rule);
/* Whether one of the globs, which commas separate, names the rule. */
bool rule_is_among(const char *globs, const char *rule);
/* Adds a sentence to `notes` for each glob that names no rule. `where` says where the user wrote it. Gives
 * whether there was such a glob. */
bool note_unknown_rules(struct list *notes, const char *where, const char *globs);

#endif

/* The subcommands' descriptions, as help, as a manual page and as the shell's completion. A list of
 * subcommands ends in NULL. */
#ifndef CLUTCH_CLI_USAGE_DESCRIBE_H
#define CLUTCH_CLI_USAGE_DESCRIBE_H

#include "cli/usage/subcommand.h"

bool asks_for_help(const char *argument);
/* These give NULL if there is none. */
const struct subcommand *subcommand_named(const struct subcommand *const *subcommands, const char *name);
const struct flag *flag_at(const struct subcommand *subcommand, size_t index);
const struct flag *flag_named(const struct subcommand *subcommand, const char *name);

void print_help(const struct subcommand *const *subcommands);
void print_help_of(const struct subcommand *subcommand);
/* clutch(1), in roff. */
void print_manual(const struct subcommand *const *subcommands);
/* The words that may follow `typed`, which are the arguments before the one that is being completed. Flags
 * are offered only if `start`, the beginning of that one, is a dash. */
void print_completions(const struct subcommand *const *subcommands, const char *start, char **typed);

#endif

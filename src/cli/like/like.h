/* The command's part of `--like`. */
#ifndef CLUTCH_CLI_LIKE_LIKE_H
#define CLUTCH_CLI_LIKE_LIKE_H

#include <stdbool.h>

/* Checks the value of --like, tells the user what was taken from each file, and sets OCL_ICD_LIKE for the
 * job. Gives EXIT_FINE, or EXIT_USAGE once it has said why. */
int like_choose(const char *value);
/* Prints the profiles that `value` names, or with NULL the built-in ones. Gives the exit status. */
int like_list(const char *value, bool as_json);

#endif

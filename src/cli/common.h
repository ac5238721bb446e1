/* Small things that all of the command uses. Its strings are kept (see keep.h). */
#ifndef CLUTCH_CLI_COMMON_H
#define CLUTCH_CLI_COMMON_H

#include "base/keep.h"
#include "base/list.h"
#include "base/span.h"
#include "cli/system/system.h"
#include "os/path.h"

enum exit_status { EXIT_FINE, EXIT_FAILED, EXIT_USAGE };

/* These print to stderr, and give the exit status. */
PRINTF_LIKE(1, 2) int fail(const char *format, ...);
PRINTF_LIKE(1, 2) int usage_error(const char *format, ...);

/* Zeroed, kept memory. Without it the command ends. */
void *allocate(size_t size);

/* With control characters escaped, for a terminal. */
const char *printable(const char *text);
/* As one word for the shell. */
const char *quoted(const char *word);
const char *absolute(const char *path);
/* NULL if it is not on PATH. */
const char *find_program(const char *name);
/* The names in a folder, sorted; none if it cannot be read. */
struct list folder_names(const char *folder);
/* Adds to a list variable, at its front or its back. */
void extend_variable(const char *name, const char *element, bool in_front);

bool has_string(const struct list *strings, const char *string);
const char *joined(const struct list *strings, const char *separator);

/* The library that this command came with. */
const char *own_loader(void);
/* Makes `command`, and the programs that it starts, use that loader with the drivers that they had. Gives
 * NULL, or the reason why it would have no effect. It is called last, when the loader's variables have been
 * set. */
const char *impose_loader(const char *command);

/* Takes `--name VALUE` or `--name=VALUE` off the front of the arguments. A missing value ends the
 * command with a usage error. */
bool take_option(char ***arguments, const char *name, const char **value);
bool take_flag(char ***arguments, const char *name);

#endif

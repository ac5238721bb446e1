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
/* As the one argument with which the shell's printf writes these bytes. */
const char *as_printf_format(struct span bytes);
const char *absolute(const char *path);
/* NULL if it is not on PATH. */
const char *find_program(const char *name);
/* The names in a folder, sorted; none if it cannot be read. */
struct list folder_names(const char *folder);
/* Adds to `content` a file of UTF-8 that the user has named, without its byte-order mark. It may be a pipe.
 * Gives NULL, or a clause that says why it cannot be read. */
const char *read_user_file(const char *path, size_t limit, struct text *content);
/* Gives 0, or the errno value with which writing to the file would fail. It leaves the file as it is. */
int writing_error(const char *path);
/* Adds to a list variable, at its front or its back. */
void extend_variable(const char *name, const char *element, bool in_front);
/* NULL only if it is unset: an empty value counts. */
const char *exact_variable(const char *name);
/* A change is NAME=VALUE, or NAME to unset it. This makes them, and gives the changes that undo them. */
struct list change_variables(const struct list *changes);
/* The changes that would give those variables the values that they have now. */
struct list undoing_of(const struct list *changes);
/* A copy of the environment, as "NAME=VALUE". */
struct list all_variables(void);
const char *name_in(const char *change);

/* What a helper program prints, within a time limit. `variables` is as for system_spawn. */
const char *output_of(const char *const *words, const char *const *variables, unsigned limit_s,
                      struct os_trial *end);

void append_all(struct list *list, const struct list *more);
bool has_string(const struct list *strings, const char *string);
const char *joined(const struct list *strings, const char *separator);

/* What a user must type to run this very command. */
const char *own_command(void);
/* The library that this command came with. */
const char *own_loader(void);
/* Makes `command`, and the programs that it starts, use that loader with the drivers that they had. Gives
 * NULL, or the reason why it would have no effect. It is called last, when the loader's variables have been
 * set. */
const char *impose_loader(const char *command);

#endif

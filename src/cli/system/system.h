/* What the command needs from the operating system, beyond os.h. */
#ifndef CLUTCH_CLI_SYSTEM_H
#define CLUTCH_CLI_SYSTEM_H

#include "os/os.h"

#include <stdio.h>

/* Prepares the standard streams, and gives the arguments as os.h wants strings. */
char **system_start(char **argv);
const char *system_own_program(void);
const char *system_working_folder(void);
bool system_is_terminal(FILE *stream);
bool system_is_program(const char *path);
/* Whether the file can be written, or made if it is missing. */
bool system_may_write(const char *path);

/* What goes before a command to run it as root: "" or "sudo ". NULL if this user cannot. */
const char *system_root_prefix(void);
/* Loads a library as a program would have, unless one of its SONAME is loaded. Only Linux has a use for it.
 */
void system_share_library(const char *path);

/* NULL if it is unset or empty. */
const char *system_variable(const char *name);
/* NULL unsets. */
void system_set_variable(const char *name, const char *value);

/* A child process, whose stdout and stderr both come to us. */
struct child {
    intptr_t process, output;
};

/* `variables` holds NAME=VALUE for the child alone, and may be NULL. */
int system_spawn(struct child *child, const char *const *words, const char *const *variables);
/* Waits a moment for output. False once the child has ended and all has been read. */
bool system_read(struct child *child, struct text *output);
/* Kills whatever is left of it, and tells how it ended. */
struct os_trial system_finish(struct child *child);

/* Becomes the program, or runs it and ends as it does. Returns only with an errno value. */
int system_execute(char *const *words);
/* How Windows and macOS do the work of impose_loader. Linux has cli/linux/impose.c instead. */
void system_impose_loader(const char *loader);
/* Makes the log of programs that are started from now on go to our stderr, even if they redirect their own.
 */
void system_hand_on_stderr(void);

/* Adds the names of the signals whose handlers have changed since the last call. */
void system_changed_handlers(struct text *names);

int system_remove(const char *path);

#endif

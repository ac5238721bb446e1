/* The flags by which `run`, `check` and `profile` choose a job's drivers and devices. */
#ifndef CLUTCH_CLI_JOB_CHOICE_H
#define CLUTCH_CLI_JOB_CHOICE_H

#include "cli/usage/subcommand.h"

extern const struct flag select_flag, devices_flag, healthy_flag;
#define CHOICE_FLAGS &select_flag, &devices_flag, &healthy_flag

/* For `run` and `check`. It ends the command with a usage error if a profile cannot be read. */
extern const struct flag like_flag;
void choose_likeness(void);
/* Tells the job's processes where clutch-rewrite is, if it is beside this command or on PATH. */
void offer_rewriter(void);

/* Sets one of the loader's variables to the flag's value, if that was given. A value that the loader would
 * refuse ends the command with a usage error. */
void set_from_flag(const char *variable, const struct flag *flag);

/* Puts `command` on this loader, with the drivers that those flags choose. It is called last, when the
 * loader's other variables have been set. Gives EXIT_FINE, or says why not. */
int choose_drivers(const char *command, unsigned limit_s);

#endif

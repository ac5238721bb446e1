/* The commands of `clutch`. Each is described beside its code. */
#ifndef CLUTCH_CLI_COMMANDS_H
#define CLUTCH_CLI_COMMANDS_H

#include "cli/common.h"

struct command {
    const char *name;
    /* Takes the arguments after the command's name, and gives the exit status. */
    int (*run)(char **arguments);
    const char *usage, *help, *example;
};

extern const struct command doctor_command, list_command, run_command, check_command, profile_command;
extern const struct command add_command, disable_command, enable_command, isolate_command;
/* These depend on the system: see cli/linux and cli/elsewhere. */
extern const struct command bundle_command, adopt_command;

/* The hidden command by which the doctor runs drivers in a child process. */
int command_examine(char **arguments);

/* If this command is part of a bundle, sets the variables that the bundle's drivers need. */
void enter_bundle(void);
/* If there is a Python environment with pyopencl, makes its drivers part of the search. */
void enter_python_environment(void);

enum { DEFAULT_LIMIT_S = 10 };
/* Takes --timeout SECONDS. */
bool take_timeout(char ***arguments, unsigned *seconds);

#endif

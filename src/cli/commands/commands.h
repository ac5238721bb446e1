/* Each takes the arguments after its own name, and gives the exit status. */
#ifndef CLUTCH_CLI_COMMANDS_H
#define CLUTCH_CLI_COMMANDS_H

#include "cli/common.h"

int command_doctor(char **arguments);
int command_list(char **arguments);
int command_run(char **arguments);
int command_add(char **arguments);
int command_disable(char **arguments);
int command_enable(char **arguments);
int command_examine(char **arguments);

/* These depend on the system: see cli/linux and cli/elsewhere. */
int command_bundle(char **arguments);
int command_adopt(char **arguments);
/* If this command is part of a bundle, sets the variables that the bundle's drivers need. */
void enter_bundle(void);
/* If there is a Python environment with pyopencl, makes its drivers part of the search. */
void enter_python_environment(void);

enum { DEFAULT_LIMIT_S = 10 };
/* Takes --timeout SECONDS. */
bool take_timeout(char ***arguments, unsigned *seconds);

#endif

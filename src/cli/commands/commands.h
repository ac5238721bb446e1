/* The subcommands that still parse their own arguments. See cli/usage/subcommand.h for the others. */
#ifndef CLUTCH_CLI_COMMANDS_H
#define CLUTCH_CLI_COMMANDS_H

#include "cli/drivers.h"
#include "cli/usage/subcommand.h"

struct command {
    const char *name;
    int (*run)(char **arguments);
    const char *usage, *help, *example;
};

extern const struct command doctor_command, list_command, profile_command, bundle_command, adopt_command;

int command_examine(char **arguments);
bool take_timeout(char ***arguments, unsigned *seconds);

#endif

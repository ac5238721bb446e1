#include "cli/commands/commands.h"
#include "cli/examine/messages.h"
#include "config/settings.h"

static const struct command *const commands[] = {
    &doctor_command,  &list_command,   &run_command,     &check_command,  &profile_command, &add_command,
    &disable_command, &enable_command, &isolate_command, &bundle_command, &adopt_command,
};

static void print_command(const struct command *command)
{
    printf("clutch %s %s\n    %s\n", command->name, command->usage, command->help);
    if (*command->example)
        printf("    Example: %s\n", command->example);
}

static void print_help(void)
{
    printf("Usage: clutch [COMMAND] [--help] [--version]\n"
           "Explains, checks, selects and bundles OpenCL drivers. Plain `clutch` is `clutch doctor`.\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        printf("\n");
        print_command(commands[i]);
    }
    printf("\nThe loader's variables:\n");
    for (size_t i = 0; i < VARIABLE_COUNT; i++)
        printf("  %-32s  %s\n", variable_words[i].word, variable_words[i].help);
}

static bool asks_for_help(const char *argument)
{
    return argument && (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0);
}

static int run(char **arguments)
{
    if (take_flag(&arguments, EXAMINE_COMMAND))
        return command_examine(arguments);
    if (take_flag(&arguments, "--version")) {
        printf("clutch " CLUTCH_VERSION "\n");
        return EXIT_FINE;
    }
    if (asks_for_help(*arguments) || take_flag(&arguments, "help")) {
        print_help();
        return EXIT_FINE;
    }
    enter_bundle();
    if (!*arguments || **arguments == '-')
        return doctor_command.run(arguments);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (!take_flag(&arguments, commands[i]->name))
            continue;
        if (!asks_for_help(*arguments))
            return commands[i]->run(arguments);
        print_command(commands[i]);
        return EXIT_FINE;
    }
    return usage_error("there is no command %s", quoted(*arguments));
}

int main(int argc, char **argv)
{
    int status = argc > 0 ? run(system_start(argv) + 1) : EXIT_USAGE;
    return fflush(stdout) == 0 ? status : fail("cannot write the output");
}

#include "cli/commands/commands.h"
#include "cli/examine/messages.h"
#include "config/settings.h"

static const struct command {
    const char *name;
    int (*run)(char **arguments);
    const char *usage, *help, *example;
} commands[] = {
    {"doctor", command_doctor, "[--require LIST] [--strict] [--json] [--timeout SECONDS] [TARGET]",
     "Show every candidate, run a kernel on each device, and explain each problem.\n"
     "    Exits 0 if a device works and meets LIST (gpu, cpu, accelerator, fp64, 3.0);\n"
     "    with --strict, only if there is also no problem. TARGET is a program, a library\n"
     "    or a Python environment, whose loader is then identified.",
     "clutch doctor --require gpu,fp64 --strict"},
    {"list", command_list, "[--json] [--timeout SECONDS]",
     "List the devices, and the time that each driver takes to start.", "clutch list"},
    {"run", command_run, "[--select GLOB] [--devices LIST] [--healthy] [--trace WORDS] -- COMMAND...",
     "Run a program on this loader. --healthy leaves out the drivers that fail the doctor's check.",
     "clutch run --healthy --trace errors -- pytest"},
    {"add", command_add, "LIBRARY [--name NAME]", "Register a driver for this user.",
     "clutch add /opt/vendor/lib/libvendor-opencl.so"},
    {"disable", command_disable, "NAME", "Keep a driver from being loaded, for this user.",
     "clutch disable mesa"},
    {"enable", command_enable, "NAME", "Undo that.", "clutch enable mesa"},
    {"bundle", command_bundle, "DIR [DRIVER...]",
     "Make a folder that can be moved, with the loader and the drivers (default: pocl).",
     "clutch bundle ./opencl pocl"},
    {"adopt", command_adopt, "[--undo] [ENVIRONMENT]",
     "Put this loader in place of the ones that installed Python wheels carry.", "clutch adopt .venv"},
};

static void print_command(const struct command *command)
{
    printf("clutch %s %s\n    %s\n    Example: %s\n", command->name, command->usage, command->help,
           command->example);
}

static void print_help(void)
{
    printf("Usage: clutch [COMMAND] [--help] [--version]\n"
           "Explains, checks, selects and bundles OpenCL drivers. Plain `clutch` is `clutch doctor`.\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        printf("\n");
        print_command(&commands[i]);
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
        return command_doctor(arguments);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (!take_flag(&arguments, commands[i].name))
            continue;
        if (!asks_for_help(*arguments))
            return commands[i].run(arguments);
        print_command(&commands[i]);
        return EXIT_FINE;
    }
    return usage_error("there is no command %s", quoted(*arguments));
}

int main(int argc, char **argv)
{
    int status = argc > 0 ? run(system_start(argv) + 1) : EXIT_USAGE;
    return fflush(stdout) == 0 ? status : fail("cannot write the output");
}

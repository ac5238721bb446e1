#include "cli/check/check.h"
#include "cli/commands/commands.h"
#include "cli/drivers.h"
#include "cli/examine/messages.h"
#include "cli/usage/describe.h"

/* Each is defined in its own folder. */
extern const struct subcommand run_subcommand, check_subcommand, add_subcommand, disable_subcommand,
    enable_subcommand, isolate_subcommand;
extern const struct subcommand doctor_subcommand __attribute__((weak)), list_subcommand __attribute__((weak)),
    profile_subcommand __attribute__((weak)), bundle_subcommand __attribute__((weak)),
    adopt_subcommand __attribute__((weak));
#pragma weak doctor_command
#pragma weak list_command
#pragma weak profile_command
#pragma weak bundle_command
#pragma weak adopt_command

/* Stands in for a subcommand that still parses its own arguments. */
static const struct subcommand *either(const struct subcommand *declared, const struct command *older)
{
    if (declared)
        return declared;
    struct subcommand *made = allocate(sizeof *made);
    *made =
        (struct subcommand){older->name, older->run, older->usage, older->help, .example = older->example};
    return made;
}

static int run(char **arguments)
{
    const struct subcommand *const subcommands[] = {either(&doctor_subcommand, &doctor_command),
                                                    either(&list_subcommand, &list_command),
                                                    &run_subcommand,
                                                    &check_subcommand,
                                                    either(&profile_subcommand, &profile_command),
                                                    &add_subcommand,
                                                    &disable_subcommand,
                                                    &enable_subcommand,
                                                    &isolate_subcommand,
                                                    either(&bundle_subcommand, &bundle_command),
                                                    either(&adopt_subcommand, &adopt_command),
                                                    NULL};
    const char *first = *arguments ? *arguments : "-";
    bool wants_help = asks_for_help(first) || strcmp(first, "help") == 0;
    if (strcmp(first, EXAMINE_COMMAND) == 0)
        return command_examine(arguments + 1);
    if (strcmp(first, TEST_REPORT_COMMAND) == 0)
        return report_on_test();
    if (strcmp(first, "--version") == 0) {
        puts("clutch " CLUTCH_VERSION);
    } else if (strcmp(first, "--manual") == 0) {
        print_manual(subcommands);
    } else if (strcmp(first, "--complete") == 0 && arguments[1]) {
        print_completions(subcommands, arguments[1], arguments + 2);
    } else if (wants_help && (!arguments[1] || *arguments[1] == '-')) {
        print_help(subcommands);
    } else {
        const char *name = wants_help ? arguments[1] : *first == '-' ? "doctor" : *arguments++;
        const struct subcommand *subcommand = subcommand_named(subcommands, name);
        if (!subcommand)
            return usage_error("there is no subcommand %s", quoted(name));
        enter_bundle();
        if (!wants_help && !subcommand->flags && !(*arguments && asks_for_help(*arguments)))
            return subcommand->run(arguments);
        if (!wants_help)
            return subcommand_run(subcommand, arguments);
        print_help_of(subcommand);
    }
    return EXIT_FINE;
}

int main(int argc, char **argv)
{
    int status = argc > 0 ? run(system_start(argv) + 1) : EXIT_USAGE;
    return fflush(stdout) == 0 ? status : fail("cannot write the output");
}

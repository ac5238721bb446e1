#include "cli/check/check.h"
#include "cli/drivers.h"
#include "cli/examine/messages.h"
#include "cli/usage/describe.h"

/* Each is defined in its own folder. */
extern const struct subcommand doctor_subcommand, list_subcommand, run_subcommand, check_subcommand,
    profile_subcommand, add_subcommand, disable_subcommand, enable_subcommand, isolate_subcommand,
    bundle_subcommand, adopt_subcommand;

static const struct subcommand *const subcommands[] = {
    &doctor_subcommand,  &list_subcommand,   &run_subcommand,     &check_subcommand,
    &profile_subcommand, &add_subcommand,    &disable_subcommand, &enable_subcommand,
    &isolate_subcommand, &bundle_subcommand, &adopt_subcommand,   NULL};

static int run(char **arguments)
{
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

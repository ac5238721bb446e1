/* The parts of the command that are Linux's alone, as Windows and macOS have them. */
#include "cli/drivers.h"
#include "cli/usage/subcommand.h"

static int run_bundle(char **operands)
{
    (void)operands;
    return fail("bundle is available on Linux only");
}

static int run_adopt(char **operands)
{
    (void)operands;
    return fail("adopt is available on Linux only");
}

const char *impose_loader(const char *command)
{
    (void)command;
    if (os_file_kind(own_loader()) != OS_REGULAR)
        return keep_format("the loader is missing: %s", own_loader());
    if (strchr(own_loader(), os_list_separator))
        return keep_format("%s cannot be put on the search path, because of the '%c' in it", own_loader(),
                           os_list_separator);
    system_impose_loader(own_loader());
    return NULL;
}

void enter_bundle(void)
{
}

void enter_environment_of(const char *command)
{
    (void)command;
}

void enter_python_environment(void)
{
}

const char *other_loader_in_use(void)
{
    return NULL;
}

const struct subcommand bundle_subcommand = {
    .name = "bundle", .run = run_bundle, .operands = "...", .help = "This is for Linux only.", .example = ""};

const struct subcommand adopt_subcommand = {
    .name = "adopt", .run = run_adopt, .operands = "...", .help = "This is for Linux only.", .example = ""};

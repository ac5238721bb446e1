/* The parts of the command that are Linux's alone, as Windows and macOS have them. */
#include "cli/commands/commands.h"
#include "cli/drivers.h"

static int command_bundle(char **arguments)
{
    (void)arguments;
    return fail("bundle is available on Linux only");
}

static int command_adopt(char **arguments)
{
    (void)arguments;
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

const struct command bundle_command = {"bundle", command_bundle, "", "This is for Linux only.", ""};

const struct command adopt_command = {"adopt", command_adopt, "", "This is for Linux only.", ""};

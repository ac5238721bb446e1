/* The parts of the command that are Linux's alone, as Windows and macOS have them. */
#include "cli/commands/commands.h"
#include "cli/doctor/doctor.h"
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

const char *inspect_target(struct checkup *checkup, const char *target)
{
    (void)checkup;
    return target ? "doctor takes a program or library on Linux only" : NULL;
}

const char *find_stray_file(const char *name, const char *near)
{
    const char *beside = path_join(path_folder(near), name);
    return os_file_kind(beside) == OS_REGULAR ? beside : NULL;
}

const char *closed_part_of(const char *path)
{
    while (os_file_kind(path) == OS_FORBIDDEN && strcmp(path_folder(path), path) != 0)
        path = path_folder(path);
    return os_file_kind(path) == OS_MISSING ? NULL : path;
}

bool diagnose_surroundings(struct checkup *checkup, const struct seen_record *driver)
{
    (void)checkup, (void)driver;
    return false;
}

bool diagnose_clash(struct checkup *checkup, const struct seen_record *driver)
{
    (void)checkup, (void)driver;
    return false;
}

bool is_only_driver_of_a_gpu(const struct survey *survey, const struct seen_record *seen)
{
    (void)survey, (void)seen;
    return false;
}

void advise_linker(struct diagnosis *diagnosis, const struct seen_record *pocl)
{
    (void)pocl;
    diagnosis->remark = "conda's pocl comes with a linker, which it finds while its environment is active.";
}

const char *command_installing(const char *library, const struct seen_record *driver)
{
    (void)library, (void)driver;
    return NULL;
}

int try_loader(const char *path)
{
    (void)path;
    return usage_error("doctor does not take " TRY_LOADER_OPTION);
}

void diagnose_machine(struct checkup *checkup)
{
    if (!checkup->survey.platforms.count)
        diagnose(checkup, PROBLEM, "no-driver", "this machine", "no OpenCL driver was loaded",
                 "conda install -c conda-forge pocl")
            ->remark = "That one is for the CPU. A GPU's comes with its display driver.";
}

const struct command bundle_command = {"bundle", command_bundle, "", "This is for Linux only.", ""};

const struct command adopt_command = {"adopt", command_adopt, "", "This is for Linux only.", ""};

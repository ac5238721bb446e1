/* The doctor's parts that depend on the system, as Windows and macOS have them. */
#include "cli/doctor/attempt/mirror.h"
#include "cli/doctor/causes/causes.h"
#include "cli/doctor/machine/machine.h"
#include "cli/doctor/steps/steps.h"
#include "cli/doctor/target/target.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

const char *inspect_target(struct patient *patient, const char *target)
{
    return target ? "doctor takes a program or library on Linux only" : NULL;
}

const char *inspect_command(struct patient *patient, char *const *command, bool stdout_is_taken)
{
    return "doctor takes a command on Linux only";
}

void survey_other_loaders(struct checkup *checkup)
{
}

const char *mirror_edits(const struct loader_use *use, const struct fix *fix, struct survey_plan *plan)
{
    return NULL;
}

void remove_mirror(const char *folder)
{
}

void diagnose_machine(struct checkup *checkup)
{
    if (checkup->survey.devices.count || has_way_out(checkup))
        return;
    struct diagnosis *diagnosis =
        diagnose(&checkup->diagnoses, PROBLEM, "no-driver", "this machine", "no OpenCL driver has a device");
    diagnosis->rank = RANK_LATE;
    add_remark(diagnosis, "pocl is a driver for the CPU. A GPU's comes with its display driver.");
    give_fix(diagnosis,
             system_variable("CONDA_PREFIX") ? fix_untried("conda install -c conda-forge pocl") : NULL);
}

bool diagnose_driver_setting(struct checkup *checkup, const struct seen_record *driver)
{
    return false;
}

bool diagnose_clash(struct checkup *checkup, const struct seen_record *driver)
{
    return false;
}

struct fix *fix_preloading_runtime(const struct checkup *checkup)
{
    return NULL;
}

enum hardware hardware_for(const struct survey *survey, const clutch_record *driver)
{
    return HARDWARE_UNKNOWN;
}

const char *find_stray_file(const char *name, const char *near)
{
    const char *beside = path_join(path_folder(near), name);
    return os_file_kind(beside) == OS_REGULAR ? beside : NULL;
}

struct fix *fix_opening(const char *path)
{
    return NULL;
}

bool is_roots_own(const char *file)
{
    return false;
}

void advise_linker(struct checkup *checkup, struct diagnosis *diagnosis, const struct seen_record *pocl)
{
    add_remark(diagnosis,
               "conda's pocl comes with a linker, which it finds while its environment is active.");
}

struct fix *fix_installing_dependency(const char *library, const struct seen_record *driver)
{
    return NULL;
}

// NOLINTEND(misc-unused-parameters)

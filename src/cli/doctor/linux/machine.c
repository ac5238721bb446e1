/* What is wrong with the machine, or with this user's place on it, rather than with a driver. */
#include "cli/doctor/linux/gpus.h"
#include "cli/linux/files.h"

#include <errno.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

/* The file, or the folder on the way to it, that this user may not open; NULL if the fault is another. */
static const char *closed_part_of(const char *path)
{
    path = absolute(path);
    for (int links = 0; links < MOST_LINKS && access(path, R_OK) != 0 && errno == EACCES;) {
        const char *part = path, *target;
        while (!name_exists(part) && strlen(part) > 1)
            part = path_folder(part);
        if (!(target = link_target(part)))
            return part;
        links++;
        path =
            keep_format("%s%s", os_path_is_absolute(target) ? target : path_join(path_folder(part), target),
                        path + strlen(part));
    }
    return NULL;
}

struct fix *fix_opening(const char *path)
{
    struct stat status;
    const char *closed = closed_part_of(path);
    if (!closed || stat(closed, &status) != 0)
        return NULL;
    if (status.st_uid == geteuid())
        return fix_untried(keep_format("chmod u+rX %s", quoted(closed)));
    return fix_remarking(fix_as_root(keep_format("chmod a+rX %s", quoted(closed)), NULL),
                         "That opens it to all users.");
}

bool is_roots_own(const char *file)
{
    struct stat status;
    struct text fault;
    text_init(&fault);
    bool is_trusted = os_is_trusted(file, "", &fault);
    text_free(&fault);
    return is_trusted && stat(file, &status) == 0 && status.st_uid == 0;
}

/* A GPU's driver without its GPU is a detail, until it is all that there is. */
static void diagnose_lack_of_drivers(struct checkup *checkup)
{
    const struct diagnosis *other;
    struct list idlers = {.capacity = 0};
    LIST_EACH (other, &checkup->diagnoses)
        if (other->severity == DETAIL && has_word("no-device no-platform", other->code) &&
            !has_string(&idlers, other->about->name))
            list_append(&idlers, other->about->name);
    struct diagnosis *diagnosis = diagnose(
        &checkup->diagnoses, PROBLEM, "no-driver", "this machine",
        keep_format("%s; pocl is one for any CPU",
                    idlers.count
                        ? keep_format("its OpenCL drivers (%s) are for GPUs, and none of those shows",
                                      joined(&idlers, ", "))
                        : "no OpenCL driver has a device"));
    diagnosis->rank = RANK_LATE;
    advise_cpu_driver(checkup, diagnosis);
    if (idlers.count && is_container())
        add_remark(diagnosis, "For a GPU, start the container with --gpus all (NVIDIA), or --device /dev/dri "
                              "and, for ROCm, /dev/kfd.");
}

static bool has_started_pocl(const struct survey *survey)
{
    const struct seen_record *seen;
    LIST_EACH (seen, &survey->records)
        if ((seen->record.verdict == CLUTCH_LOADED || has_fallen(seen)) &&
            starts_with(path_leaf(seen->file), "libpocl"))
            return true;
    return false;
}

/* Some other device is suggested only where nothing would bring back the one that is lost. */
void diagnose_machine(struct checkup *checkup)
{
    diagnose_privileges(checkup);
    diagnose_stray_gpu_drivers(checkup);
    diagnose_gpus(checkup);
    diagnose_stray_drivers(checkup);
    if (!survey_has_working_device(&checkup->survey))
        offer_software_device(checkup);
    if (!checkup->survey.devices.count && !has_way_out(checkup) && !has_started_pocl(&checkup->survey))
        diagnose_lack_of_drivers(checkup);
    diagnose_other_loaders(checkup);
}

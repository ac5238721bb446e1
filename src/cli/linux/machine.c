/* What is wrong with the machine, or with this user's place on it, rather than with a driver. */
#include "cli/linux/files.h"
#include "cli/linux/gpus.h"
#include "cli/linux/strays.h"
#include "cli/linux/target.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

const char *closed_part_of(const char *path)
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

/* pocl gives up its devices if it cannot make its cache. That is tried before it is said. */
static bool diagnose_cache(struct checkup *checkup, const struct seen_record *driver)
{
    const char *before = system_variable("POCL_CACHE_DIR"), *temporary = system_variable("TMPDIR");
    char *folder = (char *)keep_format("%s/clutch-cache.XXXXXX", temporary ? temporary : "/tmp");
    if (!starts_with(path_leaf(driver->file), "libpocl") || !*folder || !mkdtemp(folder))
        return false;
    before = before ? keep_string(before) : NULL;
    system_set_variable("POCL_CACHE_DIR", folder);
    struct survey survey = survey_only(&checkup->plan, false, driver, NULL);
    system_set_variable("POCL_CACHE_DIR", before);
    remove_tree(folder);
    const struct seen_record *again = survey_record(&survey, driver->id);
    struct survey alone = survey_only(&checkup->plan, false, driver, NULL);
    const struct seen_record *still = survey_record(&alone, driver->id);
    if (!again || !again->device_count || (still && still->device_count))
        return false;
    diagnose(checkup, PROBLEM, "no-cache", record_label(&driver->record),
             keep_format("pocl has no device because it cannot write its cache, in %s",
                         before                              ? before
                         : system_variable("XDG_CACHE_HOME") ? "$XDG_CACHE_HOME/pocl"
                                                             : "~/.cache/pocl"),
             "export POCL_CACHE_DIR=\"$(mktemp -d)\"")
        ->remark = "A folder that lasts saves compiling each kernel again.";
    return true;
}

bool diagnose_surroundings(struct checkup *checkup, const struct seen_record *driver)
{
    return diagnose_gpu_driver(checkup, driver) || diagnose_cache(checkup, driver);
}

static bool has_driver(const struct survey *survey)
{
    const struct seen_record *seen;
    LIST_EACH (seen, &survey->records)
        if (seen->record.verdict == CLUTCH_NO_PLATFORM && is_only_driver_of_a_gpu(survey, seen))
            return true;
    return survey->platforms.count > 0;
}

void diagnose_machine(struct checkup *checkup)
{
    diagnose_other_loaders(checkup);
    diagnose_stray_drivers(checkup);
    if (checkup->has_masked_gpu) /* so its driver and its device nodes are in order */
        return;
    diagnose_gpus(checkup);
    if (!has_driver(&checkup->survey) && !checkup->has_curable_driver)
        advise_cpu_driver(checkup, diagnose(checkup, PROBLEM, "no-driver", "this machine",
                                            "no OpenCL driver was loaded; pocl is one for any CPU", ""));
}

/* The doctor's report is of Clutch's search. A program on another loader may fare worse, so that is tried. */
#include "cli/linux/target.h"

#include "api/api.h"
#include "cli/linux/linking.h"

#include <dlfcn.h>

enum { MOST_PLATFORMS = 64 };

static const char found_mark[] = "clutch: the loader has a device";

int try_loader(const char *path)
{
    void *loader = dlopen(path, RTLD_NOW);
    __typeof__(clGetPlatformIDs) *get_platforms = loader ? dlsym(loader, "clGetPlatformIDs") : NULL;
    __typeof__(clGetDeviceIDs) *get_devices = loader ? dlsym(loader, "clGetDeviceIDs") : NULL;
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0, count;
    if (!get_platforms || !get_devices)
        return EXIT_USAGE;
    get_platforms(MOST_PLATFORMS, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count && i < MOST_PLATFORMS; i++)
        if (get_devices(platforms[i], CL_DEVICE_TYPE_ALL, 0, NULL, &count) == CL_SUCCESS && count)
            puts(found_mark);
    return EXIT_FINE;
}

/* How the loader fails, as the end of a sentence; NULL if it finds a device, or cannot be tried. With
 * `icd_file`, it is given only that driver. */
static const char *failure_of(const struct checkup *checkup, const char *loader, const char *icd_file)
{
    const char *const variables[] = {icd_file ? keep_format("OCL_ICD_VENDORS=%s", icd_file) : NULL, NULL};
    const char *const words[] = {system_own_program(), "doctor", TRY_LOADER_OPTION, absolute(loader), NULL};
    struct os_trial end;
    const char *output = output_of(words, variables, checkup->plan.limit_s, &end);
    if (end.end == OS_TRIAL_SIGNALLED || end.end == OS_TRIAL_HUNG)
        return end.end == OS_TRIAL_HUNG ? "hangs" : "crashes";
    return end.end == OS_TRIAL_EXITED && end.detail == EXIT_FINE && !strstr(output, found_mark)
               ? "finds no device"
               : NULL;
}

static bool is_fatal(const char *failure)
{
    return failure && !starts_with(failure, "finds");
}

/* What `clutch disable` turns off, and what Clutch survives, is still loaded by every other loader. */
static const char *turning_off_for_all(const struct checkup *checkup, const char *loader)
{
    const struct seen_record *seen;
    LIST_EACH (seen, &checkup->survey.records)
        if (seen->record.kind == CLUTCH_KIND_DRIVER && seen->origin == ORIGIN_SYSTEM &&
            seen->record.verdict != CLUTCH_LOADED && is_fatal(failure_of(checkup, loader, seen->record.path)))
            return keep_format("sudo %s", fix_by_renaming(seen->record.path));
    return NULL;
}

static void diagnose_use(struct checkup *checkup, const struct loader_use *use)
{
    const char *failure = failure_of(checkup, use->path, NULL);
    const char *for_all = is_fatal(failure) ? turning_off_for_all(checkup, use->path) : NULL;
    if (!is_fatal(failure) && !survey_has_working_device(&checkup->survey))
        failure = NULL; /* it does no worse */
    if (!failure && use->is_systems)
        return;
    struct diagnosis *diagnosis = diagnose(
        checkup, failure && !use->is_systems ? PROBLEM : WARNING, "other-loader", use->user,
        failure
            ? keep_format("it uses %s, a loader that does not search as this report does, and that %s",
                          use->path, failure)
            : keep_format(
                  "it uses %s, a loader that does not search as this report does, and may find other drivers",
                  use->path),
        for_all ? for_all : use->fix);
    if (use->is_systems)
        diagnosis->remark =
            "That is the system's loader. What `clutch add` and `clutch disable` do reaches only "
            "programs that are on Clutch, and only this user's.";
}

void diagnose_other_loaders(struct checkup *checkup)
{
    const struct loader_use *use;
    LIST_EACH (use, &checkup->loader_uses)
        if (!use->is_clutch)
            diagnose_use(checkup, use);
}

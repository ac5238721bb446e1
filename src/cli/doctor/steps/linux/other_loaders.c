/* The doctor's report is of Clutch's search. A program on another loader may fare worse, so that is tried
 * too. */
#include "cli/doctor/attempt/attempt.h"
#include "cli/doctor/attempt/mirror.h"
#include "cli/doctor/machine/machine.h"
#include "cli/doctor/steps/linux/machine_steps.h"

/* What `clutch disable` turns off, and what Clutch survives, is still loaded by every other loader. The
 * drivers without a working device are the suspects. */
static bool try_turning_off(struct checkup *checkup, struct diagnosis *diagnosis, bool takes_administrator)
{
    const struct seen_record *seen;
    const char *folder = vendors_folder_of(diagnosis->loader);
    LIST_EACH (seen, &checkup->survey.records) {
        const char *path = seen->record.path;
        if (seen->record.kind != CLUTCH_KIND_DRIVER || seen->working_count || !folder ||
            !path_is_same_file(path_folder(path), folder) ||
            hardware_for(&checkup->survey, &seen->record) == HARDWARE_IDLE)
            continue;
        struct fix *fix = seen->origin == ORIGIN_SYSTEM ? fix_disable_for_all(seen->record.name)
                                                        : fix_renaming(path, keep_format("%s.off", path));
        if (fix && (*fix->command || takes_administrator) && try_fix(checkup, diagnosis, GOAL_CURE, fix))
            return true;
    }
    return false;
}

/* ocl-icd takes one library in OCL_ICD_VENDORS, and the Khronos loader a list in OCL_ICD_FILENAMES. */
static bool try_showing(struct checkup *checkup, struct diagnosis *diagnosis)
{
    const struct seen_device *device;
    LIST_EACH (device, &checkup->survey.devices) {
        const struct seen_record *driver = device->driver;
        struct fix *for_all = is_roots_own(driver->file) && driver->origin != ORIGIN_LOADER
                                  ? fix_add_for_all(driver->file, driver->record.name)
                                  : NULL;
        struct fix *listing = fix_prepending("OCL_ICD_FILENAMES", driver->file);
        if (listing)
            listing->needs_clutch = false;
        if (device_works(device) &&
            ((for_all && *for_all->command && try_fix(checkup, diagnosis, GOAL_CURE, for_all)) ||
             try_fix(checkup, diagnosis, GOAL_CURE, listing) ||
             try_fix(checkup, diagnosis, GOAL_CURE,
                     fix_changing(keep_format("OCL_ICD_VENDORS=%s", driver->file)))))
            return true;
    }
    return false;
}

static const char *shortfall_of(const struct checkup *checkup, const struct loader_use *use)
{
    const struct seen_record *loader = list_at(&use->survey.records, 0);
    if (!use->is_surveyed)
        return NULL;
    if (has_fallen(loader))
        return keep_format("and %s", loader->record.reason);
    if (count_suitable(checkup->patient, &use->survey) || !is_satisfied(checkup)) /* It does no worse. */
        return NULL;
    return !use->survey.devices.count ? "and that finds no device"
           : !survey_has_working_device(&use->survey)
               ? "and on which no device works"
               : keep_format("and that finds no device with %s", checkup->patient->requirements);
}

static bool has_working_gpu(const struct survey *survey)
{
    const struct seen_device *device;
    LIST_EACH (device, &survey->devices)
        if (device_works(device) && strcmp(device->type, "gpu") == 0)
            return true;
    return false;
}

static void diagnose_use(struct checkup *checkup, const struct loader_use *use)
{
    const char *shortfall = shortfall_of(checkup, use);
    bool falls = shortfall && has_fallen(list_at(&use->survey.records, 0));
    bool misses_some =
        use->is_surveyed && survey_count_working(&use->survey) < survey_count_working(&checkup->survey);
    bool misses_gpu = misses_some && has_working_gpu(&checkup->survey) && !has_working_gpu(&use->survey);
    if (!shortfall && !misses_gpu && use->is_systems)
        return;
    struct diagnosis *diagnosis =
        diagnose(&checkup->diagnoses,
                 shortfall                          ? PROBLEM
                 : misses_some || !use->is_surveyed ? WARNING
                                                    : DETAIL,
                 "other-loader", use->user,
                 keep_format("it uses %s, a loader that does not search as this report does, %s", use->path,
                             shortfall     ? shortfall
                             : misses_gpu  ? "and that finds no GPU"
                             : misses_some ? "and that finds fewer devices"
                                           : "and may find other drivers"));
    diagnosis->rank = falls || !shortfall ? RANK_FAULT : use->is_systems ? RANK_LATE : RANK_TARGET;
    if (!shortfall && !misses_some) {
        give_fix(diagnosis, use->fix);
        diagnosis->may_bring_device = false;
        return;
    }
    diagnosis->loader = use;
    if (!(falls && try_turning_off(checkup, diagnosis, false)) &&
        !try_fix(checkup, diagnosis, GOAL_CURE, use->fix) &&
        !((shortfall || misses_gpu) && try_showing(checkup, diagnosis)) && falls)
        try_turning_off(checkup, diagnosis, true);
    if (!use->fix)
        add_remark(diagnosis, "`clutch run --` before any program puts it on Clutch.");
}

void diagnose_other_loaders(struct checkup *checkup)
{
    const struct loader_use *use;
    LIST_EACH (use, &checkup->patient->loader_uses)
        if (!use->is_clutch)
            diagnose_use(checkup, use);
}

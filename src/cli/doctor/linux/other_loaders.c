/* The doctor's report is of Clutch's search. A program on another loader may fare worse, so that is tried
 * too. */
#include "cli/doctor/linux/parts.h"
#include "cli/job/supervise.h"
#include "cli/linux/files.h"

#include <unistd.h>

void survey_other_loaders(struct checkup *checkup)
{
    struct loader_use *use;
    LIST_EACH (use, &checkup->patient->loader_uses) {
        if (use->is_clutch)
            continue;
        struct survey_plan plan = survey_plan_like(&checkup->patient->plan);
        plan.via = use->path;
        use->survey = survey_take(&plan);
        const struct seen_record *loader = list_at(&use->survey.records, 0);
        use->is_surveyed = loader && loader->record.verdict != CLUTCH_LOAD_FAILED;
    }
}

/* The one folder that the loader reads, or NULL if that is not known. */
static const char *folder_of(const struct loader_use *use)
{
    const char *named = system_variable("OCL_ICD_VENDORS") ? system_variable("OCL_ICD_VENDORS")
                                                           : system_variable("OPENCL_VENDOR_PATH");
    const char *real = path_real(use->path);
    if (named)
        return os_file_kind(named) == OS_FOLDER ? keep_string(named) : NULL;
    return real && os_is_system_library_folder(path_folder(real)) ? os_vendor_folders[0] : NULL;
}

/* Every loader takes a folder in OCL_ICD_VENDORS, so it is shown a folder of links with the fix's changes. */
const char *mirror_edits(const struct loader_use *use, const struct fix *fix, struct survey_plan *plan)
{
    const char *folder = folder_of(use), *mirror, *name;
    const struct file_edit *edit;
    if (!fix->edits.count || !folder || make_private_folder(&mirror) != NULL)
        return NULL;
    struct list names = folder_names(folder);
    LIST_EACH (name, &names)
        if (symlink(absolute(path_join(folder, name)), path_join(mirror, name)) != 0)
            return mirror;
    LIST_EACH (edit, &fix->edits) {
        const char *path = path_join(mirror, path_leaf(edit->path));
        if (strcmp(path_folder(edit->path), path_folder(path_join(folder, "file"))) != 0)
            continue;
        unlink(path);
        if (edit->content)
            os_write_file(path, edit->content, strlen(edit->content), true);
    }
    list_append(&plan->variables, keep_format("OCL_ICD_VENDORS=%s", mirror));
    return mirror;
}

void remove_mirror(const char *folder)
{
    if (folder)
        remove_tree(folder);
}

/* What `clutch disable` turns off, and what Clutch survives, is still loaded by every other loader. The
 * drivers without a working device are the suspects. */
static bool offer_turning_off(struct checkup *checkup, struct diagnosis *diagnosis, bool takes_administrator)
{
    const struct seen_record *seen;
    const char *folder = folder_of(diagnosis->loader);
    LIST_EACH (seen, &checkup->survey.records) {
        const char *path = seen->record.path;
        if (seen->record.kind != CLUTCH_KIND_DRIVER || seen->working_count || !folder ||
            !path_is_same_file(path_folder(path), folder) ||
            hardware_for(&checkup->survey, &seen->record) == HARDWARE_IDLE)
            continue;
        struct fix *fix = seen->origin == ORIGIN_SYSTEM ? fix_disable_for_all(seen->record.name)
                                                        : fix_renaming(path, keep_format("%s.off", path));
        if (fix && (*fix->command || takes_administrator) && offer(checkup, diagnosis, GOAL_CURE, fix))
            return true;
    }
    return false;
}

/* ocl-icd takes one library in OCL_ICD_VENDORS, and the Khronos loader a list in OCL_ICD_FILENAMES. */
static bool offer_showing(struct checkup *checkup, struct diagnosis *diagnosis)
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
            ((for_all && *for_all->command && offer(checkup, diagnosis, GOAL_CURE, for_all)) ||
             offer(checkup, diagnosis, GOAL_CURE, listing) ||
             offer(checkup, diagnosis, GOAL_CURE,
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
        prescribe(diagnosis, use->fix);
        diagnosis->may_bring_device = false;
        return;
    }
    diagnosis->loader = use;
    if (!(falls && offer_turning_off(checkup, diagnosis, false)) &&
        !offer(checkup, diagnosis, GOAL_CURE, use->fix) &&
        !((shortfall || misses_gpu) && offer_showing(checkup, diagnosis)) && falls)
        offer_turning_off(checkup, diagnosis, true);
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

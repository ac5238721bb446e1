/* Variables of the loader's that keep a driver or a device from the program. */
#include "cli/doctor/attempt/attempt.h"
#include "cli/doctor/machine/machine.h"
#include "cli/doctor/steps/steps.h"

#include "config/settings.h"
#include "discover/locate.h"
#include "discover/search.h"

static bool is_on_search_path(const struct checkup *checkup, const struct entry *entry)
{
    const struct seen_record *seen;
    LIST_EACH (seen, &checkup->survey.records)
        if (seen->record.kind == CLUTCH_KIND_DRIVER &&
            (path_is_same_file(seen->record.path, entry->record.path) ||
             path_is_same_file(seen->file, entry->located)))
            return true;
    return false;
}

/* The entries of the default path that the variables have replaced. */
static struct list hidden_drivers(const struct checkup *checkup)
{
    struct entries entries = {0};
    struct list hidden = {.capacity = 0};
    settings.values[OPENCL_VENDOR_PATH] = NULL;
    search_default_path(&entries, checkup->patient->plan.loader);
    locate_all(&entries, checkup->patient->plan.loader);
    ENTRIES_EACH(entry, &entries)
    if (is_driver_candidate(entry) && os_file_stamp(entry->located) && !is_on_search_path(checkup, entry))
        list_append(&hidden, entry);
    return hidden;
}

/* Someone who has chosen a driver that works does not want to hear of the others, unless a GPU goes unused.
 */
static void check_replaced_path(struct checkup *checkup)
{
    const char *vendors = settings.values[OCL_ICD_VENDORS],
               *vendor_path = settings.values[OPENCL_VENDOR_PATH];
    struct list hidden = hidden_drivers(checkup), labels = {.capacity = 0};
    const struct entry *entry, *gpus = NULL;
    LIST_EACH (entry, &hidden) {
        list_append(&labels, entry->source.origin == ORIGIN_BUILT_IN ? entry->located : entry->record.path);
        list_append(&checkup->unused_drivers, &entry->record);
        gpus = !gpus && hardware_for(&checkup->survey, &entry->record) == HARDWARE_IDLE ? entry : gpus;
    }
    if (!hidden.count || (!vendors && !vendor_path))
        return;
    bool is_needed = !is_satisfied(checkup) && (gpus || !has_way_out(checkup));
    struct diagnosis *diagnosis =
        diagnose(&checkup->diagnoses,
                 is_needed ? PROBLEM
                 : gpus    ? WARNING
                           : DETAIL,
                 "variable-hides-drivers", vendors ? "OCL_ICD_VENDORS" : "OPENCL_VENDOR_PATH",
                 keep_format("it hides %s", joined(&labels, ", ")));
    struct fix *unsetting = fix_changing(diagnosis->subject);
    diagnosis->rank = gpus ? RANK_CAUSE : RANK_LATE;
    diagnosis->about = gpus ? &gpus->record : NULL;
    if (vendors && vendor_path)
        fix_also_changing(unsetting, "OPENCL_VENDOR_PATH");
    if (try_fix(checkup, diagnosis, GOAL_CURE, unsetting))
        return;
    LIST_EACH (entry, &hidden)
        if ((!gpus || entry == gpus) &&
            try_fix(checkup, diagnosis, GOAL_CURE, fix_prepending("OCL_ICD_FILENAMES", entry->located)))
            return;
    diagnosis->severity = DETAIL;
    add_remark(diagnosis, "Without it, no further device of use would work.");
}

static void check_filters(struct checkup *checkup)
{
    static const enum variable filters[] = {OCL_ICD_SELECT, OCL_ICD_DISABLE, OCL_ICD_VISIBLE_DEVICES};
    for (size_t i = 0; i < COUNT_OF(filters); i++) {
        const char *name = variable_words[filters[i]].word, *value = system_variable(name);
        /* The variable is blamed only if a device works without it. */
        if (!value || !fix_would_cure(checkup, fix_changing(name), NULL))
            continue;
        struct diagnosis *diagnosis =
            diagnose(&checkup->diagnoses, PROBLEM, "variable-hides-drivers", name,
                     keep_format("it is set to %s, which hides a device that works", quoted(value)));
        diagnosis->rank = RANK_LATE;
        try_fix(checkup, diagnosis, GOAL_CURE, fix_changing(name));
    }
}

void diagnose_hiding(struct checkup *checkup)
{
    struct entries ignored = {0};
    settings_read(&ignored);
    if (checkup->patient->is_privileged)
        return;
    check_replaced_path(checkup);
    if (!is_satisfied(checkup) && !has_way_out(checkup))
        check_filters(checkup);
}

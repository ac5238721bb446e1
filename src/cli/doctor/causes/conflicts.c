/* Drivers that work alone and fail together. */
#include "cli/doctor/attempt/attempt.h"
#include "cli/doctor/causes/causes.h"
#include "cli/doctor/target/target.h"

static bool is_healthy(const struct seen_record *seen)
{
    return seen && seen->device_count && seen->working_count == seen->device_count;
}

static bool was_started(const struct seen_record *seen)
{
    clutch_verdict verdict = seen->record.verdict;
    return seen->record.kind == CLUTCH_KIND_DRIVER &&
           (verdict == CLUTCH_LOADED || verdict == CLUTCH_NO_PLATFORM || verdict == CLUTCH_BAD_PLATFORM);
}

/* The cheapest cure comes first. A library that OCL_ICD_FILENAMES names is loaded before all others. */
static bool diagnose_pair(struct checkup *checkup, const struct seen_record *victim,
                          const struct seen_record *other)
{
    const struct seen_record *first = victim->id < other->id ? victim : other,
                             *second = first == victim ? other : victim;
    struct survey as_found = survey_only(&checkup->patient->plan, true, first, second);
    if (is_healthy(survey_record(&as_found, victim->id)))
        return false;
    struct diagnosis *diagnosis =
        diagnose_record(checkup, PROBLEM, "conflict", &victim->record,
                        keep_format("it works alone, and fails together with %s. Then %s",
                                    record_label(&other->record), symptom_of(&checkup->survey, victim)));
    struct fix *order = fix_remarking(
        fix_prepending("OCL_ICD_FILENAMES", second->file),
        keep_format("Both work if %s is loaded before %s.", second->record.name, first->record.name));
    if (try_fix(checkup, diagnosis, GOAL_CURE, order) ||
        try_fix(checkup, diagnosis, GOAL_CURE, fix_preloading_runtime(checkup)) ||
        try_fix(checkup, diagnosis, GOAL_CURE, fix_isolate(victim->record.name)) ||
        try_fix(checkup, diagnosis, GOAL_CURE, fix_isolate(other->record.name)) ||
        (!other->working_count && try_fix(checkup, diagnosis, GOAL_CURE, fix_disable(other->record.name))))
        return true;
    add_remark(
        diagnosis,
        keep_format("Neither order works, and nor does isolating either, so only one of the two can be used. "
                    "OCL_ICD_DISABLE=%s would keep this one.",
                    other->record.name));
    try_leaving_out(checkup, diagnosis, victim);
    return true;
}

static bool diagnose_layer(struct checkup *checkup, const struct seen_record *victim,
                           const struct seen_record *layer)
{
    const clutch_record *record = &layer->record;
    struct fix *fix = *record->path ? fix_renaming(record->path, keep_format("%s.off", record->path))
                                    : fix_editing("OPENCL_LAYERS", NULL, record->library, NULL);
    if (!fix_would_cure(checkup, fix, victim))
        return false;
    try_fix(checkup,
            diagnose_record(checkup, PROBLEM, "conflict", &victim->record,
                            keep_format("it works alone, and fails below the layer %s. Then %s",
                                        record_label(record), symptom_of(&checkup->survey, victim))),
            GOAL_CURE, fix);
    return true;
}

static bool is_active_layer(const struct seen_record *seen)
{
    return seen->record.kind == CLUTCH_KIND_LAYER && seen->record.verdict == CLUTCH_LOADED;
}

bool diagnose_conflict(struct checkup *checkup, const struct seen_record *driver)
{
    const struct seen_record *other;
    bool has_company = false;
    LIST_EACH (other, &checkup->survey.records)
        has_company |= other != driver && (was_started(other) || is_active_layer(other));
    if (!has_company)
        return false;
    struct survey alone = survey_only(&checkup->patient->plan, true, driver, NULL);
    if (!is_healthy(survey_record(&alone, driver->id)))
        return false;
    LIST_EACH (other, &checkup->survey.records)
        if (other != driver && ((was_started(other) && diagnose_pair(checkup, driver, other)) ||
                                (is_active_layer(other) && diagnose_layer(checkup, driver, other))))
            return true;
    struct diagnosis *diagnosis = diagnose_record(
        checkup, PROBLEM, "conflict", &driver->record,
        keep_format(
            "it works alone and beside any one other driver, but not with all drivers and layers. Then %s",
            symptom_of(&checkup->survey, driver)));
    if (!try_fix(checkup, diagnosis, GOAL_CURE, fix_isolate(driver->record.name)))
        add_remark(diagnosis,
                   keep_format("OCL_ICD_SELECT=%s would keep this driver alone.", driver->record.name));
    return true;
}

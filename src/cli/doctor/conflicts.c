/* Drivers that work alone and fail together. */
#include "cli/doctor/doctor.h"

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

static const char *symptom(const struct survey *survey, const struct seen_record *seen)
{
    const struct seen_platform *platform;
    const struct seen_device *device;
    LIST_EACH (platform, &survey->platforms)
        LIST_EACH (device, &platform->devices)
            if (platform->driver == seen && !device_works(device))
                return device->detail;
    return seen->record.verdict == CLUTCH_LOADED ? "it has no device" : seen->record.reason;
}

static bool diagnose_pair(struct checkup *checkup, const struct seen_record *victim,
                          const struct seen_record *other)
{
    const struct seen_record *first = victim->id < other->id ? victim : other,
                             *second = first == victim ? other : victim;
    struct survey as_found = survey_only(&checkup->plan, true, first, second);
    if (is_healthy(survey_record(&as_found, victim->id)))
        return false;
    struct survey reversed = survey_only(&checkup->plan, true, second, first);
    const struct seen_record *other_reversed = survey_record(&reversed, other->id);
    bool order_helps = is_healthy(survey_record(&reversed, victim->id)) && other_reversed &&
                       other_reversed->record.verdict == other->record.verdict &&
                       other_reversed->working_count >= other->working_count;
    const char *vendors = system_variable("OCL_ICD_VENDORS");
    const struct seen_record *spare = is_only_driver_of_a_gpu(&checkup->survey, other) ? victim : other;
    const char *fix = order_helps
                          ? keep_format("export OCL_ICD_VENDORS=%s",
                                        quoted(keep_format("%s%c%s", record_label(&second->record),
                                                           os_list_separator, vendors ? vendors : "")))
                          : fix_by_leaving_out(spare);
    diagnose(checkup, PROBLEM, "conflict", record_label(&victim->record),
             keep_format("it works alone, and fails together with %s; %s. Then %s",
                         record_label(&other->record),
                         order_helps ? keep_format("both work if %s is loaded before %s", second->record.name,
                                                   first->record.name)
                                     : "neither order works",
                         symptom(&checkup->survey, victim)),
             fix)
        ->remark = order_helps ? ""
                               : keep_format("Or keep that one, and leave out %s.",
                                             (spare == other ? victim : other)->record.name);
    return true;
}

bool diagnose_conflict(struct checkup *checkup, const struct seen_record *seen)
{
    const struct seen_record *other;
    bool has_company = false;
    LIST_EACH (other, &checkup->survey.records)
        has_company |=
            other != seen &&
            (was_started(other) || (other->record.kind == CLUTCH_KIND_LAYER && !other->record.is_problem));
    if (!has_company)
        return false;
    struct survey alone = survey_only(&checkup->plan, true, seen, NULL);
    if (!is_healthy(survey_record(&alone, seen->id)))
        return false;
    LIST_EACH (other, &checkup->survey.records)
        if (other != seen && was_started(other) && diagnose_pair(checkup, seen, other))
            return true;
    diagnose(
        checkup, PROBLEM, "conflict", record_label(&seen->record),
        keep_format(
            "it works alone and beside any one other driver, but not with all drivers and layers. Then %s",
            symptom(&checkup->survey, seen)),
        keep_format("export OCL_ICD_SELECT=%s; unset OPENCL_LAYERS", quoted(seen->record.name)));
    return true;
}

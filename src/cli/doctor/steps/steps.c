#include "cli/doctor/steps/steps.h"
#include "cli/doctor/target/target.h"

/* What happened in the user's command counts, even where our child has fared better. */
static void enter_failure(struct survey *survey, const clutch_record *failure)
{
    struct seen_record *seen;
    struct seen_device *device;
    LIST_EACH (seen, &survey->records) {
        if (seen->record.verdict != CLUTCH_LOADED || strcmp(seen->record.library, failure->library) != 0)
            continue;
        seen->record.verdict = failure->verdict;
        seen->record.verdict_name = verdict_name(failure->verdict);
        seen->record.reason = failure->reason;
        seen->record.is_problem = seen->is_unrepeated = true;
        seen->working_count = 0;
        LIST_EACH (device, &survey->devices)
            if (device->driver == seen)
                device->outcome = "untested";
    }
}

static void put_in_order(struct checkup *checkup)
{
    struct list ordered = {.capacity = 0};
    const struct diagnosis *diagnosis;
    for (enum severity severity = PROBLEM; severity <= DETAIL; severity++)
        for (enum rank rank = RANK_TARGET; rank <= RANK_LATE; rank++)
            LIST_EACH (diagnosis, &checkup->diagnoses)
                if (diagnosis->severity == severity && diagnosis->rank == rank)
                    list_append(&ordered, diagnosis);
    checkup->diagnoses = ordered;
}

bool checkup_take(struct checkup *checkup)
{
    const clutch_record *failure;
    checkup->survey = survey_take(&checkup->patient->plan);
    if (checkup->survey.failure)
        return false;
    LIST_EACH (failure, &checkup->patient->failures)
        enter_failure(&checkup->survey, failure);
    survey_other_loaders(checkup);
    append_all(&checkup->diagnoses, &checkup->patient->diagnoses);
    diagnose_spelling(checkup);
    diagnose_records(checkup);
    diagnose_probe_cache(checkup);
    diagnose_devices(checkup);
    diagnose_hiding(checkup);
    diagnose_machine(checkup);
    if (survey_has_working_device(&checkup->survey) && !is_satisfied(checkup) && !has_way_out(checkup))
        diagnose(&checkup->diagnoses, PROBLEM, "unmet-requirement", "this machine",
                 keep_format("no device that works meets %s, and no driver or GPU was found that would",
                             checkup->patient->requirements))
            ->rank = RANK_LATE;
    put_in_order(checkup);
    return true;
}

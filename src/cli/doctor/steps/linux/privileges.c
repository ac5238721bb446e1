/* A setuid program gets neither the variables nor the user's own folder. */
#include "cli/doctor/attempt/attempt.h"
#include "cli/doctor/steps/linux/machine_steps.h"

void diagnose_privileges(struct checkup *checkup)
{
    const struct patient *patient = checkup->patient;
    struct survey_plan plain = survey_plan_like(&patient->plan);
    const struct seen_record *seen;
    plain.words.count = 0;
    if (!patient->is_privileged)
        return;
    struct survey survey = survey_take(&plain);
    if (!loses_device(&survey, &checkup->survey))
        return;
    struct diagnosis *diagnosis =
        diagnose(&checkup->diagnoses, is_satisfied(checkup) ? WARNING : PROBLEM, "privileged-program",
                 patient->program,
                 "it starts with rights of its own, so the loader ignores all variables and your own folder, "
                 "and a driver that you have is lost");
    diagnosis->rank = RANK_TARGET;
    diagnosis->may_bring_device = true;
    LIST_EACH (seen, &survey.records)
        if (seen->working_count && is_roots_own(seen->file) &&
            try_fix(checkup, diagnosis, GOAL_CURE, fix_add_for_all(seen->file, seen->record.name)))
            return;
    add_remark(diagnosis, "The driver must belong to root, and be registered with `clutch add --system`.");
}

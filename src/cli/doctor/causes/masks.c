/* Drivers whose own variables hide all their devices. */
#include "cli/doctor/attempt/attempt.h"
#include "cli/doctor/causes/causes.h"

/* An empty value counts: that is the usual way to hide everything. */
static const char *const masks[] = {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL",
                                    "ZE_AFFINITY_MASK", "POCL_DEVICES"};

/* Slurm, PBS, LSF and HTCondor set these in a job. */
static bool is_batch_job(void)
{
    return system_variable("SLURM_JOB_ID") || system_variable("PBS_JOBID") || system_variable("LSB_JOBID") ||
           system_variable("_CONDOR_JOB_AD");
}

static bool lists_a_device(const struct checkup *checkup, const struct seen_record *driver,
                           const struct list *unset, const char *but)
{
    struct survey_plan plan = survey_plan_like(&checkup->patient->plan);
    const char *name;
    LIST_EACH (name, unset)
        if (name != but)
            list_append(&plan.variables, name);
    struct survey survey = survey_only(&plan, false, driver, NULL);
    const struct seen_record *seen = survey_record(&survey, driver->id);
    return seen && seen->device_count;
}

/* Those of the set masks without whose removal the driver has no device. */
static struct list find_guilty(const struct checkup *checkup, const struct seen_record *driver)
{
    struct list set = {.capacity = 0}, guilty = {.capacity = 0};
    const char *name;
    for (size_t i = 0; i < COUNT_OF(masks); i++)
        if (exact_variable(masks[i]))
            list_append(&set, masks[i]);
    if (set.count && lists_a_device(checkup, driver, &set, NULL))
        LIST_EACH (name, &set)
            if (!lists_a_device(checkup, driver, &set, name))
                list_append(&guilty, name);
    return guilty;
}

bool diagnose_mask(struct checkup *checkup, const struct seen_record *driver)
{
    struct list guilty = find_guilty(checkup, driver);
    struct fix *fix = NULL;
    const char *name;
    LIST_EACH (name, &guilty)
        fix = fix ? fix_also_changing(fix, name) : fix_changing(name);
    if (!fix)
        return false;
    struct diagnosis *diagnosis =
        diagnose(&checkup->diagnoses, PROBLEM, "variable-hides-drivers", joined(&guilty, " "),
                 keep_format("the driver %s has a device without this setting, and none with it",
                             driver->record.name));
    diagnosis->about = &driver->record;
    diagnosis->rank = RANK_CAUSE;
    diagnosis->may_bring_device = true;
    if (is_batch_job() &&
        !has_string(&guilty, "POCL_DEVICES")) /* A hidden GPU may be running someone else's job. */
        add_remark(
            diagnosis,
            "This is a batch job, and the batch system has probably set it. Ask for a GPU in the job.");
    else
        try_fix(checkup, diagnosis, GOAL_MEND, fix);
    return true;
}

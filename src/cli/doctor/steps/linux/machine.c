/* What is wrong with the machine, or with this user's rights on it, rather than with a driver. */
#include "cli/doctor/causes/linux/installing.h"
#include "cli/doctor/causes/linux/settings.h"
#include "cli/doctor/steps/linux/gpu_drivers.h"
#include "cli/doctor/steps/linux/machine_steps.h"
#include "cli/doctor/steps/steps.h"

static bool has_driver_for(const struct survey *survey, const struct gpu_maker *maker)
{
    const struct seen_record *seen;
    LIST_EACH (seen, &survey->records)
        if (has_started(seen) && main_driver_for(maker, &seen->record))
            return true;
    return false;
}

/* A GPU's driver without its GPU is a detail, until it is all that there is. */
static void diagnose_lack_of_drivers(struct checkup *checkup)
{
    const struct diagnosis *other;
    struct list idlers = {.capacity = 0};
    LIST_EACH (other, &checkup->diagnoses)
        if (other->severity == DETAIL && has_word("no-device no-platform", other->code) &&
            !has_string(&idlers, other->about->name))
            list_append(&idlers, other->about->name);
    struct diagnosis *diagnosis = diagnose(
        &checkup->diagnoses, PROBLEM, "no-driver", "this machine",
        keep_format("%s; pocl is one for any CPU",
                    idlers.count
                        ? keep_format("its OpenCL drivers (%s) are for GPUs, and none of those shows",
                                      joined(&idlers, ", "))
                        : "no OpenCL driver has a device"));
    diagnosis->rank = RANK_LATE;
    advise_cpu_driver(checkup, diagnosis);
    for (const struct gpu_maker *const *maker = gpu_makers; *maker && is_container(); maker++)
        if ((*maker)->pci_id && has_driver_for(&checkup->survey, *maker))
            add_remark(diagnosis,
                       keep_format("For a GPU of %s: %s", (*maker)->name, container_needs_gpu(*maker)));
}

static bool has_started_pocl(const struct survey *survey)
{
    const struct seen_record *seen;
    LIST_EACH (seen, &survey->records)
        if ((seen->record.verdict == CLUTCH_LOADED || has_fallen(seen)) &&
            starts_with(path_leaf(seen->file), "libpocl"))
            return true;
    return false;
}

/* Some other device is suggested only where nothing would bring back the one that is lost. */
void diagnose_machine(struct checkup *checkup)
{
    diagnose_privileges(checkup);
    diagnose_stray_gpu_drivers(checkup);
    diagnose_gpus(checkup);
    diagnose_stray_drivers(checkup);
    if (!survey_has_working_device(&checkup->survey))
        try_software_device(checkup);
    if (!checkup->survey.devices.count && !has_way_out(checkup) && !has_started_pocl(&checkup->survey))
        diagnose_lack_of_drivers(checkup);
    diagnose_other_loaders(checkup);
}

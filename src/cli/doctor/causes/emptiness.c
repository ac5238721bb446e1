/* Drivers that start and have no device. */
#include "cli/doctor/attempt/attempt.h"
#include "cli/doctor/causes/causes.h"
#include "cli/doctor/machine/machine.h"

void diagnose_emptiness(struct checkup *checkup, const struct seen_record *driver, const char *code,
                        const char *cause)
{
    enum hardware hardware = hardware_for(&checkup->survey, &driver->record);
    if (diagnose_mask(checkup, driver) || diagnose_clash(checkup, driver) ||
        diagnose_driver_setting(checkup, driver) ||
        (hardware != HARDWARE_ABSENT && diagnose_conflict(checkup, driver)) || hardware == HARDWARE_IDLE)
        return;
    /* Distributions install drivers for all makers' GPUs, so one without its hardware is no fault. */
    struct diagnosis *diagnosis = diagnose_record(
        checkup, hardware == HARDWARE_UNKNOWN ? PROBLEM : DETAIL, code, &driver->record,
        hardware == HARDWARE_UNKNOWN  ? cause
        : hardware == HARDWARE_ABSENT ? keep_format("%s, since no GPU for it shows on this machine", cause)
                                      : keep_format("%s, but another driver offers its GPU", cause));
    if (starts_with(path_leaf(driver->file), "libpocl"))
        add_remark(diagnosis, "pocl should have the CPU. With POCL_DEBUG=err,warn it says what it lacks.");
    else if (try_leaving_out(checkup, diagnosis, driver))
        add_remark(diagnosis, hardware == HARDWARE_UNKNOWN ? "Do that if this machine has no hardware for it."
                                                           : "That saves each program the time to start it.");
}

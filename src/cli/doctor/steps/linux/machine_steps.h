/* The steps of diagnose_machine. */
#ifndef CLUTCH_CLI_DOCTOR_STEPS_MACHINE_STEPS_H
#define CLUTCH_CLI_DOCTOR_STEPS_MACHINE_STEPS_H

#include "cli/doctor/checkup.h"

/* The target starts with rights of its own, and so loses a driver. */
void diagnose_privileges(struct checkup *checkup);
/* Drivers that no file names. The first is for those of idle GPUs, and the second for the rest. */
void diagnose_stray_gpu_drivers(struct checkup *checkup);
void diagnose_stray_drivers(struct checkup *checkup);
void diagnose_gpus(struct checkup *checkup);
void diagnose_other_loaders(struct checkup *checkup);

#endif

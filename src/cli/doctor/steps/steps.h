/* A checkup, step by step. */
#ifndef CLUTCH_CLI_DOCTOR_STEPS_H
#define CLUTCH_CLI_DOCTOR_STEPS_H

#include "cli/doctor/checkup.h"

/* Takes the survey and all of the steps below, in their order. False if there is no survey. */
bool checkup_take(struct checkup *checkup);

void diagnose_spelling(struct checkup *checkup);
void diagnose_records(struct checkup *checkup);
/* Deletes what OCL_ICD_PROBE has remembered, where the survey contradicts it. */
void diagnose_probe_cache(struct checkup *checkup);
void diagnose_devices(struct checkup *checkup);
void diagnose_hiding(struct checkup *checkup);
/* The target's rights and loaders, the GPUs, and what could be installed. It depends on the system. */
void diagnose_machine(struct checkup *checkup);

#endif

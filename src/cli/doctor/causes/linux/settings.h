/* See also diagnose_driver_setting in causes.h. */
#ifndef CLUTCH_CLI_DOCTOR_CAUSES_SETTINGS_H
#define CLUTCH_CLI_DOCTOR_CAUSES_SETTINGS_H

#include "cli/doctor/checkup.h"

/* Rusticl can compute on the CPU, if it is told to. */
void try_software_device(struct checkup *checkup);

#endif

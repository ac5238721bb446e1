/* Under WSL, the GPUs are Windows's. Linux sees one node for all, and the drivers that Windows lends it. */
#ifndef CLUTCH_CLI_DOCTOR_STEPS_WSL_H
#define CLUTCH_CLI_DOCTOR_STEPS_WSL_H

#include "cli/doctor/checkup.h"

void diagnose_wsl(struct checkup *checkup);

#endif

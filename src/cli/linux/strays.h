/* Libraries that are installed, and that nothing leads to. */
#ifndef CLUTCH_CLI_STRAYS_H
#define CLUTCH_CLI_STRAYS_H

#include "cli/doctor/doctor.h"

void diagnose_stray_drivers(struct checkup *checkup);

#endif

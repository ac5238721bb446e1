/* Loaders that are not Clutch. */
#ifndef CLUTCH_CLI_TARGET_H
#define CLUTCH_CLI_TARGET_H

#include "cli/doctor/doctor.h"

/* After the survey: tries each such loader that the target uses, and compares. */
void diagnose_other_loaders(struct checkup *checkup);

#endif

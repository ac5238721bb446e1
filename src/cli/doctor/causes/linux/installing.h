/* Installing a driver where the user can: see also causes.h. */
#ifndef CLUTCH_CLI_DOCTOR_CAUSES_INSTALLING_H
#define CLUTCH_CLI_DOCTOR_CAUSES_INSTALLING_H

#include "cli/doctor/checkup.h"

void advise_cpu_driver(const struct checkup *checkup, struct diagnosis *diagnosis);
/* Into the patient's conda environment; NULL if it has none. */
struct fix *fix_with_conda(const struct checkup *checkup, const char *packages);

#endif

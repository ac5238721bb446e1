/* clutch doctor --fix. */
#ifndef CLUTCH_CLI_DOCTOR_APPLY_H
#define CLUTCH_CLI_DOCTOR_APPLY_H

#include "cli/doctor/checkup.h"

/* Carries out the first tried fix that lies in the user's own folder and is not among those `done`. False if
 * there is none. */
bool apply_next_fix(const struct checkup *checkup, struct list *done, FILE *out);

#endif

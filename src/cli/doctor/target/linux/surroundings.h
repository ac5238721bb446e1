/* What a driver meets in the user's program and not in the doctor: its libraries and its prefix. */
#ifndef CLUTCH_CLI_DOCTOR_TARGET_SURROUNDINGS_H
#define CLUTCH_CLI_DOCTOR_TARGET_SURROUNDINGS_H

#include "cli/doctor/checkup.h"

/* Has the drivers tried with the prefix and the `libraries` of the patient's program. */
void share_surroundings(struct patient *patient);
/* The paths of the C++ runtime that a driver needs in place of the program's, separated by blanks; or "". */
const char *newer_runtime_for(const struct patient *patient);
/* The command that starts the target on Clutch, or NULL if it is no program. */
struct fix *fix_running(const struct patient *patient);
/* The command that starts it with these libraries preloaded, or NULL if it would not link with them. */
struct fix *fix_preloading(const struct patient *patient, const struct list *paths);

#endif

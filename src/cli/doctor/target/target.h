/* The user's program, library or environment: which loaders it gets, and what a driver meets in it. */
#ifndef CLUTCH_CLI_DOCTOR_TARGET_H
#define CLUTCH_CLI_DOCTOR_TARGET_H

#include "cli/doctor/checkup.h"

/* These fill in the patient before the first survey, and give an error message or NULL. Without a target, the
 * first looks at the active environment and at the system. The second runs the command. */
const char *inspect_target(struct patient *patient, const char *target);
const char *inspect_command(struct patient *patient, char *const *command, bool stdout_is_taken);

/* Surveys the drivers through each of the patient's loaders that is not Clutch. */
void survey_other_loaders(struct checkup *checkup);
/* Preloads the newest C++ runtime that a driver needs; NULL if none needs a newer one. */
struct fix *fix_preloading_runtime(const struct checkup *checkup);

#endif

/* Another loader cannot be told to pretend, so it is shown a copy of its vendors folder as a fix would leave
 * it. */
#ifndef CLUTCH_CLI_DOCTOR_ATTEMPT_MIRROR_H
#define CLUTCH_CLI_DOCTOR_ATTEMPT_MIRROR_H

#include "cli/doctor/checkup.h"

/* The one folder that the loader reads, or NULL if that is not known. */
const char *vendors_folder_of(const struct loader_use *use);
/* Adds to the plan what makes the loader see the fix's files. Gives a folder to remove afterwards, or NULL.
 */
const char *mirror_edits(const struct loader_use *use, const struct fix *fix, struct survey_plan *plan);
void remove_mirror(const char *folder);

#endif

/* The list of the loaders that the target would get. */
#ifndef CLUTCH_CLI_DOCTOR_TARGET_LOADERS_H
#define CLUTCH_CLI_DOCTOR_TARGET_LOADERS_H

#include "cli/doctor/checkup.h"

/* Notes that `user` would load this loader. `fix` would put it on Clutch, and may be NULL. */
struct loader_use *note_use(struct patient *patient, const char *user, const char *path, const char *how,
                            struct fix *fix);

#endif

/* The reasons why a driver may fail, which the steps look for. Those in causes/linux find nothing on other
 * systems. */
#ifndef CLUTCH_CLI_DOCTOR_CAUSES_H
#define CLUTCH_CLI_DOCTOR_CAUSES_H

#include "cli/doctor/checkup.h"

/* Each of these looks for one kind of reason. If it finds it, it adds a diagnosis and gives true. */

/* The driver works alone, and fails beside another driver or below a layer. */
bool diagnose_conflict(struct checkup *checkup, const struct seen_record *driver);
/* It fails only beside the target's own libraries. */
bool diagnose_clash(struct checkup *checkup, const struct seen_record *driver);
/* A variable of its own hides all its devices. */
bool diagnose_mask(struct checkup *checkup, const struct seen_record *driver);
/* It needs a variable or a folder that it does not have. */
bool diagnose_driver_setting(struct checkup *checkup, const struct seen_record *driver);

/* For a driver that has started and has no device. It always says something, or leaves it to the GPU's turn.
 */
void diagnose_emptiness(struct checkup *checkup, const struct seen_record *driver, const char *code,
                        const char *cause);
/* For a library that the dynamic linker refuses. False if it has found no fix. */
bool advise_on_load_failure(struct checkup *checkup, const struct seen_record *seen,
                            struct diagnosis *advice);
/* For a pocl whose kernels cannot be linked. */
void advise_linker(struct checkup *checkup, struct diagnosis *diagnosis, const struct seen_record *pocl);
/* Installs a library that the driver needs, if its package is known; or NULL. */
struct fix *fix_installing_dependency(const char *library, const struct seen_record *driver);

#endif

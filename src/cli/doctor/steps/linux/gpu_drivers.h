/* How the drivers of one maker have fared, and what has been said of them. */
#ifndef CLUTCH_CLI_DOCTOR_STEPS_GPU_DRIVERS_H
#define CLUTCH_CLI_DOCTOR_STEPS_GPU_DRIVERS_H

#include "cli/doctor/checkup.h"
#include "cli/doctor/machine/linux/gpus.h"

/* Whether the driver has loaded and answered, with or without a platform. */
bool has_started(const struct seen_record *seen);
/* The maker's driver that has come furthest, or NULL. */
const struct seen_record *best_driver(const struct survey *survey, const struct gpu_maker *maker);
/* Whether an earlier step has found why the maker's GPU is idle. */
bool is_explained(const struct checkup *checkup, const struct gpu_maker *maker);
/* Makes this broken link the root cause. What else was said of the maker's drivers follows from it, except
 * that they crash. */
void attribute_to(struct checkup *checkup, struct diagnosis *link, const struct gpu_maker *maker);

#endif

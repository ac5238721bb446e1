/* The first links of the way to a GPU: its kernel driver, its device nodes and the right to them. */
#ifndef CLUTCH_CLI_DOCTOR_STEPS_ACCESS_H
#define CLUTCH_CLI_DOCTOR_STEPS_ACCESS_H

#include "cli/doctor/checkup.h"
#include "cli/doctor/machine/linux/gpus.h"

/* Each looks at one link of the way to a GPU. If that is broken, it adds that and gives the
 * diagnosis. */
struct diagnosis *check_kernel_driver(struct checkup *checkup, const struct gpu *gpu);
struct diagnosis *check_node(struct checkup *checkup, const struct gpu *gpu, const char *node);
struct diagnosis *check_nvidia_version(struct checkup *checkup, const struct gpu *gpu, const char *library);
/* The node that all drivers of the GPU need. */
const char *main_node(const struct gpu *gpu);

#endif

/* GPUs whose drivers are missing, or cannot reach them. */
#ifndef CLUTCH_CLI_GPUS_H
#define CLUTCH_CLI_GPUS_H

#include "cli/doctor/doctor.h"

/* If the driver has no device because of its GPU or the GPU's nodes, adds that, and gives true. */
bool diagnose_gpu_driver(struct checkup *checkup, const struct seen_record *seen);
/* Adds a diagnosis for each GPU that no driver offers. */
void diagnose_gpus(struct checkup *checkup);

#endif

/* The container that the doctor runs in, if any. Each engine is told of a GPU in its own way. */
#ifndef CLUTCH_CLI_DOCTOR_MACHINE_CONTAINER_H
#define CLUTCH_CLI_DOCTOR_MACHINE_CONTAINER_H

#include <stdbool.h>

enum engine { DOCKER, PODMAN, APPTAINER, KUBERNETES, ENGINE_COUNT };

bool is_container(void);
/* Docker where there is no sign of another. */
enum engine container_engine(void);

/* A sentence on how to give the container an option of its engine; for Kubernetes, a setting of the pod. */
const char *container_needs(const char *option);
/* A sentence on how to let its user open the files of the group with this number. */
const char *container_needs_group(const char *number);

#endif

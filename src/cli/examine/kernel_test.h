/* Builds and runs a small kernel, and checks its result. */
#ifndef CLUTCH_CLI_KERNEL_TEST_H
#define CLUTCH_CLI_KERNEL_TEST_H

#include "api/api.h"

/* The functions of the loader that is being examined: this command's own, or another's. */
extern api_function examined_functions[API_SLOT_COUNT];
#define CL(name) ((api_##name)examined_functions[SLOT_##name])

struct kernel_result {
    const char *outcome; /* "ok", "build-failed", "run-failed", "wrong-result" or "no-compiler" */
    const char *detail;
};

/* `begin` is told of each step before it is taken. */
struct kernel_result kernel_test(cl_device_id device, void (*begin)(const char *phrase));

#endif

/* What the fake drivers and layers share with each other and with the client. */
#ifndef CLUTCH_TESTS_FAKE_H
#define CLUTCH_TESTS_FAKE_H

#include "api/api.h"

#include <CL/cl_icd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef _WIN32
#include <windows.h>
#define FAKE_EXPORT __declspec(dllexport)
#else
#include <dlfcn.h>
#define FAKE_EXPORT __attribute__((visibility("default")))
#endif

/* Slots come from the headers' struct, so that the loader's own table is not its own witness. The
 * function of OpenCL 3.1 is the one after the last that older headers have. */
#define HEADER_SLOT_clGetKernelSuggestedLocalWorkSize \
    (offsetof(cl_icd_dispatch, clSetContextDestructorCallback) / sizeof(void *) + 1)
#define HEADER_SLOT_31(name) HEADER_SLOT_##name
#define HEADER_SLOT_10(name) (offsetof(cl_icd_dispatch, name) / sizeof(void *))
#define HEADER_SLOT_11 HEADER_SLOT_10
#define HEADER_SLOT_12 HEADER_SLOT_10
#define HEADER_SLOT_20 HEADER_SLOT_10
#define HEADER_SLOT_21 HEADER_SLOT_10
#define HEADER_SLOT_22 HEADER_SLOT_10
#define HEADER_SLOT_30 HEADER_SLOT_10

/* The platform of Apple's framework, and of the stand-in for it. */
#define PLAIN_PLATFORM ((cl_platform_id)0x7fff0000)

/* While `is_on`, the driver does nothing but note each call here and return `result`. */
struct recording {
    bool is_on;
    const char *function;
    uint64_t words[API_MOST_PARAMETERS], result;
    cl_int status;
};

struct fake_object {
    const api_function *dispatch, *dispatch_data;
    struct recording *recording;
    unsigned platform, number;
    cl_device_type type;
    void *memory;
    char name[256];
};

static inline cl_int fake_answer(const void *value, size_t size, size_t room, void *out, size_t *size_out)
{
    if (out && room < size)
        return CL_INVALID_VALUE;
    if (out)
        memcpy(out, value, size);
    if (size_out)
        *size_out = size;
    return CL_SUCCESS;
}

/* A copy of a fake library behaves as the file LIBRARY.conf says, in lines of KEY=VALUE. */
void fake_read_options(void);
/* "" if it is not set. */
const char *fake_option(const char *key);
bool fake_option_is(const char *key, const char *value);
/* The loader's function, as any code in the process would find it. */
void *fake_loader_function(const char *name);

#endif

/* A driver that does nothing, so that what is measured is the loader. */
#include "api/api.h"

#include <string.h>

#ifndef ICD_VERSION
#define ICD_VERSION 1
#endif

static api_function table[API_SLOT_COUNT];
static struct api_object object = {table, NULL};

static cl_int idle(void)
{
    return CL_SUCCESS;
}

static cl_int list_one(cl_uint room, void **out, cl_uint *count)
{
    if (room && out)
        *out = &object;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static cl_int list_devices(void *platform, cl_device_type type, cl_uint room, void **out, cl_uint *count)
{
    (void)platform;
    return type & CL_DEVICE_TYPE_CPU ? list_one(room, out, count) : CL_DEVICE_NOT_FOUND;
}

static cl_int describe(void *platform, cl_uint query, size_t room, void *out, size_t *size)
{
    const char *text = query == CL_PLATFORM_VERSION ? "OpenCL 3.0 idle" : "cl_khr_icd";
    (void)platform;
    if (out && room > strlen(text))
        memcpy(out, text, strlen(text) + 1);
    if (size)
        *size = strlen(text) + 1;
    return CL_SUCCESS;
}

static void *function_for_platform(void *platform, const char *name)
{
    (void)platform;
    return strcmp(name, "clGetPlatformInfo") == 0 ? (void *)describe
           : strcmp(name, "clGetDeviceIDs") == 0  ? (void *)list_devices
                                                  : (void *)idle;
}

static cl_int set_dispatch_data(struct api_object *platform, const api_function *data)
{
    platform->dispatch_data = data;
    return CL_SUCCESS;
}

__attribute__((constructor)) static void fill_table(void)
{
    if (ICD_VERSION == 2) {
        table[SLOT_clGetPlatformIDs] = table[SLOT_clUnloadCompiler] = (api_function)API_ICD2_TAG;
        return;
    }
    for (unsigned slot = 0; slot < API_SLOT_COUNT; slot++)
        table[slot] = (api_function)idle;
    table[SLOT_clGetPlatformInfo] = (api_function)describe;
    table[SLOT_clGetDeviceIDs] = (api_function)list_devices;
}

__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *func_name)
{
    if (ICD_VERSION == 2 && strcmp(func_name, "clIcdGetFunctionAddressForPlatformKHR") == 0)
        return (void *)function_for_platform;
    if (ICD_VERSION == 2 && strcmp(func_name, "clIcdSetPlatformDispatchDataKHR") == 0)
        return (void *)set_dispatch_data;
    return strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)list_one
           : strcmp(func_name, "clGetPlatformInfo") == 0    ? (void *)describe
                                                            : NULL;
}

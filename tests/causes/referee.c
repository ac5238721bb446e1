#include "referee.h"

#include <string.h>

#define EXPORT __attribute__((visibility("default")))
#define BELOW(name) ((api_##name)below[SLOT_##name])

EXPORT struct referee referee;
static const api_function *below;

static bool is_refereed(unsigned slot, const uint64_t *words, cl_int *status)
{
    const struct api_row *row = &api_rows[slot];
    if (referee.is_armed && referee.slot == slot) {
        referee.is_armed = false;
        *status = referee.status;
        return true;
    }
    for (unsigned i = 0; referee.query && row->meaning & DOES_ASK && i + 3 < row->parameter_count; i++) {
        if (row->names[i] != PARAMETER_param_name || words[i] != referee.query)
            continue;
        if (words[i + 2] && words[i + 1] >= referee.answer_size)
            memcpy((void *)(uintptr_t)words[i + 2], referee.answer, referee.answer_size);
        if (words[i + 3])
            *(size_t *)(uintptr_t)words[i + 3] = referee.answer_size;
        *status = CL_SUCCESS;
        return true;
    }
    return false;
}

#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...)                \
    static type CL_API_CALL refereed_##name(API_PARAMETERS(__VA_ARGS__))                         \
    {                                                                                            \
        cl_int status;                                                                           \
        if (is_refereed(slot, (uint64_t[API_MOST_PARAMETERS]){API_WORDS(__VA_ARGS__)}, &status)) \
            API_FAIL_##style(status);                                                            \
        API_RETURN_##style BELOW(name)(API_ARGUMENTS(__VA_ARGS__));                              \
    }
#include "api/functions.h"

static api_function table[] = {
#define API_FUNCTION(slot, name, ...) (api_function) refereed_##name,
#include "api/functions.h"
};

static cl_int CL_API_CALL describe_argument(cl_kernel kernel, cl_uint index, cl_uint name, size_t room,
                                            void *out, size_t *size)
{
    cl_program program = NULL;
    cl_device_id device = NULL;
    char options[256] = "";
    BELOW(clGetKernelInfo)(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL);
    BELOW(clGetProgramInfo)(program, CL_PROGRAM_DEVICES, sizeof device, &device, NULL);
    BELOW(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_OPTIONS, sizeof options, options, NULL);
    if (referee.hides_arguments && !strstr(options, "-cl-kernel-arg-info"))
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    return refereed_clGetKernelArgInfo(kernel, index, name, room, out, size);
}

static cl_int CL_API_CALL build(cl_program program, cl_uint count, const cl_device_id *devices,
                                const char *options, api_program_notify notify, void *data)
{
    referee.builds++;
    if (!referee.defers_builds || !notify)
        return refereed_clBuildProgram(program, count, devices, options, notify, data);
    referee.build_notify = notify;
    referee.build_data = data;
    BELOW(clBuildProgram)(program, count, devices, options, NULL, NULL);
    return CL_SUCCESS;
}

static cl_context CL_API_CALL create_context(const cl_context_properties *properties, cl_uint count,
                                             const cl_device_id *devices, api_context_notify notify,
                                             void *data, cl_int *status)
{
    referee.context_notify = notify;
    referee.context_data = data;
    return refereed_clCreateContext(properties, count, devices, notify, data, status);
}

EXPORT cl_int CL_API_CALL clGetLayerInfo(cl_uint query, size_t room, void *out, size_t *size)
{
    const cl_uint version = LAYER_API_VERSION_100;
    if (query != LAYER_API_VERSION || room < sizeof version)
        return CL_INVALID_VALUE;
    memcpy(out, &version, sizeof version);
    if (size)
        *size = sizeof version;
    return CL_SUCCESS;
}

EXPORT cl_int CL_API_CALL clInitLayer(cl_uint count, const api_function *target, cl_uint *count_out,
                                      const api_function **table_out)
{
    below = target;
    table[SLOT_clGetKernelArgInfo] = (api_function)describe_argument;
    table[SLOT_clBuildProgram] = (api_function)build;
    table[SLOT_clCreateContext] = (api_function)create_context;
    *count_out = count < API_SLOT_COUNT ? count : API_SLOT_COUNT;
    *table_out = table;
    return CL_SUCCESS;
}

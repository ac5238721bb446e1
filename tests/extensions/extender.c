/* A layer that gives the driver below it extension functions. EXTENDER says which:
 *
 *   usm               unified shared memory, made of the driver's shared virtual memory
 *   VERSION,VERSION   every function of api/extensions.h, which only notes its call and fails. The two
 * numbers are the versions of command buffers and of their mutable dispatch, in hexadecimal. Each platform
 * has functions of its own. */
#include "extender.h"
#include "../fakes/fake.h"

#include "api/layer.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static const api_function *below;
static api_function table[API_SLOT_COUNT];
static bool offers_usm;
static cl_name_version versions[] = {{0, "cl_khr_command_buffer"},
                                     {0, "cl_khr_command_buffer_mutable_dispatch"}};
static struct noted_call noted;

#define BELOW(name) ((api_##name)below[SLOT_##name])

/* Functions that note their calls */

#define DEFINE_NOTER(n, slot, id, style, type, ...)                      \
    static type CL_API_CALL note_##n##_##id(API_PARAMETERS(__VA_ARGS__)) \
    {                                                                    \
        noted = (struct noted_call){n, slot, {API_WORDS(__VA_ARGS__)}};  \
        API_FAIL_##style(CL_OUT_OF_HOST_MEMORY);                         \
    }
#define API_FUNCTION(slot, id, version, linkage, route, style, made, type, ...) \
    DEFINE_NOTER(0, slot, id, style, type, __VA_ARGS__)                         \
    DEFINE_NOTER(1, slot, id, style, type, __VA_ARGS__)
#include "api/extensions.h"

static const api_function noters[API_FUNCTION_COUNT][2] = {
#define API_FUNCTION(slot, id, ...) [slot] = {(api_function)note_0_##id, (api_function)note_1_##id},
#include "api/extensions.h"
};

static void *noter_for(cl_platform_id platform, const char *name)
{
    cl_platform_id first = NULL;
    unsigned other =
        versions[0].version < CL_MAKE_VERSION(0, 9, 5) ? SIGNATURES_BUFFERS_0_9_5 : SIGNATURES_BUFFERS_0_9_0;
    BELOW(clGetPlatformIDs)(1, &first, NULL);
    for (unsigned slot = API_SLOT_COUNT; slot < API_FUNCTION_COUNT; slot++)
        if (strcmp(name, api_name(slot)) == 0 && api_rows[slot].signatures != other)
            return (void *)noters[slot][platform != first];
    return NULL;
}

/* Unified shared memory */

static struct allocation {
    char *start;
    size_t size;
} allocations[64];

static struct allocation *allocation_at(const void *pointer)
{
    for (size_t i = 0; i < sizeof allocations / sizeof *allocations; i++)
        if ((uintptr_t)pointer - (uintptr_t)allocations[i].start < allocations[i].size)
            return &allocations[i];
    return NULL;
}

static void *CL_API_CALL allocate(cl_context context, cl_device_id device, const cl_properties *properties,
                                  size_t size, cl_uint alignment, cl_int *status)
{
    static size_t count;
    if (!size || alignment & (alignment - 1))
        return api_no_object(size ? CL_INVALID_VALUE : CL_INVALID_BUFFER_SIZE, status);
    void *start =
        BELOW(clSVMAlloc)(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, size, alignment);
    allocations[count++ % (sizeof allocations / sizeof *allocations)] = (struct allocation){start, size};
    api_no_object(start ? CL_SUCCESS : CL_OUT_OF_RESOURCES, status);
    return start;
}

static void *CL_API_CALL allocate_on_device(cl_context context, cl_device_id device,
                                            const cl_properties *properties, size_t size, cl_uint alignment,
                                            cl_int *status)
{
    return api_no_object(CL_INVALID_OPERATION, status);
}

static cl_int CL_API_CALL release(cl_context context, void *pointer)
{
    struct allocation *allocation = allocation_at(pointer);
    if (!allocation || allocation->start != pointer)
        return pointer ? CL_INVALID_VALUE : CL_SUCCESS;
    allocation->size = 0;
    BELOW(clSVMFree)(context, pointer);
    return CL_SUCCESS;
}

static cl_int CL_API_CALL set_pointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    return pointer && !allocation_at(pointer) ? CL_INVALID_ARG_VALUE
                                              : BELOW(clSetKernelArgSVMPointer)(kernel, index, pointer);
}

static cl_int CL_API_CALL copy(cl_command_queue queue, cl_bool blocks, void *to, const void *from,
                               size_t size, cl_uint count, const cl_event *events, cl_event *event)
{
    const struct allocation *source = allocation_at(from);
    if (source && size > source->size)
        return CL_INVALID_VALUE;
    return BELOW(clEnqueueSVMMemcpy)(queue, blocks, to, from, size, count, events, event);
}

static cl_int CL_API_CALL describe(cl_context context, const void *pointer, cl_uint query, size_t room,
                                   void *out, size_t *size)
{
    const struct allocation *found = allocation_at(pointer),
                            answer = found ? *found : (struct allocation){NULL, 0};
    return query == API_CL_MEM_ALLOC_SIZE_INTEL
               ? fake_answer(&answer.size, sizeof answer.size, room, out, size)
           : query == API_CL_MEM_ALLOC_BASE_PTR_INTEL
               ? fake_answer(&answer.start, sizeof answer.start, room, out, size)
               : CL_INVALID_VALUE;
}

static void *usm_function(const char *name)
{
    const struct {
        const char *name;
        api_function function;
    } functions[] = {{"clSharedMemAllocINTEL", (api_function)allocate},
                     {"clDeviceMemAllocINTEL", (api_function)allocate_on_device},
                     {"clMemFreeINTEL", (api_function)release},
                     {"clMemBlockingFreeINTEL", (api_function)release},
                     {"clGetMemAllocInfoINTEL", (api_function)describe},
                     {"clSetKernelArgMemPointerINTEL", (api_function)set_pointer},
                     {"clEnqueueMemcpyINTEL", (api_function)copy},
                     {"clEnqueueMemFillINTEL", below[SLOT_clEnqueueSVMMemFill]}};
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (strcmp(name, functions[i].name) == 0)
            return (void *)functions[i].function;
    return NULL;
}

/* The layer */

static void *CL_API_CALL look_up(cl_platform_id platform, const char *name)
{
    /* Nobody calls the unknown functions, so any address will do for them. */
    void *own = strcmp(name, NOTED_CALL_NAME) == 0 || strstr(name, "Unheard") ? &noted
                : offers_usm                                                  ? usm_function(name)
                                                                              : noter_for(platform, name);
    return own ? own : BELOW(clGetExtensionFunctionAddressForPlatform)(platform, name);
}

static void *CL_API_CALL look_up_anywhere(const char *name)
{
    cl_platform_id first = NULL;
    BELOW(clGetPlatformIDs)(1, &first, NULL);
    return look_up(first, name);
}

static cl_int CL_API_CALL ask_device(cl_device_id device, cl_device_info query, size_t room, void *out,
                                     size_t *size)
{
    const cl_bitfield none = 0;
    if (query == CL_DEVICE_EXTENSIONS_WITH_VERSION && !offers_usm)
        return fake_answer(versions, sizeof versions, room, out, size);
    if (query == API_CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL)
        return fake_answer(&none, sizeof none, room, out, size);
    return BELOW(clGetDeviceInfo)(device, query, room, out, size);
}

FAKE_EXPORT cl_int CL_API_CALL clGetLayerInfo(cl_uint query, size_t room, void *out, size_t *size)
{
    const cl_uint version = LAYER_API_VERSION_100;
    return query == LAYER_API_VERSION ? fake_answer(&version, sizeof version, room, out, size)
                                      : CL_INVALID_VALUE;
}

FAKE_EXPORT cl_int CL_API_CALL clInitLayer(cl_uint count, const api_function *target, cl_uint *count_out,
                                           const api_function **table_out)
{
    char *mode = getenv("EXTENDER");
    if (!mode)
        return CL_INVALID_VALUE;
    offers_usm = strcmp(mode, "usm") == 0;
    versions[0].version = (cl_version)strtoul(mode, &mode, 16);
    versions[1].version = *mode == ',' ? (cl_version)strtoul(mode + 1, NULL, 16) : 0;
    below = target;
    table[SLOT_clGetExtensionFunctionAddressForPlatform] = (api_function)look_up;
    table[SLOT_clGetExtensionFunctionAddress] = (api_function)look_up_anywhere;
    table[SLOT_clGetDeviceInfo] = (api_function)ask_device;
    *count_out = count < API_SLOT_COUNT ? count : API_SLOT_COUNT;
    *table_out = table;
    return CL_SUCCESS;
}

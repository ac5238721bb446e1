#include "tools/layer/look_up.h"

#include "base/span.h"
#include "record/log.h"
#include "tools/layer/settle.h"
#include "tools/layer/wrappers.h"
#include "tools/report/peek.h"
#include "tools/unknown.h"

#include <clutch/clutch.h>
#include <stdlib.h>

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 256 };

/* Versions */

/* Gives the extension's version on this device, or 0. */
static cl_version version_on(cl_device_id device, const char *extension)
{
    size_t size = 0;
    cl_version version = 0;
    DRIVER(clGetDeviceInfo)(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, 0, NULL, &size);
    cl_name_version *list = size ? malloc(size) : NULL;
    if (list &&
        DRIVER(clGetDeviceInfo)(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, size, list, NULL) == CL_SUCCESS)
        for (size_t i = 0; i < size / sizeof *list; i++)
            if (strncmp(list[i].name, extension, sizeof list[i].name) == 0)
                version = list[i].version;
    free(list);
    return version;
}

static bool is_between(cl_version version, unsigned first_patch, unsigned last_patch)
{
    return version >= CL_MAKE_VERSION(0, 9, first_patch) && version <= CL_MAKE_VERSION(0, 9, last_patch);
}

/* A bit for each of enum api_signatures that the platform is known to have. */
static unsigned signatures_of(cl_platform_id platform)
{
    cl_device_id devices[MOST_DEVICES];
    cl_uint count = 0;
    cl_version buffers = 0, updates = 0;
    if (!platform ||
        DRIVER(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count) != CL_SUCCESS)
        count = 0;
    for (cl_uint i = 0; i < count && i < MOST_DEVICES && !buffers; i++) {
        buffers = version_on(devices[i], "cl_khr_command_buffer");
        updates = version_on(devices[i], "cl_khr_command_buffer_mutable_dispatch");
    }
    /* Intel's CPU runtime says 1.0.0, which does not exist yet. The version of its other extension tells,
     * since 0.9.3 of that came after 0.9.5 of this one. */
    bool is_new =
        is_between(buffers, 5, 8) || (buffers == CL_MAKE_VERSION(1, 0, 0) && is_between(updates, 3, 5));
    bool is_old = is_between(buffers, 0, 4);
    if (!is_new && !is_old)
        return 0;
    return 1U << SIGNATURES_BUFFERS | 1U << (is_new ? SIGNATURES_BUFFERS_0_9_5 : SIGNATURES_BUFFERS_0_9_0) |
           (is_between(updates, 2, 5) ? 1U << SIGNATURES_MUTABLE_0_9_2 : 0);
}

static bool has_signature(cl_platform_id platform, unsigned slot)
{
    unsigned wanted = api_rows[slot].signatures;
    return wanted == SIGNATURES_ANY || signatures_of(platform) & 1U << wanted;
}

/* The program's look-ups */

/* The next row with this name from `slot` on, or API_FUNCTION_COUNT. */
static unsigned find_row(const char *name, unsigned slot)
{
    while (slot < API_FUNCTION_COUNT && strcmp(api_name(slot), name) != 0)
        slot++;
    return slot;
}

/* A look-up may name no platform, and then the one that has this very function is meant. */
static cl_platform_id platform_that_has(const char *name, api_function function)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    DRIVER(clGetPlatformIDs)(MOST_PLATFORMS, platforms, &count);
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++)
        if (DRIVER(clGetExtensionFunctionAddressForPlatform)(platforms[i], name) == (void *)function)
            return platforms[i];
    return NULL;
}

/* The wrapper that leads to this function, or NULL if other drivers have taken them all. */
static api_function wrapper_for(unsigned slot, api_function function)
{
    for (unsigned i = 0; i < WRAPPERS_OF_A_FUNCTION; i++) {
        api_function had = NULL;
        if (atomic_compare_exchange_strong(&wrapped_functions[slot - API_SLOT_COUNT][i], &had, function) ||
            had == function)
            return extension_wrappers[slot - API_SLOT_COUNT][i];
    }
    return NULL;
}

/* A loader answers for the extensions in the dispatch table with functions that pass through its layers. */
static bool needs_no_wrapper(const char *name)
{
    unsigned slot = find_row(name, 0);
    return (slot < API_SLOT_COUNT && api_rows[slot].linkage != LINKAGE_CORE) || starts_with(name, "clIcd") ||
           strcmp(name, "clGetICDLoaderInfoOCLICD") == 0 || strcmp(name, CLUTCH_GET_RECORD_NAME) == 0 ||
           strcmp(name, CLUTCH_ADD_DRIVER_NAME) == 0;
}

void look_up_wrap(struct call *call)
{
    const char *name = CALL_POINTER(call, func_name);
    const api_function function = (api_function)(uintptr_t)call->result;
    if (name && log_wants(LOG_CHECK) && strcmp(name, SETTLE_NAME) == 0)
        call->result = (uintptr_t)settle;
    if (!function || !name || needs_no_wrapper(name))
        return;
    unsigned slot = find_row(name, API_SLOT_COUNT);
    if (slot == API_FUNCTION_COUNT) {
        unknown_note(name, "Clutch does not know this function");
        return;
    }
    cl_platform_id platform = CALL_POINTER(call, platform);
    if (!platform && api_rows[slot].signatures != SIGNATURES_ANY)
        platform = platform_that_has(name, function);
    while (slot < API_FUNCTION_COUNT && !has_signature(platform, slot))
        slot = find_row(name, slot + 1);
    api_function wrapper = slot < API_FUNCTION_COUNT ? wrapper_for(slot, function) : NULL;
    if (wrapper)
        call->result = (uintptr_t)wrapper;
    else
        unknown_note(name, slot < API_FUNCTION_COUNT ? "too many drivers offer this function"
                           : tools_are_passive
                               ? "`passive` forbids asking the driver for its version of this function"
                               : "Clutch does not know the driver's version of this function");
}

/* The tools' own calls */

static cl_platform_id platform_of(enum api_kind kind, void *handle)
{
    cl_context context = kind == ARG_CONTEXT ? handle : NULL;
    cl_device_id devices[MOST_DEVICES];
    cl_platform_id platform = NULL;
    if (kind == ARG_QUEUE) {
        DRIVER(clGetCommandQueueInfo)(handle, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    } else if (kind == ARG_KERNEL) {
        DRIVER(clGetKernelInfo)(handle, CL_KERNEL_CONTEXT, sizeof(cl_context), &context, NULL);
    } else if (!context) {
        struct object *object = objects_find(handle);
        context = object && object->context ? object->context->handle : NULL;
        object_unpin(object);
    }
    if (context &&
        DRIVER(clGetContextInfo)(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL) == CL_SUCCESS)
        DRIVER(clGetDeviceInfo)(devices[0], CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    return platform;
}

/* Where a platform's function is remembered, or NULL if there are too many platforms. */
static _Atomic api_function *place_for(cl_platform_id platform, unsigned slot)
{
    static struct {
        _Atomic cl_platform_id platform;
        _Atomic api_function functions[EXTENSION_FUNCTION_COUNT];
    } known[MOST_PLATFORMS];
    for (size_t i = 0; i < MOST_PLATFORMS; i++) {
        cl_platform_id had = NULL;
        if (atomic_compare_exchange_strong(&known[i].platform, &had, platform) || had == platform)
            return &known[i].functions[slot - API_SLOT_COUNT];
    }
    return NULL;
}

api_function look_up_for_object(const struct call *call)
{
    cl_platform_id platform = platform_of(call->row->kinds[0], call_pointer(call, 0));
    _Atomic api_function *place = platform ? place_for(platform, call->slot) : NULL;
    if (place && !*place && has_signature(platform, call->slot))
        *place = (api_function)DRIVER(clGetExtensionFunctionAddressForPlatform)(platform, call->row->name);
    return place ? *place : NULL;
}

void *look_up_implied_queue(const struct call *call)
{
    uint64_t listed;
    if (CALL_NUMBER(call, num_queues))
        return peek_number(CALL_POINTER(call, queues), 0, sizeof(void *), &listed) ? (void *)(uintptr_t)listed
                                                                                   : NULL;
    struct object *buffer = objects_find(CALL_POINTER(call, command_buffer));
    bool has_queue =
        buffer && buffer->kind == ARG_COMMAND_BUFFER && object_is_alive(buffer) && buffer->parent;
    void *queue = has_queue ? buffer->parent->handle : NULL;
    object_unpin(buffer);
    return queue;
}

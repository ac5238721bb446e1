/* The checked path, and the stubs for calls that cannot reach a driver. */
#include "discover/listing.h"
#include "dispatch/dispatch.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static bool is_object(const void *handle)
{
    const struct api_object *object = handle;
    return (uintptr_t)object > GATE_OPEN && (uintptr_t)object->dispatch > GATE_OPEN;
}

__attribute__((noinline)) static cl_int refusal(const void *handle, enum api_kind kind)
{
    return is_object(handle) ? CL_INVALID_OPERATION : api_invalid_handle(kind);
}

#define REFUSAL_HANDLE(...) refusal(API_FIRST_NAME(__VA_ARGS__, ), API_FIRST_KIND(__VA_ARGS__, ))
#define REFUSAL_FILTER(...) CL_INVALID_OPERATION
#define REFUSAL_CUSTOM(...) CL_INVALID_OPERATION
#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...) \
    static type CL_API_CALL missing_##name(API_PARAMETERS(__VA_ARGS__))           \
    {                                                                             \
        API_FAIL_##style(REFUSAL_##route(__VA_ARGS__));                           \
    }
#include "api/functions.h"

const api_function dispatch_missing[] = {
#define API_FUNCTION(slot, name, ...) (api_function) missing_##name,
#include "api/functions.h"
};

api_function dispatch_resolve(const void *handle, unsigned slot)
{
    if (!is_object(handle))
        return NULL;
    api_function function = table_resolve(handle, slot);
    return function ? function : dispatch_missing[slot];
}

api_function dispatch_check(unsigned slot, void **handle)
{
    if (!*handle && api_rows[slot].kinds[0] == ARG_PLATFORM)
        *handle = listing_default();
    api_function function = dispatch_resolve(*handle, slot);
    return function ? function : dispatch_missing[slot];
}

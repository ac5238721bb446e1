/* The exports and the inner stubs (see dispatch.h), for processors without their own assembly. */
#include "dispatch/dispatch.h"

#define PASS_HANDLE(gates, slot, ...) gates_pass(&(gates), API_FIRST_NAME(__VA_ARGS__, ), slot)
#define PASS_FILTER PASS_HANDLE
#define PASS_CUSTOM(...) NULL

#define STUB(symbol, gates, otherwise, slot, name, route, style, type, ...)                              \
    type CL_API_CALL symbol(API_PARAMETERS(__VA_ARGS__))                                                 \
    {                                                                                                    \
        api_function function = PASS_##route(gates, slot, __VA_ARGS__);                                  \
        API_RETURN_##style((api_##name)(function ? function : (otherwise)))(API_ARGUMENTS(__VA_ARGS__)); \
    }

#define EXPORT_CORE(slot, name, ...)       \
    __attribute__((visibility("default"))) \
    STUB(name, outer_gates, dispatch_entries[slot], slot, name, __VA_ARGS__)
#define EXPORT_GL EXPORT_CORE
#define EXPORT_EXT EXPORT_CORE
#define EXPORT_D3D(...)

#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...)                     \
    EXPORT_##linkage(slot, name, route, style, type, __VA_ARGS__)                                     \
        STUB(inner_##name, inner_gates, (api_function)checked_##name, slot, name, route, style, type, \
             __VA_ARGS__)
#include "api/functions.h"

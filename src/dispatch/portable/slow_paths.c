/* The first call, the checked path of the regular functions, and the functions that are found by name. */
#include "dispatch/stubs.h"

#define CHECKED_FILTER(...)
#define CHECKED_CUSTOM(...)
#define CHECKED_HANDLE(slot, name, style, type, ...)                          \
    type CL_API_CALL checked_##name(API_PARAMETERS(__VA_ARGS__))              \
    {                                                                         \
        api_function function;                                                \
        {                                                                     \
            void *handle = API_FIRST_NAME(__VA_ARGS__, );                     \
            function = dispatch_check(slot, &handle);                         \
            API_FIRST_NAME(__VA_ARGS__, ) = handle;                           \
        }                                                                     \
        API_RETURN_##style((api_##name)function)(API_ARGUMENTS(__VA_ARGS__)); \
    }

#define BY_NAME_CORE(...)
#define BY_NAME_GL(slot, name, type, ...)                                        \
    type CL_API_CALL by_name_##name(API_PARAMETERS(__VA_ARGS__))                 \
    {                                                                            \
        return ((api_##name)dispatch_entries[slot])(API_ARGUMENTS(__VA_ARGS__)); \
    }
#define BY_NAME_EXT BY_NAME_GL
#define BY_NAME_D3D BY_NAME_GL

#define FIRST_OF(first, ...) first
#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...)                        \
    CHECKED_##route(slot, name, style, type, __VA_ARGS__) BY_NAME_##linkage(                             \
        slot, name, type, __VA_ARGS__) static type CL_API_CALL first_##name(API_PARAMETERS(__VA_ARGS__)) \
    {                                                                                                    \
        api_function function = dispatch_host.first_call(                                                \
            slot, API_INVOKE(FIRST_OF, API_WORDS(__VA_ARGS__), ), __builtin_return_address(0));          \
        API_RETURN_##style((api_##name)function)(API_ARGUMENTS(__VA_ARGS__));                            \
    }
#include "api/functions.h"

_Atomic api_function dispatch_entries[] = {
#define API_FUNCTION(slot, name, ...) (api_function) first_##name,
#include "api/functions.h"
};

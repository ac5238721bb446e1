/* The wrappers that see every call. */
#include "dispatch/stubs.h"
#include "tools/call.h"

#define AS_TAKEN(left, kind, type, name) API_FROM_WORD(type, call.words[last - (left)])

#define FINISH_STATUS(type, invocation)   \
    type result = invocation;             \
    call_end(&call, API_TO_WORD(result)); \
    return result;
#define FINISH_ERRCODE FINISH_STATUS
#define FINISH_POINTER FINISH_STATUS
#define FINISH_NOTHING(type, invocation) \
    invocation;                          \
    call_end(&call, 0);

#define AS_STORED(left, kind, type, name) call.words[last - (left)] = API_TO_WORD(name)

#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...)           \
    static type CL_API_CALL traced_##name(API_PARAMETERS(__VA_ARGS__))                      \
    {                                                                                       \
        enum { last = API_COUNT(__VA_ARGS__) - 1 };                                         \
        struct call call;                                                                   \
        API_EACH(AS_STORED, , __VA_ARGS__);                                                 \
        api_##name next = (api_##name)call_begin(&call, slot, __builtin_return_address(0)); \
        FINISH_##style(type, next(API_EACH(AS_TAKEN, , __VA_ARGS__)))                       \
    }
#include "api/functions.h"

api_function stub_tracing(unsigned slot)
{
    static const api_function wrappers[] = {
#define API_FUNCTION(slot, name, ...) (api_function) traced_##name,
#include "api/functions.h"
    };
    return wrappers[slot];
}

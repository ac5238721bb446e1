/* The wrappers for `errors` alone. */
#include "dispatch/stubs.h"
#include "tools/call.h"

#include <stdarg.h>

/* Takes the arguments as uint64_t each, which keeps the wrappers' own frames small. */
__attribute__((cold, noinline)) static void report(unsigned slot, const void *caller, uint64_t result, ...)
{
    struct call call = {0};
    va_list arguments;
    va_start(arguments, result);
    for (unsigned i = 0; i < api_rows[slot].parameter_count; i++)
        call.words[i] = va_arg(arguments, uint64_t);
    va_end(arguments);
    call_failed(&call, slot, caller, result);
}

#define GO_ON(slot, name, ...) ((api_##name)trace_below[slot])(API_ARGUMENTS(__VA_ARGS__))
#define WATCH(has_failed, slot, name, type, ...)                                                \
    type result = GO_ON(slot, name, __VA_ARGS__);                                               \
    if (has_failed)                                                                             \
        report(slot, __builtin_return_address(0), API_TO_WORD(result), API_WORDS(__VA_ARGS__)); \
    return result;

#define WATCH_STATUS(...) WATCH(result != CL_SUCCESS, __VA_ARGS__)
/* clLinkProgram alone can fail and give an object. */
#define WATCH_ERRCODE(slot, ...)                           \
    cl_int own_status = CL_SUCCESS;                        \
    errcode_ret = errcode_ret ? errcode_ret : &own_status; \
    WATCH(!result || ((slot) == SLOT_clLinkProgram && *errcode_ret), slot, __VA_ARGS__)
#define WATCH_POINTER(slot, ...) WATCH(!result && (slot) == SLOT_clSVMAlloc, slot, __VA_ARGS__)
#define WATCH_NOTHING(slot, name, type, ...) GO_ON(slot, name, __VA_ARGS__);

#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...) \
    static type CL_API_CALL watched_##name(API_PARAMETERS(__VA_ARGS__))           \
    {                                                                             \
        WATCH_##style(slot, name, type, __VA_ARGS__)                              \
    }
#include "api/functions.h"

api_function stub_watching(unsigned slot)
{
    static const api_function wrappers[] = {
#define API_FUNCTION(slot, name, ...) (api_function) watched_##name,
#include "api/functions.h"
    };
    return wrappers[slot];
}

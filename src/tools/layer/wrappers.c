/* The only code of the layer that needs each function's own signature: into words, and out of them. */
#include "tools/layer/wrappers.h"

#include "tools/call.h"

#define TAKE_STATUS(type, invocation) \
    type result = invocation;         \
    return API_TO_WORD(result)
#define TAKE_ERRCODE TAKE_STATUS
#define TAKE_POINTER TAKE_STATUS
#define TAKE_NOTHING(type, invocation) \
    invocation;                        \
    return 0

#define AS_UNPACKED(left, kind, type, name) API_FROM_WORD(type, end[-1 - (left)])

#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...)                 \
    static type CL_API_CALL enter_##name(API_PARAMETERS(__VA_ARGS__))                             \
    {                                                                                             \
        uint64_t words[] = {API_WORDS(__VA_ARGS__), 0};                                           \
        uint64_t result = call_run(slot, words, __builtin_return_address(0));                     \
        GIVE_##style(type, result);                                                               \
    }                                                                                             \
    static uint64_t leave_##name(const uint64_t *words)                                           \
    {                                                                                             \
        __attribute__((unused)) const uint64_t *end = words + API_COUNT(__VA_ARGS__);             \
        TAKE_##style(type, ((api_##name)tools_next[slot])(API_EACH(AS_UNPACKED, , __VA_ARGS__))); \
    }
#include "api/functions.h"

const api_function wrappers_in[] = {
#define API_FUNCTION(slot, name, ...) (api_function) enter_##name,
#include "api/functions.h"
};

const wrapper_out wrappers_out[] = {
#define API_FUNCTION(slot, name, ...) leave_##name,
#include "api/functions.h"
};

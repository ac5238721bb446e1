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

#define DEFINE_ENTER(wrapper, slot, function, implied, style, type, ...)                \
    static type CL_API_CALL wrapper(API_PARAMETERS(__VA_ARGS__))                        \
    {                                                                                   \
        uint64_t words[] = {[implied] = API_WORDS(__VA_ARGS__), 0};                     \
        uint64_t result = call_run(slot, words, __builtin_return_address(0), function); \
        GIVE_##style(type, result);                                                     \
    }

#define CALL_WITH_WORDS(name, function, implied, style, type, ...)                            \
    __attribute__((unused)) const uint64_t *end = words + (implied) + API_COUNT(__VA_ARGS__); \
    TAKE_##style(type, ((api_##name)(function))(API_EACH(AS_UNPACKED, , __VA_ARGS__)))

#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...) \
    DEFINE_ENTER(enter_##name, slot, NULL, 0, style, type, __VA_ARGS__)           \
    static uint64_t leave_##name(const uint64_t *words)                           \
    {                                                                             \
        CALL_WITH_WORDS(name, tools_next[slot], 0, style, type, __VA_ARGS__);     \
    }
#include "api/functions.h"

_Atomic api_function wrapped_functions[EXTENSION_FUNCTION_COUNT][WRAPPERS_OF_A_FUNCTION];

#define DEFINE_NTH(n, id, ...) \
    DEFINE_ENTER(enter_##n##_##id, SLOT_##id, wrapped_functions[SLOT_##id - API_SLOT_COUNT][n], __VA_ARGS__)
#define API_EXTENSION(id, name, signatures, twin, implied, meaning, style, made, type, ...) \
    DEFINE_NTH(0, id, implied, style, type, __VA_ARGS__)                                    \
    DEFINE_NTH(1, id, implied, style, type, __VA_ARGS__)                                    \
    DEFINE_NTH(2, id, implied, style, type, __VA_ARGS__)                                    \
    DEFINE_NTH(3, id, implied, style, type, __VA_ARGS__)                                    \
    static uint64_t leave_##id(const uint64_t *words, api_function function)                \
    {                                                                                       \
        CALL_WITH_WORDS(id, function, implied, style, type, __VA_ARGS__);                   \
    }
#include "api/extensions.h"

const api_function wrappers_in[] = {
#define API_FUNCTION(slot, name, ...) (api_function) enter_##name,
#include "api/functions.h"
};

const api_function extension_wrappers[][WRAPPERS_OF_A_FUNCTION] = {
#define API_FUNCTION(slot, id, ...)                                                      \
    {(api_function)enter_0_##id, (api_function)enter_1_##id, (api_function)enter_2_##id, \
     (api_function)enter_3_##id},
#include "api/extensions.h"
};

const wrapper_out wrappers_out[] = {
#define API_FUNCTION(slot, name, ...) leave_##name,
#include "api/functions.h"
};

const extension_wrapper_out extension_wrappers_out[] = {
#define API_FUNCTION(slot, id, ...) leave_##id,
#include "api/extensions.h"
};

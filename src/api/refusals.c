#include "api/refusals.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define REFUSAL_HANDLE(...) \
    (API_FIRST_NAME(__VA_ARGS__, ) ? CL_INVALID_OPERATION : api_invalid_handle(API_FIRST_KIND(__VA_ARGS__, )))
#define REFUSAL_FILTER(...) CL_INVALID_OPERATION
#define REFUSAL_CUSTOM(...) CL_INVALID_OPERATION
#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...) \
    static type CL_API_CALL missing_##name(API_PARAMETERS(__VA_ARGS__))           \
    {                                                                             \
        API_FAIL_##style(REFUSAL_##route(__VA_ARGS__));                           \
    }
#include "api/functions.h"

const api_function api_refusals[] = {
#define API_FUNCTION(slot, name, ...) (api_function) missing_##name,
#include "api/functions.h"
};

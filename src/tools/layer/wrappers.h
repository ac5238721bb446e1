#ifndef CLUTCH_TOOLS_LAYER_WRAPPERS_H
#define CLUTCH_TOOLS_LAYER_WRAPPERS_H

#include "api/api.h"

enum { EXTENSION_FUNCTION_COUNT = API_FUNCTION_COUNT - API_SLOT_COUNT, WRAPPERS_OF_A_FUNCTION = 4 };

/* The layer's dispatch table. Each function hands its arguments to call_run. */
extern const api_function wrappers_in[API_SLOT_COUNT];
/* The same for the functions of api/extensions.h, and the driver's function that each stands for. */
extern const api_function extension_wrappers[EXTENSION_FUNCTION_COUNT][WRAPPERS_OF_A_FUNCTION];
extern _Atomic api_function wrapped_functions[EXTENSION_FUNCTION_COUNT][WRAPPERS_OF_A_FUNCTION];

/* Each calls the table below the layer with these words. */
typedef uint64_t (*wrapper_out)(const uint64_t *words);
extern const wrapper_out wrappers_out[API_SLOT_COUNT];
/* Each calls `function` with them. */
typedef uint64_t (*extension_wrapper_out)(const uint64_t *words, api_function function);
extern const extension_wrapper_out extension_wrappers_out[EXTENSION_FUNCTION_COUNT];

#endif

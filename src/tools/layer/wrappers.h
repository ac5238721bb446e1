#ifndef CLUTCH_TOOLS_LAYER_WRAPPERS_H
#define CLUTCH_TOOLS_LAYER_WRAPPERS_H

#include "api/api.h"

/* The layer's dispatch table. Each function hands its arguments to call_run. */
extern const api_function wrappers_in[API_SLOT_COUNT];

/* Each calls the table below the layer with these words. */
typedef uint64_t (*wrapper_out)(const uint64_t *words);
extern const wrapper_out wrappers_out[API_SLOT_COUNT];

#endif

/* The loader's side of its tools layer (api/layer.h), which sits on top of all other layers. */
#ifndef CLUTCH_LOADER_TOOLS_H
#define CLUTCH_LOADER_TOOLS_H

#include "api/layer.h"

struct tools_layer {
    layer_init_with_properties init;
    layer_deinit deinit;
    const api_function *table; /* NULL unless it has started */
    _Atomic api_function below[API_SLOT_COUNT];
};

/* Both give the table that calls should enter: the layer's, or `below` if the layer is not in use. The first
 * starts the layer if OCL_ICD_DEBUG asks for it, and completes `host` with the log's members. The second only
 * changes where its calls go on to. */
const api_function *tools_stack_on(struct tools_layer *layer, const api_function *below,
                                   struct tools_host host, const char *loader_file);
const api_function *tools_move_onto(struct tools_layer *layer, const api_function *below);

/* At exit. */
void tools_finish(const struct tools_layer *layer);

#endif

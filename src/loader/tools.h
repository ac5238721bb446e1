/* The loader's side of its tools layer (api/layer.h), which sits on top of all other layers. */
#ifndef CLUTCH_LOADER_TOOLS_H
#define CLUTCH_LOADER_TOOLS_H

#include "api/api.h"

/* Both give the table that calls should enter: the layer's, or `below` if the layer is not in use. The first
 * starts the layer if OCL_ICD_DEBUG asks for it. The second only changes where its calls go on to. */
const api_function *tools_stack_on(const api_function *below, uint64_t start_up_ns);
const api_function *tools_move_onto(const api_function *below);

/* At exit. */
void tools_finish(void);

#endif

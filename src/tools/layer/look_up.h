/* How the functions of api/extensions.h get into the layer, and out to the right driver.
 *
 * A program gets such a function from a driver by its name, and the layer hands it a wrapper instead. Each
 * function has a few wrappers, one for each driver's own pointer. So a call reaches the very function that
 * the program looked up, whatever its arguments are. */
#ifndef CLUTCH_TOOLS_LAYER_LOOK_UP_H
#define CLUTCH_TOOLS_LAYER_LOOK_UP_H

#include "tools/call.h"

/* After one of the two look-ups has answered: replaces the answer with a wrapper, or notes it as unknown. */
void look_up_wrap(struct call *call);
/* For a tool's own call: the function that the platform of the call's first object has, or NULL. */
api_function look_up_for_object(const struct call *call);
/* The implied queue of a call that has one (see api/extensions.h), or NULL if it cannot be told. */
void *look_up_implied_queue(const struct call *call);

#endif

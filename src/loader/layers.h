/* cl_loader_layers. */
#ifndef CLUTCH_LOADER_LAYERS_H
#define CLUTCH_LOADER_LAYERS_H

#include "api/api.h"
#include "discover/discovery.h"

enum { MOST_LAYERS = 64 };

struct layers {
    const struct layer *top; /* the outermost, or NULL */
};

/* Finds the layers, stacks those that are sound, and adds their records to the discovery's. */
void layers_load(struct layers *layers, struct discovery *discovery);
/* The table of the outermost layer, or the one below all layers. Every slot is filled. */
const api_function *layers_top(const struct layers *layers);
/* Tells the layers of the exit, outermost first. No new call may be entering them. */
void layers_deinitialise(const struct layers *layers);

#endif

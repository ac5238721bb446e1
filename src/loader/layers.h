/* cl_loader_layers. */
#ifndef CLUTCH_LOADER_LAYERS_H
#define CLUTCH_LOADER_LAYERS_H

#include "api/api.h"
#include "record/finding.h"

enum { MOST_LAYERS = 64 };

/* Stacks the candidate on the layers so far, if it is sound, and decides its finding. */
void layers_add(struct finding *finding);
/* The table of the outermost layer, or the one below all layers. Every slot is filled. */
const api_function *layers_top(void);
bool layers_exist(void);
/* Tells the layers of the exit, outermost first. No new call may be entering them. */
void layers_deinitialise(void);
void layers_reset(void);

#endif

/* The loader's life: the first call, additions, forks and the exit. */
#ifndef CLUTCH_LOADER_STARTUP_H
#define CLUTCH_LOADER_STARTUP_H

#include "discover/discovery.h"

/* For a program that has the loader linked in, as the `clutch` command has: starts it as the first OpenCL
 * call would, but by this plan. Gives what was found. */
const struct discovery *startup_with_plan(const struct discovery_plan *plan);

#endif

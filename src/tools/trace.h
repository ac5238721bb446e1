/* The `calls`, `errors` and `summary` words of OCL_ICD_DEBUG: a table over another table. */
#ifndef CLUTCH_TOOLS_TRACE_H
#define CLUTCH_TOOLS_TRACE_H

#include "api/api.h"

/* Gives the function that a slot's calls should enter: the tracer's, leading to `below`, or `below`
 * itself if nothing is traced. It may be called again, with another function. */
api_function trace_install(unsigned slot, api_function below);
/* At exit. */
void trace_finish(void);

#endif

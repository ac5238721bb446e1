/* The loader's life: the first call, additions, forks and the exit. */
#ifndef CLUTCH_LOADER_STARTUP_H
#define CLUTCH_LOADER_STARTUP_H

#include "api/api.h"

#include <clutch/clutch.h>

/* Runs discovery or waits for it, as far as that is safe, and gives the function to go on with. */
api_function startup_resolve(unsigned slot, uint64_t first_argument, const void *caller);

cl_int CL_API_CALL startup_add_driver(const char *path, const clutch_record **record);

#endif

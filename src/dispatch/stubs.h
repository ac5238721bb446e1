/* The code that needs each function's own signature. dispatch/portable has it as a set of C functions
 * for each row of the API table. dispatch/x86_64 gets by with two routines that leave arguments
 * where they are. dispatch/aarch64 replaces portable/gates.c alone.
 *
 * They also define the exports, and what dispatch.h says of `dispatch_entries` and `dispatch_inner`. */
#ifndef CLUTCH_DISPATCH_STUBS_H
#define CLUTCH_DISPATCH_STUBS_H

#include "dispatch/dispatch.h"

/* What a look-up by name hands out for an extension function. Like an export it passes through the
 * tracer and the layers, but a program's own function of the same name cannot take it over. */
api_function stub_by_name(unsigned slot);
/* Where that leads. Only the extensions' need to be defined. */
#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...) \
    HIDDEN type CL_API_CALL by_name_##name(API_PARAMETERS(__VA_ARGS__));
#include "api/functions.h"

#endif

#ifndef CLUTCH_TOOLS_OBSERVE_TRACE_H
#define CLUTCH_TOOLS_OBSERVE_TRACE_H

#include "tools/call.h"

/* The call's duration, with the loader's start if this is the call that had to wait for it. `is_charged` is
 * the asking tool's own flag. */
uint64_t trace_duration_ns(const struct call *call, atomic_bool *is_charged);

#endif

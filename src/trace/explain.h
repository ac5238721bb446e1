/* A failed call, and what the driver can add about it. */
#ifndef CLUTCH_TRACE_EXPLAIN_H
#define CLUTCH_TRACE_EXPLAIN_H

#include "trace/call.h"

void explain_failure(const struct call *call);

#endif

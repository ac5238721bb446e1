/* A failed call, and what the driver can add about it. */
#ifndef CLUTCH_TOOLS_EXPLAIN_H
#define CLUTCH_TOOLS_EXPLAIN_H

#include "tools/call.h"

void explain_failure(const struct call *call);

#endif

/* The log's lines about a call. */
#ifndef CLUTCH_TOOLS_REPORT_CALL_LINES_H
#define CLUTCH_TOOLS_REPORT_CALL_LINES_H

#include "tools/call.h"

/* The `enter` line, with the call's objects. */
void trace_log_entry(const struct call *call);
/* The `call` line, with all its arguments and its outcome. */
void trace_log_result(const struct call *call, uint64_t duration_ns);
/* The `error` line of a failed call. A harmless one is marked as such. */
void trace_log_error(struct call *call, bool is_harmless);

#endif

/* The totals that `summary` prints at exit. */
#ifndef CLUTCH_TRACE_SUMMARY_H
#define CLUTCH_TRACE_SUMMARY_H

#include "trace/call.h"

void summary_count(const struct call *call);
void summary_log(void);
/* A forked child counts its own calls alone. */
void summary_continue_in_child(void);

#endif

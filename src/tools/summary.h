/* The totals that `summary` prints at exit. */
#ifndef CLUTCH_TOOLS_SUMMARY_H
#define CLUTCH_TOOLS_SUMMARY_H

#include "tools/call.h"

void summary_count(const struct call *call);
void summary_log(void);
/* A forked child counts its own calls alone. */
void summary_continue_in_child(void);

#endif

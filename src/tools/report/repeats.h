/* Keeps a loop of failing calls from flooding the log. */
#ifndef CLUTCH_TOOLS_REPORT_REPEATS_H
#define CLUTCH_TOOLS_REPORT_REPEATS_H

#include "tools/report/cause.h"

void repeats_start(void);
/* Whether a cause should be shown. If not, it is counted. `call` may be NULL. */
bool repeats_admit(const struct cause *cause, const struct call *call, bool is_harmless);
/* Logs the counts that have grown since they were last logged. */
void repeats_finish(void);

#endif

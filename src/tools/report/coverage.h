/* How much the tools checked, and what they had to leave unchecked. Each `coverage` event has what was
 * counted since the last one of its kind, so a reader adds them up. */
#ifndef CLUTCH_TOOLS_REPORT_COVERAGE_H
#define CLUTCH_TOOLS_REPORT_COVERAGE_H

#include <stdint.h>

/* `what` is a plural noun, such as "launches", and must last. `why_not` is NULL for those that were checked.
 * Otherwise it is the reason, as a clause such as "they are images", and is copied. Any bytes are safe. */
void coverage_add(const char *what, const char *why_not, uint64_t count);

void coverage_start(void);
/* Writes what has not been written yet. It neither allocates nor waits for long. */
void coverage_write(void);

#endif

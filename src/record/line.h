/* What log.c and line.c need of each other. */
#ifndef CLUTCH_RECORD_LINE_H
#define CLUTCH_RECORD_LINE_H

#include "record/log.h"

/* At the log's start, and in a forked child. */
void line_meet_process(uint64_t id);
/* log_write, for a caller that has just read the clock. */
void log_write_at(const char *bytes, size_t length, uint64_t now_ns);

#endif

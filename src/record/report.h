/* Discovery's finished records. The log, the command and the public header all present these. */
#ifndef CLUTCH_RECORD_REPORT_H
#define CLUTCH_RECORD_REPORT_H

#include "base/list.h"
#include "record/entries.h"

/* Adds a decided entry's record to `records`, and logs it. It must not change afterwards. */
void report_publish(struct list *records, const struct entry *entry);

/* Logs that there is no platform, with each reason that the log does not hold yet. */
void report_no_platform(const struct list *records);

#endif

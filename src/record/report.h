/* Discovery's finished records. The log, the command and the public header all present these. */
#ifndef CLUTCH_RECORD_REPORT_H
#define CLUTCH_RECORD_REPORT_H

#include "record/finding.h"

/* Makes a decided finding public, and logs it. It must not change afterwards. */
void report_publish(const struct finding *finding);
/* Publishes a whole list. */
void report_publish_all(const struct findings *findings);
const clutch_record *CL_API_CALL report_record(cl_uint index);
void report_reset(void);

/* Logs that there is no platform, with each reason that the log does not hold yet. */
void report_no_platform(void);

#endif

/* Where each event goes while `clutch check` runs the job: to the command's folder, to the job's own log, or
 * to both. The job's log gets only what its own OCL_ICD_DEBUG asked for. */
#ifndef CLUTCH_TOOLS_REPORT_ROUTES_H
#define CLUTCH_TOOLS_REPORT_ROUTES_H

#include <stdbool.h>

void routes_start(void);
/* Whether the job's own log wants any of these topics. */
bool routes_show(unsigned topics);
/* Whether a program reads the events as they come. */
bool routes_have_reader(void);

#endif

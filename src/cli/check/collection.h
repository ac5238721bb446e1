/* Collects the logs of a job's processes, and finds out whether any finding was lost on the way.
 *
 * Each process writes to the job's folder (tools/report/folder.h). One that cannot do so says that through a
 * named pipe, the alarm. A file of our own in the folder shows whether the job has emptied it. */
#ifndef CLUTCH_CLI_CHECK_COLLECTION_H
#define CLUTCH_CLI_CHECK_COLLECTION_H

#include "cli/check/report.h"

/* Asks the prepared job's processes to report. Gives EXIT_FINE, or says why not. */
int collection_start(const struct report *report);
/* Adds their sightings, coverage and losses to the report, once the job has ended. */
void collection_finish(struct report *report);

/* Reads a policy from the first line of our own file. The pytest plugin passes that on. */
void policy_read(struct policy *policy, const char *line, size_t length);

#endif

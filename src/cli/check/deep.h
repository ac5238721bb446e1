/* `clutch check --deep` runs the job on Oclgrind, a simulator that sees every access of a kernel. */
#ifndef CLUTCH_CLI_CHECK_DEEP_H
#define CLUTCH_CLI_CHECK_DEEP_H

#include "cli/check/report.h"

/* Makes Oclgrind the prepared job's only driver. Gives EXIT_FINE, or says why not. */
int deep_start(const struct job *job);
/* Adds what Oclgrind said to the report, once the job has ended. */
void deep_finish(struct report *report);

#endif

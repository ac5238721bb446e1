/* `clutch check --deep` runs the job on Oclgrind, a simulator that sees every access of a kernel. Inside each
 * process, tools/observe/simulator turns what it says into causes. */
#ifndef CLUTCH_CLI_CHECK_DEEP_H
#define CLUTCH_CLI_CHECK_DEEP_H

#include "cli/check/report.h"

/* Makes Oclgrind the prepared job's only driver. Gives EXIT_FINE, or says why not. */
int deep_start(const struct job *job);
/* If the sighting is only a limit of the simulator's, counts it as not checked, and gives true. */
bool deep_cover_refusal(struct report *report, const struct sighting *sighting);

#endif

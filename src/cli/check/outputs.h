/* The files that `clutch check` writes beside its report, and the flags that name files. */
#ifndef CLUTCH_CLI_CHECK_OUTPUTS_H
#define CLUTCH_CLI_CHECK_OUTPUTS_H

#include "cli/check/report.h"

extern const struct flag output_flag, suppressions_flag, write_suppressions_flag;

/* Whatever can be refused is refused before a long job has run. Both give EXIT_FINE, or say why not. */
int outputs_prepare(void);
int outputs_write(const struct report *report);

#endif

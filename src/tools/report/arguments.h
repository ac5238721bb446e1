/* Writes what a finished call's arguments point to. */
#ifndef CLUTCH_TOOLS_REPORT_ARGUMENTS_H
#define CLUTCH_TOOLS_REPORT_ARGUMENTS_H

#include "tools/report/values.h"

/* For a parameter from ARG_FIRST_INPUT on that is not NULL. */
void write_pointee(struct writer *writer, const char *key, unsigned position);

#endif

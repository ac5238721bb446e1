/* What the doctor and `clutch list` print. */
#ifndef CLUTCH_CLI_DOCTOR_REPORT_H
#define CLUTCH_CLI_DOCTOR_REPORT_H

#include "cli/doctor/checkup.h"

void present_text(const struct checkup *checkup, const char *conclusion);
void present_table(const struct survey *survey);
/* This one asks the devices for their properties first. */
void present_json(const struct checkup *checkup, bool is_ok);

#endif

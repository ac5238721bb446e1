/* The options and the log of a build that failed, whether the call says so or only its callback. */
#ifndef CLUTCH_TOOLS_REPORT_BUILDS_H
#define CLUTCH_TOOLS_REPORT_BUILDS_H

#include "tools/report/cause.h"

/* The `around` hook for a call that builds. */
void builds_watch(struct call *call);
/* Whether that call's build failed, as far as is known by now. */
bool builds_failed(const struct call *call);
/* States the failure, with the first error of the log. */
void builds_say_failure(const struct call *call, struct cause *cause);
/* Ends the watch. With `is_shown`, logs the options and the devices' logs. */
void builds_finish(struct call *call, bool is_shown);

/* Adds the first line of a build log that speaks of an error, or else its very first, after a colon. */
void builds_say_first_error(struct cause *cause, const char *log);
/* A device's build log, to be freed; or NULL, with the reason in `status`. */
char *builds_read_log(cl_program program, cl_device_id device, cl_int *status);

#endif

/* The part of running a job that depends on the system. */
#ifndef CLUTCH_CLI_JOB_SUPERVISE_H
#define CLUTCH_CLI_JOB_SUPERVISE_H

#include "cli/job/job.h"

/* Gives NULL, or the reason why there is no folder. */
const char *make_private_folder(const char **folder);
/* Runs the command to its end, and notes in the job how it ended. Gives an errno value if it cannot start. */
int supervise(struct job *job);
bool process_is_running(uint64_t process);

#endif

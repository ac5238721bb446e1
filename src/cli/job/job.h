/* A job is a command and every process that it starts, run on this loader. Each process leaves its results in
 * files of its own, in a private folder.
 *
 * Fill in the first members, then call job_prepare, job_run, job_each_event and job_remove. */
#ifndef CLUTCH_CLI_JOB_JOB_H
#define CLUTCH_CLI_JOB_JOB_H

#include "cli/job/choice.h"
#include "cli/json.h"

/* A subcommand that runs a job lists these among its flags. job_prepare and job_run act on them. */
extern const struct flag job_timeout_flag;
#define JOB_FLAGS CHOICE_FLAGS, &job_timeout_flag

#define LOG_SUFFIX ".log"

enum job_end { JOB_EXITED, JOB_SIGNALLED, JOB_TIMED_OUT };

struct job {
    char *const *command;
    const char *words; /* for OCL_ICD_DEBUG, whose log then goes to the folder; NULL leaves it to the user */
    unsigned limit_s;  /* 0 for no time-out */
    bool stdout_is_taken; /* by a report, so that the job's own output goes to stderr */

    const char *folder;
    enum job_end end;
    unsigned detail;       /* the command's exit status, or the signal that ended it */
    unsigned interruption; /* the last signal that asked this command to stop meanwhile, or 0 */
    bool left_processes;   /* whether some still ran a moment after the command had ended */
    uint64_t duration_ns;
};

/* Both give EXIT_FINE, or else say why not and give the status to exit with. Variables that are set
 * between the two reach the job. A job that ran and failed is EXIT_FINE. */
int job_prepare(struct job *job);
int job_run(struct job *job);
/* Says why, from an errno value, and gives the status that a shell would. */
int job_cannot_start(const char *command, int error);

/* What a shell would give: the exit status, 128 and the signal, or 124 after a time-out. */
int job_exit_status(const struct job *job);
/* Completes "the command ...", as in "was ended by SIGSEGV". */
const char *job_ending(const struct job *job);
/* "exited", "signalled" or "timed-out", for JSON. */
const char *job_end_name(const struct job *job);

/* The paths of the files in and below the folder whose names end in `suffix`, sorted. */
struct list job_files(const struct job *job, const char *suffix);
/* Each whole line of a file, without its newline. False if the file cannot be read or its last line is cut
 * off. */
bool job_each_line(const char *path, void (*visit)(const char *line, size_t length, void *context),
                   void *context);
bool each_line_of(FILE *file, void (*visit)(const char *line, size_t length, void *context), void *context);
/* Each logged event, a process at a time. An event lives until `visit` returns. Lines that are not JSON
 * objects are skipped. */
void job_each_event(const struct job *job, void (*visit)(const struct json *event, void *context),
                    void *context);

/* Removes the folder and its files. */
void job_remove(const struct job *job);

#endif

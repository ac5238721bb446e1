/* What `clutch check` found in a job: the causes of all its processes, with like ones grouped. */
#ifndef CLUTCH_CLI_CHECK_REPORT_H
#define CLUTCH_CLI_CHECK_REPORT_H

#include "cli/check/frames.h"
#include "cli/job/job.h"

/* Another place that a finding speaks of, such as where an object was released. */
struct related_place {
    const char *what;
    struct list frames;
};

struct group {
    const char *rule, *function, *message; /* of the first that was logged */
    const char *detail;                    /* further lines, from Oclgrind */
    struct list frames, related, tests;
    uint64_t key, count, processes, last_process;
};

struct report {
    const struct job *job;
    const char *ignored_rules; /* globs, separated by commas */
    struct list groups;
    struct list waits;           /* groups too: long waits, which are no mistakes but explain a time-out */
    struct list driver_messages; /* groups too: what drivers told a context's callback */
    uint64_t ignored_count, processes;

    /* Of the process whose log is being read. */
    uint64_t last_process;
    struct list sites;
};

/* Reads the job's logs. */
void report_gather(struct report *report);
/* Counts a finding that has no frames. Findings with the same `likeness` are one group. */
void report_add(struct report *report, const char *rule, const char *message, const char *detail,
                const char *likeness);

void report_print_text(const struct report *report, FILE *out);
void report_print_json(const struct report *report, FILE *out);

#endif

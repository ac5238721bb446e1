/* What `clutch check` found in a job.
 *
 * The processes' logs are read into sightings, one for each logged cause (events.c). Those that the user has
 * set aside are counted and dropped, and like ones become a group, which is what a report calls a finding or
 * a warning (groups.c). Each format of the report then has a file of its own. */
#ifndef CLUTCH_CLI_CHECK_REPORT_H
#define CLUTCH_CLI_CHECK_REPORT_H

#include "cli/check/sighting.h"
#include "cli/check/suppressions.h"
#include "cli/job/job.h"

struct group {
    const struct sighting *first;
    struct list tests;
    uint64_t count, processes, last_process;
};

struct reason {
    const char *why;
    uint64_t count;
};

/* How many things of one kind, such as launches, were checked. */
struct coverage {
    const char *what;
    uint64_t checked, unchecked;
    struct list reasons;
};

/* What the user's options make of a sighting. */
struct policy {
    const char *ignored_rules; /* globs, separated by commas */
    struct list suppressions;
    bool is_strict, is_deep;
};

struct report {
    const struct job *job; /* NULL in the report on one test */
    struct policy policy;
    struct list sightings;

    /* Lists of groups. Long waits are no mistakes, but explain a time-out. */
    struct list findings, warnings, waits, driver_messages;
    uint64_t processes, running_processes, ignored_count, suppressed_count, expected_count;
    struct list coverage;
    struct list losses; /* sentences that say why findings may be missing; any of them fails the job */
    struct list notes;  /* sentences about the user's options */
};

/* `why_not` is "" for those that were checked. */
void report_cover(struct report *report, const char *what, const char *why_not, uint64_t count);
void report_loss(struct report *report, const char *sentence);
/* Makes the groups, once all sightings are there. */
void report_group(struct report *report);
/* Why --strict fails the job apart from its warnings, as a sentence, or NULL. */
const char *report_strict_objection(const struct report *report);
/* Whether the report fails the job, whatever the command's own status. */
bool report_fails(const struct report *report);

#endif

/* The parts of `clutch profile`. */
#ifndef CLUTCH_CLI_PROFILE_PROFILE_H
#define CLUTCH_CLI_PROFILE_PROFILE_H

#include "cli/job/job.h"
#include "tools/device/profile/report.h"

/* The JSON report says what it is. Its format changes only if a field goes or changes its meaning. */
#define PROFILE_REPORT "profile"
enum { PROFILE_FORMAT = 1 };

/* Something that the figures show. The name is stable. */
struct hint {
    const char *name, *message;
};

enum verdict { SAME, NOISE, FASTER, SLOWER, NEW, GONE, UNTIMED };
extern const char *const verdict_names[];

/* One kernel in the baseline and in this run. */
struct change {
    const char *device, *kernel;
    struct timing {
        uint64_t count, mean_ns, best_ns, deviation_ns;
    } before, now;
    enum verdict verdict;
};

struct baseline {
    const char *path;
    unsigned threshold_percent;
    const struct json *report;
    struct list changes;
    bool is_of_other_device;
    const char *failure; /* why the comparison fails, or NULL */
};

struct profile {
    struct job job;
    struct ledger *ledger; /* the sum over the job's processes */
    struct list hints;
    struct baseline baseline; /* its path is NULL if there is none */
};

/* Adds up the ledgers that the job's processes left. */
void gather_ledgers(struct profile *profile);
/* Joins their timelines into one JSON array. */
void gather_timelines(const struct job *job, FILE *out);

void find_hints(struct profile *profile);
void add_hint(struct profile *profile, const char *name, const char *message);

/* Gives NULL, or the reason why the file is of no use. */
const char *baseline_read(struct baseline *baseline);
void baseline_compare(struct baseline *baseline, const struct ledger *ledger);
/* The change of the mean time, or 0 if either is missing. */
double change_in_percent(const struct change *change);

void print_profile_text(const struct profile *profile, FILE *out);
void print_profile_json(const struct profile *profile, FILE *out);

#endif

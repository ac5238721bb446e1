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

enum verdict { SAME, NOISE, FASTER, SLOWER, NEW, GONE, UNTIMED, RESIZED };
extern const char *const verdict_names[];

/* The times of one kernel in the baseline and in this run, at the global sizes that both have. */
struct change {
    const char *device, *kernel;
    const char *program; /* "" unless the name alone is ambiguous */
    struct timing {
        double launches, mean_ns, best_ns, variance_of_mean;
    } before, now;
    uint64_t launches_left_out; /* of this run, for their sizes */
    enum verdict verdict;
};

/* A figure that repeats exactly. */
struct count_change {
    const char *figure;
    const char *of; /* a kernel or a function; "" for the whole job */
    uint64_t before, now;
    const char *verdict;
};

struct baseline {
    const char *path;
    unsigned threshold_percent, count_threshold_percent;
    bool judges_times, judges_counts;
    const struct json *report;
    struct list changes, counts;
    bool is_of_other_device;
    struct list failures; /* why the comparison fails */
};

struct profile {
    struct job job;
    struct ledger *ledger; /* the sum over the job's processes */
    bool lacks_figures;    /* some were lost on their way here */
    struct list hints;
    struct baseline baseline; /* its path is NULL if there is none */
};

/* Adds up the ledgers that the job's processes left. */
void gather_ledgers(struct profile *profile);
/* Joins the timelines in `staging` into one JSON array, and gives the number of bytes that they had. */
uint64_t gather_timelines(const struct job *staging, FILE *out);

/* A kernel's name as its author wrote it, if it is a C++ compiler's mangled form. */
const char *demangled(const char *name);

void find_hints(struct profile *profile);
void add_hint(struct profile *profile, const char *name, const char *message);

/* Gives NULL, or the reason why the file is of no use. */
const char *baseline_read(struct baseline *baseline);
/* Both sides of a comparison are JSON reports. */
void baseline_compare(struct profile *profile);
void compare_times(struct baseline *baseline, const struct json *report);
void compare_counts(struct baseline *baseline, const struct json *report);
/* The change of the mean time, or 0 if either is missing. */
double change_in_percent(const struct change *change);

/* A baseline may hold any number. */
static inline uint64_t rounded(double number)
{
    return !(number > 0) ? 0 : number < 1e18 ? (uint64_t)(2 * number + 1) / 2 : INT64_MAX;
}

void print_profile_text(const struct profile *profile, FILE *out);
/* The caller frees `out`. It has the comparison only if that has been made. */
void write_profile_json(const struct profile *profile, struct text *out);

#endif

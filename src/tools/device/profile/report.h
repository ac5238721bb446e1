/* A ledger as a series of events. Their messages are the lines of the table, and their fields are its JSON,
 * both in the log and in `clutch profile`. */
#ifndef CLUTCH_TOOLS_DEVICE_PROFILE_REPORT_H
#define CLUTCH_TOOLS_DEVICE_PROFILE_REPORT_H

#include "record/log.h"
#include "tools/device/profile/ledger.h"

#define DEVICE_EVENT "device-use"
#define ROW_EVENT "device-time"
#define BUILD_EVENT "build-time"
#define UNSEEN_EVENT "profile-unseen"
#define TOTALS_EVENT "profile"

struct report_event {
    const char *name, *message;
    const struct entry *entry; /* NULL for a heading */
    /* An event without fields is only a line of the table. */
    const struct log_field *fields;
    size_t field_count;
};

struct report_reader {
    void (*take)(const struct report_event *event, void *context);
    void *context;
    /* Gives the name to show for a kernel's own. It may be NULL. */
    const char *(*demangle)(const char *name);
};

/* For each device a DEVICE_EVENT and its ROW_EVENTs, then the BUILD_EVENTs, each with the longest time first;
 * then the UNSEEN_EVENTs and one TOTALS_EVENT. */
void report_ledger(const struct ledger *ledger, const struct report_reader *reader);

/* False if commands may be missing or have no time, so that a gap need not have been idle. */
bool report_knows_idle(const struct ledger *ledger, const struct entry *device);

/* The kernel by which a user knows a program, or "". */
const char *report_first_kernel(const struct ledger *ledger, const struct build_figures *build);

/* A short text. A call's result can be handed to printf. */
struct figure {
    char text[64];
};
/* These have three digits and a unit, as in "1.25 ms". */
struct figure figure_of_time(uint64_t time_ns);
struct figure figure_of_bytes(uint64_t bytes);
struct figure figure_of_share(uint64_t part, uint64_t whole);
/* As in "2048x1024", or "" if the first is 0. */
struct figure figure_of_sizes(const uint64_t sizes[3], uint64_t dimensions);
/* As the program's saved files are named, or "" if it is unknown. */
struct figure figure_of_program(struct build_id program);

#endif

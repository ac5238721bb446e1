/* A ledger as a series of events. Their messages are the lines of the table, and their fields are its JSON,
 * both in the log and in `clutch profile`. */
#ifndef CLUTCH_TOOLS_DEVICE_PROFILE_REPORT_H
#define CLUTCH_TOOLS_DEVICE_PROFILE_REPORT_H

#include "record/log.h"
#include "tools/device/profile/ledger.h"

#define DEVICE_EVENT "device-use"
#define ROW_EVENT "device-time"
#define TOTALS_EVENT "profile"

struct report_reader {
    /* An event without fields is only a line of the table, such as a heading. */
    void (*take)(const char *event, const struct log_field *fields, size_t count, const char *message,
                 void *context);
    void *context;
};

/* For each device a DEVICE_EVENT and its ROW_EVENTs, the longest time first; then one TOTALS_EVENT. */
void report_ledger(const struct ledger *ledger, const struct report_reader *reader);

/* A figure with three digits and a unit, as in "1.25 ms". A call's result can be handed to printf. */
struct figure {
    char text[32];
};
struct figure figure_of_time(uint64_t time_ns);
struct figure figure_of_bytes(uint64_t bytes);
struct figure figure_of_share(uint64_t part, uint64_t whole);

#endif

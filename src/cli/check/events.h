/* Turns the events of one process's log into sightings and coverage. */
#ifndef CLUTCH_CLI_CHECK_EVENTS_H
#define CLUTCH_CLI_CHECK_EVENTS_H

#include "cli/check/report.h"
#include "cli/check/table.h"

struct log_reader {
    struct report *report;
    uint64_t process, lines, damaged_lines;
    size_t first_sighting, first_of_test; /* positions in the report's sightings */
    struct table sites;
};

struct log_reader *log_reader_new(struct report *report);
/* For job_each_line, with a log_reader as its context. */
void log_reader_take(const char *line, size_t length, void *reader);

#endif

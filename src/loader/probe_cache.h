/* The file in which a probe's verdicts are remembered: numbers, separated by commas.
 *
 *   format (1), key, time, then end, step and detail of each failure, then a hash of all that */
#ifndef CLUTCH_LOADER_PROBE_CACHE_H
#define CLUTCH_LOADER_PROBE_CACHE_H

#include "os/os.h"

enum { PROBE_MOST_FAILURES = 64 };

struct probe_memory {
    uint64_t key, time;
    unsigned count;
    struct os_trial failures[PROBE_MOST_FAILURES];
};

void probe_cache_format(const struct probe_memory *memory, struct text *out);
/* `content` ends in NUL, after `length` bytes. */
bool probe_cache_parse(const char *content, size_t length, struct probe_memory *memory);

#endif

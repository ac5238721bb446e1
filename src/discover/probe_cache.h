/* The file in which a probe's pass is remembered. Its first line has four numbers, separated by commas: the
 * format (2), the key, the stamp, and a hash of the other lines. Each other line is a library's path. */
#ifndef CLUTCH_DISCOVER_PROBE_CACHE_H
#define CLUTCH_DISCOVER_PROBE_CACHE_H

#include "base/text.h"

enum { PROBE_LARGEST_CACHE = 256 * 1024 };

struct probe_pass {
    uint64_t key;          /* a hash of the circumstances */
    uint64_t stamp;        /* a hash of the libraries' sizes, times and identities */
    const char *libraries; /* all that were loaded, each followed by a newline */
};

void probe_cache_format(const struct probe_pass *pass, struct text *out);
/* `content` ends in NUL, after `length` bytes. The pass points into it. */
bool probe_cache_parse(const char *content, size_t length, struct probe_pass *pass);

#endif

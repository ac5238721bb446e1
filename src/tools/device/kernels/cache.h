/* Texts that are kept between runs, in clutch/kernels of the user's cache folder. Any may be gone at any
 * time. */
#ifndef CLUTCH_TOOLS_DEVICE_KERNELS_CACHE_H
#define CLUTCH_TOOLS_DEVICE_KERNELS_CACHE_H

#include "base/text.h"

/* A hash of all that an entry depends on. */
struct cache_key {
    uint64_t halves[2];
};

/* `kind` keeps different sorts of entries apart. */
struct cache_key cache_key(const char *kind);
void cache_key_add(struct cache_key *key, const void *bytes, size_t length);

/* Adds the entry to `content`, which must be empty. */
bool cache_read(struct cache_key key, struct text *content);
void cache_write(struct cache_key key, const char *content);

#endif

#include "base/index.h"

#include "base/keep.h"

#include <stdatomic.h>

enum { BUCKET_BITS = 8 };

struct entry {
    const struct entry *next;
    enum index_space space;
    uint64_t key; /* the address, or the hash of the name */
    const char *name;
    const void *value;
};

static const struct entry *_Atomic buckets[1 << BUCKET_BITS];

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001B3U;
    return hash;
}

static size_t bucket_of(uint64_t key)
{
    return (size_t)(key * 0x9E3779B97F4A7C15U >> (64 - BUCKET_BITS));
}

static bool add(enum index_space space, uint64_t key, const char *name, const void *value)
{
    struct entry *entry = keep_bytes(sizeof *entry);
    if (!entry)
        return false;
    *entry = (struct entry){buckets[bucket_of(key)], space, key, name, value};
    atomic_store_explicit(&buckets[bucket_of(key)], entry, memory_order_release);
    return true;
}

static void *find(enum index_space space, uint64_t key, const char *name)
{
    for (const struct entry *entry = buckets[bucket_of(key)]; entry; entry = entry->next)
        if (entry->key == key && entry->space == space && (!name || strcmp(name, entry->name) == 0))
            return (void *)entry->value;
    return NULL;
}

bool index_add_name(enum index_space space, const char *name, const void *value)
{
    return add(space, hash_bytes(HASH_SEED, name, strlen(name)), name, value);
}

bool index_add_address(enum index_space space, const void *address, const void *value)
{
    return add(space, (uintptr_t)address, NULL, value);
}

void *index_find_name(enum index_space space, const char *name)
{
    return find(space, hash_bytes(HASH_SEED, name, strlen(name)), name);
}

void *index_find_address(enum index_space space, const void *address)
{
    return find(space, (uintptr_t)address, NULL);
}

void index_reset(void)
{
    for (size_t i = 0; i < COUNT_OF(buckets); i++)
        buckets[i] = NULL;
}

#include "base/index.h"

#include "base/keep.h"

#include <stdatomic.h>

enum { BUCKET_BITS = 8 };

struct entry {
    const struct entry *next;
    uint32_t hash, space;
    const void *key, *value;
};

typedef const struct entry *_Atomic bucket;
static bucket *_Atomic buckets;

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001B3U;
    return hash;
}

static uint32_t fold(uint64_t number)
{
    return (uint32_t)(number * 0x9E3779B97F4A7C15U >> 32);
}

static uint32_t hash_name(const char *name)
{
    return fold(hash_bytes(HASH_SEED, name, strlen(name)));
}

static bool add(enum index_space space, uint32_t hash, const void *key, const void *value)
{
    if (!buckets)
        buckets = keep_bytes(sizeof(bucket) << BUCKET_BITS);
    struct entry *entry = buckets ? keep_bytes(sizeof *entry) : NULL;
    if (!entry)
        return false;
    bucket *first = &buckets[hash >> (32 - BUCKET_BITS)];
    *entry = (struct entry){*first, hash, space, key, value};
    atomic_store_explicit(first, entry, memory_order_release);
    return true;
}

/* Inline, since the checked path looks up an address on every call. */
__attribute__((always_inline)) static inline void *find(enum index_space space, uint32_t hash,
                                                        const void *key, bool is_name)
{
    bucket *table = buckets;
    for (const struct entry *entry = table ? table[hash >> (32 - BUCKET_BITS)] : NULL; entry;
         entry = entry->next)
        if (entry->hash == hash && entry->space == space &&
            (is_name ? strcmp(key, entry->key) == 0 : key == entry->key))
            return (void *)entry->value;
    return NULL;
}

bool index_add_name(enum index_space space, const char *name, const void *value)
{
    return add(space, hash_name(name), name, value);
}

bool index_add_address(enum index_space space, const void *address, const void *value)
{
    return add(space, fold((uintptr_t)address), address, value);
}

void *index_find_name(enum index_space space, const char *name)
{
    return find(space, hash_name(name), name, true);
}

void *index_find_address(enum index_space space, const void *address)
{
    return find(space, fold((uintptr_t)address), address, false);
}

void index_reset(void)
{
    buckets = NULL;
}

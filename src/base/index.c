#include "base/index.h"

#include "base/keep.h"

struct index_entry {
    const struct index_entry *next;
    const void *key, *value;
};

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001B3U;
    return hash;
}

uint64_t hash_string(uint64_t hash, const char *string)
{
    return hash_bytes(hash, string ? string : "", string ? strlen(string) + 1 : 1);
}

static size_t bucket_of(uint64_t number)
{
    return (size_t)(number * 0x9E3779B97F4A7C15U >> (64 - INDEX_BUCKET_BITS));
}

static bool add(struct index *index, size_t bucket, const void *key, const void *value)
{
    struct index_entry *entry = keep_bytes(sizeof *entry);
    if (!entry)
        return false;
    *entry = (struct index_entry){index->buckets[bucket], key, value};
    index->buckets[bucket] = entry;
    return true;
}

bool index_add_name(struct index *index, const char *name, const void *value)
{
    return add(index, bucket_of(hash_string(HASH_SEED, name)), name, value);
}

bool index_add_address(struct index *index, const void *address, const void *value)
{
    return add(index, bucket_of((uintptr_t)address), address, value);
}

void *index_find_name(const struct index *index, const char *name)
{
    const struct index_entry *entry = index->buckets[bucket_of(hash_string(HASH_SEED, name))];
    while (entry && strcmp(entry->key, name) != 0)
        entry = entry->next;
    return entry ? (void *)entry->value : NULL;
}

void *index_find_address(const struct index *index, const void *address)
{
    const struct index_entry *entry = index->buckets[bucket_of((uintptr_t)address)];
    while (entry && entry->key != address)
        entry = entry->next;
    return entry ? (void *)entry->value : NULL;
}

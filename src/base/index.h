/* A hash table in kept memory. Entries are only added, by the thread that is running discovery; any thread
 * may search at any time, without a lock. A later entry hides an earlier one with the same key. */
#ifndef CLUTCH_BASE_INDEX_H
#define CLUTCH_BASE_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { INDEX_BUCKET_BITS = 7 };

/* Its keys are either all names or all addresses. Zeroed, it is empty. */
struct index {
    const struct index_entry *_Atomic buckets[1 << INDEX_BUCKET_BITS];
};

#define HASH_SEED 0xCBF29CE484222325U

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length);
/* Takes in the string's end too. NULL counts as "". */
uint64_t hash_string(uint64_t hash, const char *string);

/* Names are not copied. Adding fails only for lack of memory. */
bool index_add_name(struct index *index, const char *name, const void *value);
bool index_add_address(struct index *index, const void *address, const void *value);
void *index_find_name(const struct index *index, const char *name);
void *index_find_address(const struct index *index, const void *address);

#endif

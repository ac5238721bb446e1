/* One hash table for all of discovery's look-ups. Entries are only added, by the thread that is
 * running discovery; any thread may search at any time, without a lock. */
#ifndef CLUTCH_BASE_INDEX_H
#define CLUTCH_BASE_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum index_space {
    INDEX_NAME,     /* driver name -> the record that hides later files */
    INDEX_DISABLED, /* driver name -> the record of the file that `clutch disable` wrote */
    INDEX_SONAME,   /* SONAME -> the record of the driver that has it */
    INDEX_LIBRARY,  /* start of its first segment -> the record of the library */
    INDEX_PLATFORM, /* handle -> struct platform */
    INDEX_TABLE,    /* dispatch table -> struct table */
};

#define HASH_SEED 0xCBF29CE484222325U

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length);

/* Names are not copied. Adding fails only for lack of memory. */
bool index_add_name(enum index_space space, const char *name, const void *value);
bool index_add_address(enum index_space space, const void *address, const void *value);
void *index_find_name(enum index_space space, const char *name);
void *index_find_address(enum index_space space, const void *address);

/* Only for a process with one thread. */
void index_reset(void);

#endif

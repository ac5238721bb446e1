/* A hash table for up to millions of names. One index has too few buckets for that, so this spreads them over
 * many, each made when it is first needed. Zeroed, it is empty. Names are not copied. */
#ifndef CLUTCH_CLI_CHECK_TABLE_H
#define CLUTCH_CLI_CHECK_TABLE_H

#include "base/index.h"
#include "cli/common.h"

struct table {
    struct index *parts[509];
};

static inline struct index *table_part(struct table *table, const char *name)
{
    struct index **part = &table->parts[hash_string(HASH_SEED, name) % COUNT_OF(table->parts)];
    if (!*part)
        *part = allocate(sizeof **part);
    return *part;
}

static inline void *table_find(struct table *table, const char *name)
{
    return index_find_name(table_part(table, name), name);
}

static inline void table_add(struct table *table, const char *name, const void *value)
{
    index_add_name(table_part(table, name), name, value);
}

#endif

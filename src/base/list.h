/* A kept list of pointers. Discovery's thread appends; any thread reads, without a lock. */
#ifndef CLUTCH_BASE_LIST_H
#define CLUTCH_BASE_LIST_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct list {
    void **_Atomic items;
    atomic_size_t count;
    size_t capacity;
};

bool list_append(struct list *list, const void *item);
/* `compare` is given pointers to items. Readers see the old order or the new. */
void list_sort(struct list *list, int (*compare)(const void *, const void *));
/* Sorts a list of strings by their bytes. */
void list_sort_strings(struct list *list);

/* NULL past the end. */
static inline void *list_at(const struct list *list, size_t index)
{
    return index < list->count ? list->items[index] : NULL;
}

#define LIST_EACH(item, list) for (size_t item##_at = 0; ((item) = list_at(list, item##_at)); item##_at++)

#endif

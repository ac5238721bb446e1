#include "base/list.h"

#include "base/keep.h"

#include <stdlib.h>

/* The old array stays, since a reader may still be in it. */
static void **copy_items(const struct list *list, size_t capacity)
{
    void **items = keep_bytes(capacity * sizeof *items);
    if (items && list->count)
        memcpy(items, list->items, list->count * sizeof *items);
    return items;
}

bool list_append(struct list *list, const void *item)
{
    if (list->count == list->capacity) {
        size_t capacity = list->capacity ? 2 * list->capacity : 2;
        void **items = copy_items(list, capacity);
        if (!items)
            return false;
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count] = (void *)item;
    list->count++;
    return true;
}

void list_sort(struct list *list, int (*compare)(const void *, const void *))
{
    void **items = list->count > 1 ? copy_items(list, list->capacity) : NULL;
    if (items) {
        qsort(items, list->count, sizeof *items, compare);
        list->items = items;
    }
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void list_sort_strings(struct list *list)
{
    list_sort(list, compare_strings);
}

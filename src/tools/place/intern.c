/* One lasting copy of each distinct string, frame and place, within a fixed budget. */
#include "base/heap.h"
#include "tools/place/frames.h"

enum { BUCKETS = 8192, BUDGET = 16 << 20 };

struct copy {
    struct copy *next;
    void *extra;
    size_t size;
    _Alignas(void *) char bytes[];
};

static struct copy *buckets[BUCKETS];
static size_t spent;

static size_t bucket_of(const char *bytes, size_t size)
{
    uint64_t hash = size;
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        if (size - at >= sizeof word)
            memcpy(&word, bytes + at, sizeof word);
        else
            memcpy(&word, bytes + at, size - at);
        hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32;
    }
    return (size_t)(hash % BUCKETS);
}

void *intern_inlock(const void *bytes, size_t size, void ***extra)
{
    struct copy **bucket = &buckets[bucket_of(bytes, size)], *copy = *bucket;
    while (copy && (copy->size != size || memcmp(copy->bytes, bytes, size) != 0))
        copy = copy->next;
    if (!copy) {
        if (spent > BUDGET || !(copy = heap_take(sizeof *copy + size)))
            return NULL;
        spent += sizeof *copy + size;
        *copy = (struct copy){.next = *bucket, .size = size};
        memcpy(copy->bytes, bytes, size);
        *bucket = copy;
    }
    if (extra)
        *extra = &copy->extra;
    return copy->bytes;
}

const char *intern_string_inlock(const char *string)
{
    return intern_inlock(string, strlen(string) + 1, NULL);
}

const struct place *intern_place_inlock(const struct place *place)
{
    size_t size = offsetof(struct place, frames) + place->count * sizeof *place->frames;
    return place->count ? intern_inlock(place, size, NULL) : NULL;
}

#include "handles.h"

#include <pthread.h>

enum { MOST_HANDLES = 1 << 24, BUCKETS = 1 << 18 };

void *real_platform;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* A driver reuses addresses, so each bucket chains its numbers from the newest on. */
static struct {
    void *object;
    unsigned older;
} entries[MOST_HANDLES];
static unsigned newest_in[BUCKETS], count;

static void *find_or_add(void *object, bool is_new)
{
    if (!object || object == real_platform)
        return object ? PLAIN_PLATFORM : NULL;
    pthread_mutex_lock(&lock);
    unsigned *bucket = &newest_in[(uintptr_t)object / 16 % BUCKETS], number = is_new ? 0 : *bucket;
    while (number && entries[number].object != object)
        number = entries[number].older;
    if (!number) {
        if (++count == MOST_HANDLES)
            abort();
        entries[count].object = object;
        entries[count].older = *bucket;
        number = *bucket = count;
    }
    pthread_mutex_unlock(&lock);
    return (void *)(uintptr_t)number;
}

void *handle_new(void *object)
{
    return find_or_add(object, true);
}

void *handle_of(void *object)
{
    return find_or_add(object, false);
}

void *object_of(const void *handle)
{
    if (handle == PLAIN_PLATFORM)
        return real_platform;
    return (uintptr_t)handle < MOST_HANDLES ? entries[(uintptr_t)handle].object : NULL;
}

/* There is one heap, the host's. A second one would not be locked around a fork, and would keep a cache for
 * every thread that has ever called the driver. The namespace's C library uses these functions too. */
#include "bridge/host.h"

static void *taken(void *memory)
{
    if (!memory)
        errno = ENOMEM;
    return memory;
}

/* A thread may come in unseen, through an extension's own pointer or another loader. It nearly always
 * allocates before it needs anything that thread_enter prepares. */
EXPORT void *malloc(size_t size)
{
    thread_enter();
    return taken(host.malloc(size));
}

EXPORT void *calloc(size_t count, size_t size)
{
    thread_enter();
    return taken(host.calloc(count, size));
}

EXPORT void *realloc(void *memory, size_t size)
{
    return taken(host.realloc(memory, size));
}

EXPORT void free(void *memory)
{
    host.free(memory);
}

EXPORT void *memalign(size_t alignment, size_t size)
{
    return taken(host.memalign(alignment, size));
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    return memalign(alignment, size);
}

EXPORT void *valloc(size_t size)
{
    return memalign((size_t)getpagesize(), size);
}

/* Not every replacement of malloc has this one. */
EXPORT void *pvalloc(size_t size)
{
    size_t page = (size_t)getpagesize();
    return size + page < size ? taken(NULL) : valloc((size + page - 1) / page * page);
}

EXPORT int posix_memalign(void **memory, size_t alignment, size_t size)
{
    return host.posix_memalign(memory, alignment, size);
}

EXPORT size_t malloc_usable_size(void *memory)
{
    return host.malloc_usable_size(memory);
}

/* For LD_PRELOAD with glibc: once the client sets the countdown, that allocation fails. Once it says that the
 * heap is locked, any use of the heap ends the process with status 9, where a real one would hang. */
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <unistd.h>

#pragma GCC visibility push(default)
// NOLINTBEGIN(bugprone-reserved-identifier)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void __libc_free(void *memory);
// NOLINTEND(bugprone-reserved-identifier)

long allocations_until_failure;
bool heap_is_locked;

static bool fails(void)
{
    if (heap_is_locked)
        _exit(9);
    if (allocations_until_failure <= 0 || --allocations_until_failure > 0)
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return fails() ? NULL : __libc_calloc(count, size);
}

void free(void *memory)
{
    if (memory && heap_is_locked)
        _exit(9);
    __libc_free(memory);
}

/* For LD_PRELOAD with glibc: once the client sets the countdown, that allocation fails. */
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>

#pragma GCC visibility push(default)
// NOLINTBEGIN(bugprone-reserved-identifier)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
// NOLINTEND(bugprone-reserved-identifier)

long allocations_until_failure;

static bool fails(void)
{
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

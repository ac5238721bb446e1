/* The host makes all threads and hands out all keys. It then knows that the process has threads, which it
 * would otherwise save its locks for, and callbacks find the program's C library ready on them. */
#include "bridge/host.h"

#include <locale.h>
#include <stdint.h>
#include <sys/mman.h>

/* glibc sets a thread's tables for isspace, printf and the like only in the copy that made the thread.
 * Choosing the locale again sets them here. Newer releases of glibc give them a value from the start. */
void thread_enter(void)
{
    if (!*own.__ctype_b_loc())
        uselocale(LC_GLOBAL_LOCALE);
}

EXPORT const unsigned short **__ctype_b_loc(void)
{
    thread_enter();
    return own.__ctype_b_loc();
}

EXPORT const int32_t **__ctype_tolower_loc(void)
{
    thread_enter();
    return own.__ctype_tolower_loc();
}

EXPORT const int32_t **__ctype_toupper_loc(void)
{
    thread_enter();
    return own.__ctype_toupper_loc();
}

/* One of the two functions is set. The second is for C11's threads.
 *
 * It is passed in a mapping, because free would give the thread one of glibc's arenas. NVIDIA's driver has
 * dozens of threads that never allocate, and each arena comes to hold tens of megabytes once the compiler has
 * used it. */
struct work {
    void *(*posix)(void *);
    int (*c11)(void *);
    void *argument;
};

static void *run(void *given)
{
    struct work work = *(struct work *)given;
    munmap(given, sizeof work);
    thread_enter();
    return work.posix ? work.posix(work.argument) : (void *)(intptr_t)work.c11(work.argument);
}

static int start(pthread_t *thread, const pthread_attr_t *attributes, struct work work)
{
    struct work *given = mmap(NULL, sizeof work, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (given == MAP_FAILED)
        return EAGAIN;
    *given = work;
    int error = host.pthread_create(thread, attributes, run, given);
    if (error)
        munmap(given, sizeof work);
    return error;
}

EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *),
                          void *argument)
{
    return start(thread, attributes, (struct work){function, NULL, argument});
}

EXPORT int pthread_key_create(pthread_key_t *key, void (*destructor)(void *))
{
    return host.pthread_key_create(key, destructor);
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): glibc has both names. */
EXPORT int __pthread_key_create(pthread_key_t *key, void (*destructor)(void *))
{
    return host.pthread_key_create(key, destructor);
}

EXPORT int pthread_key_delete(pthread_key_t key)
{
    return host.pthread_key_delete(key);
}

EXPORT void *pthread_getspecific(pthread_key_t key)
{
    return host.pthread_getspecific(key);
}

EXPORT int pthread_setspecific(pthread_key_t key, const void *value)
{
    return host.pthread_setspecific(key, value);
}

/* C++ runs the destructors of thread_local objects through this. */
EXPORT int __cxa_thread_atexit_impl(void (*handler)(void *), void *data, void *module)
{
    return host.__cxa_thread_atexit_impl(handler, data, module);
}

/* glibc's C11 functions go straight to its own, past those above. The types are the same as theirs. */
enum { C11_SUCCESS = 0, C11_ERROR = 2 };

EXPORT int thrd_create(pthread_t *thread, int (*function)(void *), void *argument)
{
    return start(thread, NULL, (struct work){NULL, function, argument}) ? C11_ERROR : C11_SUCCESS;
}

EXPORT int tss_create(pthread_key_t *key, void (*destructor)(void *))
{
    return host.pthread_key_create(key, destructor) ? C11_ERROR : C11_SUCCESS;
}

EXPORT void tss_delete(pthread_key_t key)
{
    host.pthread_key_delete(key);
}

EXPORT void *tss_get(pthread_key_t key)
{
    return host.pthread_getspecific(key);
}

EXPORT int tss_set(pthread_key_t key, void *value)
{
    return host.pthread_setspecific(key, value) ? C11_ERROR : C11_SUCCESS;
}

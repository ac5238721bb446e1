/* What the parts of the bridge share. */
#ifndef CLUTCH_BRIDGE_HOST_H
#define CLUTCH_BRIDGE_HOST_H

#include "bridge/bridge.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

/* glibc's headers do not declare these. C++ and the static part of glibc call them. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
int __cxa_atexit(void (*handler)(void *), void *data, void *module);
int __cxa_at_quick_exit(void (*handler)(void *), void *module);
int __cxa_thread_atexit_impl(void (*handler)(void *), void *data, void *module);
void __cxa_finalize(void *module);
int __register_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void), void *module);
/* NOLINTEND(bugprone-reserved-identifier) */

/* clang-format off */
#define HOST_SYMBOLS(X) \
    X(malloc) X(calloc) X(realloc) X(free) X(memalign) X(posix_memalign) X(malloc_usable_size) \
    X(pthread_create) X(pthread_key_create) X(pthread_key_delete) X(pthread_getspecific) X(pthread_setspecific) \
    X(environ) X(getenv) X(secure_getenv) X(setenv) X(putenv) X(unsetenv) X(clearenv) \
    X(fork) X(execve) X(execvpe) X(posix_spawn) X(posix_spawnp) X(system) X(__register_atfork) \
    X(exit) X(quick_exit) X(on_exit) X(__cxa_atexit) X(__cxa_at_quick_exit) X(__cxa_thread_atexit_impl) \
    X(__cxa_finalize) X(__errno_location)
/* The bridge hides these of the namespace's own C library, and still needs them. */
#define OWN_SYMBOLS(X) \
    X(dlopen) X(dlsym) X(pthread_create) X(__ctype_b_loc) X(__ctype_tolower_loc) X(__ctype_toupper_loc)
/* clang-format on */

#define AS_POINTER(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses): it declares a member
extern struct host_symbols {
    HOST_SYMBOLS(AS_POINTER)
} host;
extern struct own_symbols {
    OWN_SYMBOLS(AS_POINTER)
} own;

extern void *bridge_handle;

void thread_enter(void);
void environment_start(void);
void streams_start(void);

/* Each copy of the C library has its own errno. This passes the host's on, if the result is a failure. */
static inline int with_errno(int result)
{
    if (result == -1)
        errno = *host.__errno_location();
    return result;
}

#endif

/* The host forks and exits, so it keeps all handlers for both. They then run in the order that they would
 * have without a namespace. */
#include "bridge/host.h"

EXPORT pid_t fork(void)
{
    return with_errno(host.fork());
}

EXPORT int __register_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void),
                             void *module)
{
    return host.__register_atfork(before, in_parent, in_child, module);
}

/* Only a library that was linked with an old glibc calls this by name. */
EXPORT int pthread_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    return host.__register_atfork(before, in_parent, in_child, NULL);
}

EXPORT void exit(int status)
{
    host.exit(status);
    _exit(status);
}

EXPORT void quick_exit(int status)
{
    host.quick_exit(status);
    _exit(status);
}

EXPORT int on_exit(void (*handler)(int, void *), void *data)
{
    return host.on_exit(handler, data);
}

EXPORT int __cxa_atexit(void (*handler)(void *), void *data, void *module)
{
    return host.__cxa_atexit(handler, data, module);
}

EXPORT int __cxa_at_quick_exit(void (*handler)(void *), void *module)
{
    return host.__cxa_at_quick_exit(handler, module);
}

/* A library calls this as it is unloaded, to run its exit handlers and withdraw those for forks. */
EXPORT void __cxa_finalize(void *module)
{
    host.__cxa_finalize(module);
}

/* glibc crashes on RTLD_GLOBAL in any namespace but the program's. So the flag is taken off, and dlsym
 * imitates it, which is what the compilers inside drivers need.
 *
 * Both functions end in a tail call, because glibc looks at its caller: for that library's run path, and for
 * what RTLD_DEFAULT and RTLD_NEXT mean there. */
#include "bridge/host.h"

#include <stdatomic.h>
#include <string.h>

/* The names that were opened with RTLD_GLOBAL, oldest first. A tail call never sees the handle. */
static struct global {
    struct global *_Atomic next;
    char name[];
} * _Atomic globals;

__attribute__((noinline)) static void remember(const char *name)
{
    size_t size = strlen(name) + 1;
    struct global *fresh = calloc(1, sizeof *fresh + size), *found = NULL;
    if (!fresh)
        return;
    memcpy(fresh->name, name, size);
    for (struct global *_Atomic *link = &globals; !atomic_compare_exchange_strong(link, &found, fresh);
         found = NULL) {
        if (strcmp(found->name, name) == 0) {
            free(fresh);
            return;
        }
        link = &found->next;
    }
}

/* For the driver, the bridge stands in for the program, whose symbols it must not see. RTLD_DEEPBIND would
 * only take a library past the bridge, to a heap that the others do not use. */
EXPORT void *dlopen(const char *name, int mode)
{
    if (!name || !*name)
        return bridge_handle;
    if (mode & RTLD_GLOBAL)
        remember(name);
    return own.dlopen(name, mode & ~(RTLD_GLOBAL | RTLD_DEEPBIND));
}

__attribute__((noinline)) static void *find_global(const char *name)
{
    void *found = own.dlsym(bridge_handle, name);
    for (const struct global *global = globals; global && !found; global = global->next) {
        void *library = own.dlopen(global->name, RTLD_LAZY | RTLD_NOLOAD);
        if (library) {
            found = own.dlsym(library, name);
            dlclose(library);
        }
    }
    return found;
}

EXPORT void *dlsym(void *handle, const char *name)
{
    void *found = handle == RTLD_DEFAULT || handle == bridge_handle ? find_global(name) : NULL;
    return found ? found : own.dlsym(handle, name);
}

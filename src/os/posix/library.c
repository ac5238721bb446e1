#include "os/os.h"

#include <dlfcn.h>

/* RTLD_NOW turns a missing symbol into a reason instead of a later crash. RTLD_DEEPBIND is left out,
 * because it breaks sanitizers and replacement allocators. */
void *os_library_open(const char *path, struct text *message)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        const char *error = dlerror();
        text_add(message, error ? error : "dlopen failed");
    }
    return library;
}

void *os_library_symbol(void *library, const char *name)
{
    void *symbol = dlsym(library, name);
    if (!symbol)
        dlerror(); /* or the host's next dlerror would report our look-up */
    return symbol;
}

void *os_global_symbol(const char *name)
{
    return os_library_symbol(RTLD_DEFAULT, name);
}

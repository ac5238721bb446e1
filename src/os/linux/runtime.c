/* A process has room for one libstdc++.so.6, and the first driver that needs it decides which. A driver that
 * brings a newer copy, as conda's do, fails after one that took the system's. The newer copy serves both. */
#include "os/linux/locate.h"
#include "os/path.h"

#include <dlfcn.h>

static const char runtime[] = "libstdc++.so.6";

/* The file behind the SONAME has the whole version in its name, as libstdc++.so.6.0.33 has. */
static bool is_newer(const char *path, const char *other)
{
    struct text first, second;
    text_init(&first);
    text_init(&second);
    bool result = os_real_path(path, &first) && os_real_path(other, &second) &&
                  strverscmp(path_leaf(first.data), path_leaf(second.data)) > 0;
    text_free(&first);
    text_free(&second);
    return result;
}

void os_load_newest_runtime(const char *const *libraries, size_t count)
{
    struct text newest, found;
    text_init(&newest);
    text_init(&found);
    for (size_t i = 0; i < count; i++, text_truncate(&found, 0)) {
        if (locate_on_run_path(libraries[i], runtime, &found) &&
            (!newest.length || is_newer(found.data, newest.data))) {
            text_truncate(&newest, 0);
            text_add(&newest, found.data);
        }
    }
    if (newest.length && !os_soname_is_loaded(runtime, &found) &&
        os_library_locate(runtime, &found) == OS_SEARCH_FOUND && is_newer(newest.data, found.data) &&
        !dlopen(newest.data, RTLD_LAZY | RTLD_LOCAL))
        dlerror();
    text_free(&newest);
    text_free(&found);
}

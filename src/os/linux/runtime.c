/* A process has room for one libstdc++.so.6, and the first driver that needs it decides which. A driver that
 * brings a newer copy, as conda's do, fails after one that took the system's. The newer copy serves both. */
#include "os/linux/locate.h"
#include "os/path.h"
#include "os/restraint.h"

#include <dlfcn.h>

#ifdef __BIONIC__ /* Android has neither that function nor this runtime. */
#define strverscmp strcmp
#endif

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
    if (os_is_restrained)
        return;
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

#ifdef __GLIBC__
/* Even in another namespace, the program's RPATH and LD_LIBRARY_PATH may lead to an old copy, as in conda. */
bool locate_better_runtime(const char *driver, struct text *path)
{
    struct text usual, systems;
    text_init(&usual);
    text_init(&systems);
    bool has_own = locate_on_run_path(driver, runtime, path);
    if (locate_in_cache(runtime, &systems) && (!has_own || is_newer(systems.data, path->data))) {
        text_truncate(path, 0);
        text_add(path, systems.data);
    }
    bool is_better = locate_afresh(runtime, &usual) && is_newer(path->data, usual.data);
    text_free(&usual);
    text_free(&systems);
    return is_better;
}
#endif

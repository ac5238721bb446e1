/* For Windows and macOS. There, each reference names the library that it is bound to, so libraries of equal
 * names do not clash, and nothing is tried in a copy of the process. Most questions have no answer to give.
 */
#include "os/os.h"
#include "os/path.h"

void *os_driver_open(const char *path, bool allows_unresolved, struct text *message)
{
    (void)allows_unresolved;
    return os_library_open(path, message);
}

bool os_is_part_of(const void *address, const char *library)
{
    struct os_module module;
    return os_module_at(address, &module) && strcmp(path_leaf(module.path), path_leaf(library)) == 0;
}

bool os_library_any_needed(const char *path, bool (*test)(const char *name, void *context), void *context)
{
    (void)path, (void)test, (void)context;
    return false;
}

bool os_library_path(void *library, struct text *path)
{
    (void)library, (void)path;
    return false;
}

bool os_soname_is_loaded(const char *soname, struct text *loaded)
{
    (void)soname, (void)loaded;
    return false;
}

unsigned os_count_needers(const char *soname)
{
    (void)soname;
    return 0;
}

void os_each_library(void (*visit)(const char *path, void *context), void *context)
{
    (void)visit, (void)context;
}

void os_load_newest_runtime(const char *const *libraries, size_t count)
{
    (void)libraries, (void)count;
}

uint64_t os_library_set_stamp(void)
{
    return 0;
}

uint64_t os_limits_stamp(void)
{
    return 0;
}

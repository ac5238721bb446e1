#include "cli/linux/clashes.h"

#include "cli/drivers.h"
#include "cli/linux/elf_image.h"
#include "cli/linux/linking.h"

/* For each driver, the list of its needed_libraries, with the driver itself at the end. */
static struct list needs_of_drivers(const char *loader)
{
    struct list all = {.capacity = 0}, drivers = driver_libraries(loader);
    const char *driver;
    LIST_EACH (driver, &drivers) {
        struct list *needs = allocate(sizeof *needs);
        struct needed_library *itself = allocate(sizeof *itself);
        *needs = needed_libraries(driver, NULL);
        *itself = (struct needed_library){"", driver};
        list_append(needs, itself);
        list_append(&all, needs);
    }
    return all;
}

static bool is_other_file(const char *path, const char *other)
{
    return path && other && os_file_stamp(path) != os_file_stamp(other);
}

struct list libraries_in_drivers_way(const struct list *programs, const char *loader)
{
    struct list paths = {.capacity = 0}, drivers = needs_of_drivers(loader);
    const struct needed_library *library;
    const struct list *needs;
    LIST_EACH (library, programs)
        LIST_EACH (needs, &drivers)
            if (!is_part_of_c_library(library->name) && !starts_with(library->name, "libOpenCL") &&
                is_other_file(library->path, needed_path(needs, library->name)) &&
                !has_string(&paths, library->path))
                list_append(&paths, library->path);
    return paths;
}

/* The symbol versions that the file needs from the library `from`, or defines if that is NULL. */
static struct list version_names(const char *path, const char *from)
{
    struct list names = {.capacity = 0};
    struct elf_image image;
    if (!path || !elf_image_open(&image, path))
        return names;
    struct list versions = elf_image_versions(&image);
    const struct elf_version *version;
    LIST_EACH (version, &versions)
        if (from ? version->library && strcmp(version->library, from) == 0 : !version->library)
            list_append(&names, keep_string(version->name));
    elf_image_close(&image);
    return names;
}

static bool has_all(const struct list *offered, const struct list *wanted)
{
    const char *name;
    LIST_EACH (name, wanted)
        if (!has_string(offered, name))
            return false;
    return true;
}

static bool is_content_with(const struct list *needs, const char *name, const struct list *offered)
{
    const struct needed_library *library;
    LIST_EACH (library, needs) {
        struct list wanted = version_names(library->path, name);
        if (!has_all(offered, &wanted))
            return false;
    }
    return true;
}

/* A copy is taken only if it has every version that the one before has, so that the program loses nothing. */
static const char *newest_needed(const char *name, const char *programs, const struct list *drivers)
{
    const char *newest = programs;
    const struct list *needs;
    LIST_EACH (needs, drivers) {
        const char *drivers_own = needed_path(needs, name);
        if (!is_other_file(drivers_own, newest))
            continue;
        struct list offered = version_names(newest, NULL), newer = version_names(drivers_own, NULL);
        if (!is_content_with(needs, name, &offered) && has_all(&newer, &offered))
            newest = drivers_own;
    }
    return newest == programs ? NULL : newest;
}

struct list newer_runtime(const struct list *programs, const char *loader)
{
    struct list paths = {.capacity = 0}, drivers = needs_of_drivers(loader);
    struct span word;
    for (const char *list = CXX_RUNTIME; span_next(&list, ' ', &word);) {
        const char *name = keep_span(word.start, word.length);
        const char *newest = newest_needed(name, needed_path(programs, name), &drivers);
        if (newest)
            list_append(&paths, absolute(newest));
    }
    return paths;
}

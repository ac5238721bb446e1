#include "discover/builds.h"

#include "discover/entry.h"
#include "os/path.h"

struct module_search {
    const char *folder;
    struct list paths;
};

static void note_module(const char *name, void *context)
{
    struct module_search *search = context;
    if (strstr(name, ".so"))
        list_append(&search->paths, path_join(search->folder, name));
}

struct list build_modules(const struct entry *entry)
{
    struct module_search search = {.folder = NULL};
    const char *const files[] = {entry->located, path_real(entry->located)};
    for (size_t i = 0; i < COUNT_OF(files) && files[i] && !search.paths.count; i++) {
        search.folder = path_join(path_folder(files[i]), entry_name_of_library(entry->soname));
        os_list_folder(search.folder, note_module, &search);
    }
    return search.paths;
}

static bool is_named(const char *name, void *wanted)
{
    return strcmp(name, wanted) == 0;
}

bool build_binds_by_soname(const struct entry *entry)
{
    struct list modules = build_modules(entry);
    const char *module;
    LIST_EACH (module, &modules)
        if (os_library_any_needed(module, is_named, (void *)entry->soname))
            return true;
    return false;
}

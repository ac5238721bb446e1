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

struct list build_modules(const struct finding *finding)
{
    struct module_search search = {.folder = NULL};
    const char *const files[] = {finding->located, path_real(finding->located)};
    for (size_t i = 0; i < COUNT_OF(files) && files[i] && !search.paths.count; i++) {
        search.folder = path_join(path_folder(files[i]), entry_name_of_library(finding->soname));
        os_list_folder(search.folder, note_module, &search);
    }
    return search.paths;
}

static bool is_named(const char *name, void *wanted)
{
    return strcmp(name, wanted) == 0;
}

bool build_binds_by_soname(const struct finding *finding)
{
    struct list modules = build_modules(finding);
    const char *module;
    LIST_EACH (module, &modules)
        if (os_library_any_needed(module, is_named, (void *)finding->soname))
            return true;
    return false;
}

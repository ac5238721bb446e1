/* Looking for a library that has moved. */
#include "cli/doctor/machine/machine.h"
#include <dirent.h>

enum { DEEPEST = 4, MOST_ENTRIES_SEEN = 20000 };

static bool is_usable(const char *path)
{
    struct os_library_file file;
    os_library_inspect(path, &file);
    return file.state == OS_LIBRARY_FINE;
}

/* Breadth first, and bounded, since the folder may be a whole home. */
static const char *find_below(const char *root, const char *name)
{
    struct list level = {.capacity = 0};
    size_t seen = 0;
    list_append(&level, root);
    for (int depth = 0; depth <= DEEPEST; depth++) {
        struct list next = {.capacity = 0};
        const char *folder;
        LIST_EACH (folder, &level) {
            if (is_usable(path_join(folder, name)))
                return path_join(folder, name);
            DIR *listing = seen < MOST_ENTRIES_SEEN ? opendir(folder) : NULL;
            for (const struct dirent *entry; listing && (entry = readdir(listing)); seen++)
                if (entry->d_type == DT_DIR && strcmp(entry->d_name, ".") != 0 &&
                    strcmp(entry->d_name, "..") != 0)
                    list_append(&next, path_join(folder, entry->d_name));
            if (listing)
                closedir(listing);
        }
        level = next;
    }
    return NULL;
}

const char *find_stray_file(const char *name, const char *near)
{
    const char *folder = path_folder(absolute(near)), *parent = path_folder(folder);
    const char *roots[] = {folder,
                           strchr(parent + 1, '/') ? parent : NULL,
                           system_variable("CONDA_PREFIX"),
                           system_variable("VIRTUAL_ENV"),
                           "/usr/lib",
                           "/usr/lib64",
                           "/usr/local",
                           "/opt",
                           system_variable("HOME")};
    const char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(roots) && !found && *name; i++)
        found = roots[i] ? find_below(roots[i], name) : NULL;
    return found;
}

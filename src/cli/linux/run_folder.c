/* A run folder holds:
 *
 *   libOpenCL.so, libOpenCL.so.1   links to the loader, for programs that search LD_LIBRARY_PATH
 *   preload/PLATFORM/NAME          links to what is preloaded
 *   preload/PLATFORM/alias.so      an empty library called libOpenCL.so that needs the loader
 *
 * Its name is a hash of what it links to, so it never changes once it is made. */
#include "cli/linux/run_folder.h"

#include "base/index.h"
#include "cli/linux/elf_stub.h"
#include "cli/linux/files.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static const char mark[] = "/clutch-run-", alias[] = "alias.so", development_name[] = "libOpenCL.so";

/* glibc's dynamic linker complains of a preloaded library of the wrong word size. It also replaces
 * $PLATFORM by one of these names, so a 32-bit child can be given empty libraries instead. */
#if defined __x86_64__ && defined __GLIBC__
static const char platform[] = "$PLATFORM", own_platforms[] = "x86_64,haswell,xeon_phi",
                  i386_platforms[] = "i386,i486,i586,i686";
#else
static const char platform[] = ".", own_platforms[] = "", i386_platforms[] = "";
#endif

bool is_in_run_folder(const char *path)
{
    return strstr(path, mark) != NULL;
}

bool is_unfit_for_preload(const char *path)
{
    return strpbrk(path, ":; \t\n$") != NULL;
}

static bool make_link(const char *target, const char *folder, struct span name)
{
    return symlink(target, path_join(folder, keep_span(name.start, name.length))) == 0;
}

static const char *preload_name(const struct list *libraries, size_t index)
{
    return index < libraries->count ? path_leaf(list_at(libraries, index)) : alias;
}

static bool fill(const char *folder, const struct list *libraries)
{
    const char *preload = path_join(folder, "preload"), *empty = path_join(preload, "32-bit"), *library;
    struct span word;
    bool is_made =
        write_alias_library(path_join(preload, alias), development_name, CLUTCH_LIBRARY_NAME) == 0 &&
        make_link(list_at(libraries, 0), folder, span_of(development_name)) &&
        make_link(list_at(libraries, 0), folder, span_of(CLUTCH_LIBRARY_NAME));
    LIST_EACH (library, libraries)
        is_made = is_made && make_link(library, preload, span_of(path_leaf(library)));
    for (size_t i = 0; *i386_platforms && i <= libraries->count; i++)
        is_made = is_made && write_empty_i386_library(path_join(empty, preload_name(libraries, i))) == 0;
    for (const char *list = own_platforms; span_next_word(&list, &word);)
        is_made = is_made && make_link(".", preload, word);
    for (const char *list = i386_platforms; span_next_word(&list, &word);)
        is_made = is_made && make_link(path_leaf(empty), preload, word);
    return is_made;
}

/* A cleaner of temporary files may have taken some. */
static bool is_whole(const char *folder, const struct list *libraries)
{
    const char *preload = path_join(folder, "preload");
    struct span word;
    for (size_t i = 0; i <= libraries->count; i++)
        if (!name_exists(path_join(preload, preload_name(libraries, i))))
            return false;
    for (const char *list = own_platforms; span_next_word(&list, &word);)
        if (!name_exists(path_join(preload, keep_span(word.start, word.length))))
            return false;
    return name_exists(path_join(folder, development_name)) &&
           name_exists(path_join(folder, CLUTCH_LIBRARY_NAME));
}

/* Of several processes that make it at once, one renames its draft into place, and all use that. */
static bool make(const char *folder, const struct list *libraries)
{
    char *draft = (char *)keep_format("%s.XXXXXX", folder);
    if (!*draft || !mkdtemp(draft))
        return false;
    if (chmod(draft, 0755) == 0 && fill(draft, libraries) && rename(draft, folder) != 0 &&
        !is_whole(folder, libraries)) {
        remove_tree(folder);
        rename(draft, folder);
    }
    remove_tree(draft);
    return is_whole(folder, libraries);
}

/* What lies in it is loaded into programs, so it must be this user's alone. */
static bool claim(const char *base)
{
    struct stat status;
    return (mkdir(base, 0755) == 0 || errno == EEXIST) && lstat(base, &status) == 0 &&
           S_ISDIR(status.st_mode) && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
}

static bool is_open_to_all(const char *folder)
{
    struct stat status;
    for (; strlen(folder) > 1; folder = path_folder(folder))
        if (stat(folder, &status) == 0 && !(status.st_mode & S_IXOTH))
            return false;
    return true;
}

/* The user's cache comes first, since the other nodes of a cluster see it too. Root's is passed over if a
 * child that changes to another user could not reach it, or if it is someone else's, as under sudo. */
static const char *cache_folder(void)
{
    const char *cache = system_variable("XDG_CACHE_HOME"), *home = system_variable("HOME");
    struct stat status;
    if (!cache || !os_path_is_absolute(cache))
        cache = home && os_path_is_absolute(home) ? path_join(home, ".cache") : NULL;
    if (!cache || (geteuid() == 0 && !is_open_to_all(cache)))
        return NULL;
    if (stat(cache, &status) != 0 && stat(path_folder(cache), &status) != 0)
        return NULL;
    return status.st_uid == geteuid() && os_make_folders(cache) == 0 ? cache : NULL;
}

static const char *find_place(const struct list *libraries)
{
    const char *parents[] = {cache_folder(), system_variable("TMPDIR"), "/tmp", "/dev/shm"}, *library;
    uint64_t hash = hash_bytes(HASH_SEED, CLUTCH_VERSION, sizeof CLUTCH_VERSION);
    LIST_EACH (library, libraries)
        hash = hash_bytes(hash, library, strlen(library) + 1);
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        const char *parent = parents[i] ? path_real(parents[i]) : NULL;
        if (!parent || is_unfit_for_preload(parent))
            continue;
        const char *base = keep_format("%s%s%lu", parent, mark, (unsigned long)geteuid());
        const char *folder = keep_format("%s/%016llx", base, (unsigned long long)hash);
        if (claim(base) && (is_whole(folder, libraries) || make(folder, libraries)))
            return folder;
    }
    return NULL;
}

bool run_folder_get(struct run_folder *folder, const struct list *libraries)
{
    mode_t mask = umask(022);
    *folder = (struct run_folder){.path = find_place(libraries)};
    umask(mask);
    for (size_t i = 0; folder->path && i <= libraries->count; i++)
        list_append(&folder->preloads,
                    keep_format("%s/preload/%s/%s", folder->path, platform, preload_name(libraries, i)));
    return folder->path != NULL;
}

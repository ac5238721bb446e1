/* Repeats the dynamic linker's search for a bare name, so that the file can be judged before it is opened. */
#include "os/linux/locate.h"

#include "base/span.h"
#include "os/linux/elf_file.h"
#include "os/linux/linker_cache.h"
#include "os/path.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct search {
    const char *name;
    struct text *path; /* the file that ends the search, or else the first that was passed over */
    bool has_variant;  /* there is a build for some processors only, which may or may not be taken */
};

/* The linker passes over a file that it may not read or that is for another machine, and stops at any
 * other. The result says whether the search ends here. */
static bool try_file(const char *path, bool is_variant, void *context)
{
    struct search *search = context;
    struct os_library_file file;
    os_library_inspect(path, &file);
    bool is_taken = file.state == OS_LIBRARY_FINE || file.state == OS_LIBRARY_DAMAGED;
    if (is_variant) {
        search->has_variant |= is_taken;
        return false;
    }
    if (is_taken ||
        (file.state != OS_LIBRARY_MISSING && !search->path->length && os_file_kind(path) == OS_REGULAR)) {
        text_truncate(search->path, 0);
        text_add(search->path, path);
    }
    return is_taken;
}

static bool try_below(struct search *search, struct span folder, const char *below, bool is_variant)
{
    struct text path;
    text_init(&path);
    text_format(&path, "%.*s/%s%s", (int)folder.length, folder.start, below, search->name);
    bool is_taken = access(path.data, F_OK) == 0 && try_file(path.data, is_variant, search);
    text_free(&path);
    return is_taken;
}

static bool try_folder(struct search *search, struct span folder)
{
#ifdef __GLIBC__
    static const char *const variant_folders[] = {
#ifdef __x86_64__
        "glibc-hwcaps/x86-64-v4/",
        "glibc-hwcaps/x86-64-v3/",
        "glibc-hwcaps/x86-64-v2/",
        "haswell/",
        "x86_64/",
#endif
        "tls/"};
    for (size_t i = 0; i < COUNT_OF(variant_folders); i++)
        try_below(search, folder, variant_folders[i], true);
#endif
    return try_below(search, folder, "", false);
}

/* $ORIGIN in a run path stands for the folder of `owner`, the file that the run path is stored in. */
static bool try_list(struct search *search, const char *list, const char *owner)
{
    static const char *const spellings[] = {"$ORIGIN", "${ORIGIN}"};
    bool is_taken = false;
    for (struct span element; !is_taken && span_next(&list, ':', &element);) {
        struct text folder;
        text_init(&folder);
        for (size_t i = 0; owner && i < COUNT_OF(spellings); i++) {
            if (!starts_with(element.start, spellings[i]))
                continue;
            text_add_bytes(&folder, owner, (size_t)(path_leaf(owner) - owner));
            text_add_char(&folder, '.');
            element =
                (struct span){element.start + strlen(spellings[i]), element.length - strlen(spellings[i])};
            break;
        }
        text_add_bytes(&folder, element.start, element.length);
        is_taken = folder.length && try_folder(search, span_of(folder.data));
        text_free(&folder);
    }
    return is_taken;
}

static bool try_run_path(struct search *search, const char *library)
{
    struct elf_file elf;
    struct os_library_file verdict;
    char *list = malloc(PATH_MAX);
    bool has_list = list && elf_open(&elf, library, &verdict);
    if (has_list) {
        has_list = elf_dynamic_string(&elf, DT_RUNPATH, 0, list, PATH_MAX) ||
                   elf_dynamic_string(&elf, DT_RPATH, 0, list, PATH_MAX);
        elf_close(&elf);
    }
    bool is_taken = has_list && try_list(search, list, library);
    free(list);
    return is_taken;
}

bool locate_on_run_path(const char *library, const char *name, struct text *path)
{
    struct search search = {name, path, false};
    struct os_library_file file;
    if (!try_run_path(&search, library))
        return false;
    os_library_inspect(path->data, &file);
    return file.state == OS_LIBRARY_FINE;
}

#ifdef __GLIBC__
/* ldconfig replaces the cache and never rewrites it, so a mapping of it stays whole. */
static bool try_cache(struct search *search)
{
    struct stat status;
    int file = open(LINKER_CACHE_FILE, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    void *cache = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (cache == MAP_FAILED)
        return false;
    bool is_taken = linker_cache_search(cache, size, search->name, try_file, search);
    munmap(cache, size);
    return is_taken;
}

/* glibc asks its cache after the run paths and LD_LIBRARY_PATH, and before its own folders. Those end its
 * list, each once, but the list does not say where they begin. */
static unsigned first_system_folder(const Dl_serpath *folders, unsigned count)
{
    unsigned first = count;
    for (; first && os_is_system_library_folder(folders[first - 1].dls_name); first--)
        for (unsigned later = first; later < count; later++)
            if (strcmp(folders[later].dls_name, folders[first - 1].dls_name) == 0)
                return first;
    return first;
}

static bool try_everywhere(struct search *search)
{
    Dl_info own;
    Dl_serinfo size;
    void *handle = NULL;
    if (!dladdr1((const void *)try_everywhere, &own, &handle, RTLD_DL_LINKMAP) ||
        dlinfo(handle, RTLD_DI_SERINFOSIZE, &size) != 0)
        return false;
    Dl_serinfo *list = malloc(size.dls_size);
    bool is_taken = false;
    if (list && dlinfo(handle, RTLD_DI_SERINFOSIZE, list) == 0 &&
        dlinfo(handle, RTLD_DI_SERINFO, list) == 0) {
        const Dl_serpath *folders = list->dls_serpath;
        unsigned cache_turn = first_system_folder(folders, list->dls_cnt);
        for (unsigned i = 0; i <= list->dls_cnt && !is_taken; i++)
            is_taken = (i == cache_turn && try_cache(search)) ||
                       (i < list->dls_cnt && try_folder(search, span_of(folders[i].dls_name)));
    }
    free(list);
    return is_taken;
}

bool locate_in_cache(const char *name, struct text *path)
{
    return try_cache(&(struct search){name, path, false});
}

bool locate_afresh(const char *name, struct text *path)
{
    return try_everywhere(&(struct search){name, path, false});
}
#else
/* musl's dynamic linker /lib/ld-musl-X.so.1 takes its folders from /etc/ld-musl-X.path. */
static bool try_system_folders(struct search *search)
{
    enum { LARGEST_LIST = 64 * 1024 };
    struct os_module linker;
    struct text path, list;
    text_init(&path);
    text_init(&list);
    const char *name = os_module_at((const void *)getauxval(AT_BASE), &linker) ? path_leaf(linker.path) : "";
    text_format(&path, "/etc/%.*s.path", (int)strcspn(name, "."), name);
    if (os_read_file(path.data, LARGEST_LIST, &list) != 0)
        text_add(&list, "/lib:/usr/local/lib:/usr/lib");
    for (char *end = list.data; (end = strchr(end, '\n'));)
        *end = ':';
    bool is_taken = try_list(search, list.data, NULL);
    text_free(&path);
    text_free(&list);
    return is_taken;
}

static bool try_everywhere(struct search *search)
{
    struct text program;
    text_init(&program);
    bool is_taken =
        (!os_is_privileged() && (try_list(search, getenv(os_library_path_variable), NULL) ||
                                 (os_program_path(&program) && try_run_path(search, program.data)))) ||
        try_system_folders(search);
    text_free(&program);
    return is_taken;
}
#endif

enum os_search_result os_library_locate(const char *name, struct text *path)
{
#ifdef __BIONIC__ /* Android's linker has rules of its own for each kind of program. */
    if (path_is_bare(name))
        return OS_SEARCH_UNSURE;
#endif
    /* The linker does not search for a name that a library in the process has as its SONAME. */
    if (os_soname_is_loaded(name, path) && !path_is_bare(path->data))
        return OS_SEARCH_FOUND;
    text_truncate(path, 0);
    struct search search = {name, path, false};
    bool is_taken = path_is_bare(name) && try_everywhere(&search);
    if (is_taken && !search.has_variant)
        return OS_SEARCH_FOUND;
    /* RTLD_NOLOAD gives a library that is loaded under this name. Otherwise glibc searches without loading,
     * and leaves an error only if it finds no file. */
    dlerror();
    void *loaded = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (loaded) {
        text_truncate(path, 0);
        bool is_known = os_library_path(loaded, path);
        dlclose(loaded);
        return is_known ? OS_SEARCH_FOUND : OS_SEARCH_UNSURE;
    }
    bool linker_finds_one = dlerror() == NULL;
    if (linker_finds_one && (search.has_variant || !is_taken))
        return OS_SEARCH_UNSURE;
    return path->length ? OS_SEARCH_FOUND : OS_SEARCH_NOTHING;
}

uint64_t os_library_set_stamp(void)
{
    return os_file_stamp(LINKER_CACHE_FILE);
}

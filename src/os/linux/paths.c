/* The files of the running program and of the loader. */
#include "os/os.h"
#include "os/path.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>

#ifdef __BIONIC__
#define program_invocation_name getprogname()
#endif

static bool mapped_file_at(uintptr_t address, struct text *path)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char *line = NULL;
    size_t room = 0;
    while (maps && !path->length && getline(&line, &room, maps) > 0) {
        char *rest;
        unsigned long long start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        const char *name = strchr(rest, '/');
        if (name && start <= address && address < end)
            text_add_bytes(path, name, strcspn(name, "\n"));
    }
    free(line);
    if (maps)
        fclose(maps);
    return path->length > 0;
}

/* For $ORIGIN, glibc notes the whole folder of each library as it loads it. */
static bool folder_at_load_time(const void *address, struct text *path)
{
#ifdef __GLIBC__
    Dl_info info;
    void *handle = NULL;
    char *folder = malloc(2 * (size_t)PATH_MAX);
    if (folder && dladdr1(address, &info, &handle, RTLD_DL_LINKMAP) &&
        dlinfo(handle, RTLD_DI_ORIGIN, folder) == 0)
        text_add(path, folder);
    free(folder);
#else
    (void)address;
#endif
    return path->length > 0;
}

static bool is_program(const struct os_module *module)
{
    return os_module_segment(module, (const void *)getauxval(AT_PHDR)) != NULL;
}

bool os_own_path(struct text *path)
{
    struct os_module own;
    if (!os_module_at((const void *)os_own_path, &own))
        return false;
    if (is_program(&own)) /* The loader was linked statically. */
        return os_program_path(path);
    if (own.path[0] == '/') {
        text_add(path, own.path);
        return true;
    }
    /* A relative name is relative to the working folder at load time, which may have changed since. */
    if (mapped_file_at((uintptr_t)os_own_path, path))
        return true;
    if (!folder_at_load_time((const void *)os_own_path, path))
        return false;
    text_format(path, "/%s", path_leaf(own.path));
    return true;
}

bool os_program_path(struct text *path)
{
    /* Whoever starts a program chooses its path, by a link if need be. */
    if (os_is_privileged())
        return false;
    /* The kernel's own record has links resolved, and so misses a virtual environment, whose Python is a
     * link. The path that was executed shows it, and for a script the program's first argument does. Either
     * may be relative to an earlier working folder, or name another file altogether. */
    const char *const spellings[] = {(const char *)getauxval(AT_EXECFN), program_invocation_name};
    uint64_t running = os_file_stamp("/proc/self/exe");
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const char *name = spellings[i] ? spellings[i] : "";
        if ((running ? os_file_stamp(name) == running : *name == '/') &&
            (*name == '/' || os_real_path(".", path))) {
            text_format(path, "%s%s", path->length ? "/" : "", name);
            return true;
        }
    }
    return mapped_file_at(getauxval(AT_PHDR), path);
}

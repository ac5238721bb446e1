/* Where dlopen looks for a bare name. */
#include "base/span.h"
#include "os/os.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

/* Keeps the first file of that name, but prefers one that dlopen would not pass over. */
static bool try_folder(struct span folder, const char *name, struct text *path)
{
    struct text guess;
    struct os_library_file file;
    text_init(&guess);
    text_format(&guess, "%.*s/%s", (int)folder.length, folder.start, name);
    os_library_inspect(guess.data, &file);
    bool is_final = file.state == OS_LIBRARY_FINE || file.state == OS_LIBRARY_DAMAGED;
    if (is_final ||
        (file.state != OS_LIBRARY_MISSING && !path->length && os_file_kind(guess.data) == OS_REGULAR)) {
        text_truncate(path, 0);
        text_add(path, guess.data);
    }
    text_free(&guess);
    return is_final;
}

#ifdef __GLIBC__
/* glibc tells its own list: run paths, LD_LIBRARY_PATH and the system's folders, but not its cache. */
bool os_library_locate(const char *name, struct text *path)
{
    Dl_info own;
    Dl_serinfo size;
    void *handle = NULL;
    if (!dladdr1((const void *)os_library_locate, &own, &handle, RTLD_DL_LINKMAP) ||
        dlinfo(handle, RTLD_DI_SERINFOSIZE, &size) != 0)
        return false;
    Dl_serinfo *list = malloc(size.dls_size);
    if (list && dlinfo(handle, RTLD_DI_SERINFOSIZE, list) == 0 &&
        dlinfo(handle, RTLD_DI_SERINFO, list) == 0) {
        const Dl_serpath *folders = list->dls_serpath;
        for (unsigned i = 0; i < list->dls_cnt && !try_folder(span_of(folders[i].dls_name), name, path);)
            i++;
    }
    free(list);
    return path->length > 0;
}
#else
bool os_library_locate(const char *name, struct text *path)
{
    const char *lists[] = {os_is_privileged() ? NULL : getenv(os_library_path_variable),
                           "/lib:/usr/local/lib:/usr/lib"};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (struct span folder; span_next(&lists[i], ':', &folder);)
            if (folder.length && try_folder(folder, name, path))
                return true;
    return path->length > 0;
}
#endif

uint64_t os_library_set_stamp(void)
{
    return os_file_stamp("/etc/ld.so.cache");
}

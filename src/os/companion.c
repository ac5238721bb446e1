#include "os/companion.h"

#include "base/keep.h"
#include "os/os.h"
#include "os/path.h"

static const char *fault_of(const char *path, const char *loader)
{
    struct os_library_file file;
    struct text objection;
    text_init(&objection);
    if (!os_is_trusted(path, loader, &objection))
        return keep_text(&objection);
    os_library_inspect(path, &file);
    return file.state == OS_LIBRARY_FINE ? NULL : keep_format("%s %s", path, file.fault);
}

const char *companion_find(const char *loader_file, const char *name, const char **fault)
{
    const char *loader = loader_file ? path_real(loader_file) : NULL;
    if (!loader) {
        *fault = keep_format("the loader cannot tell where it lies, and so where %s is", name);
        return NULL;
    }
    const char *const folders[] = {path_folder(loader), path_join(path_folder(loader), "clutch")};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *path = path_join(folders[i], name);
        if (os_file_kind(path) == OS_MISSING)
            continue;
        *fault = fault_of(path, loader);
        return *fault ? NULL : path;
    }
    *fault = keep_format("this build of Clutch needs %s, in %s or %s", name, folders[0], folders[1]);
    return NULL;
}

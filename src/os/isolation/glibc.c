/* Each isolated driver gets a link namespace, with its own copy of every library that it needs, and with the
 * bridge (bridge/bridge.h) in front of them. */
#include "os/companion.h"
#include "os/isolation/isolation.h"
#include "os/linux/locate.h"
#include "os/path.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <gnu/libc-version.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_NAMESPACES = 16, CLOSE_ON_EXEC = 1 };

/* A loader for distributions is linked without these, and opens the bridge's installed file. */
extern const unsigned char bridge_library[] __attribute__((weak, visibility("hidden")));
extern const size_t bridge_library_size __attribute__((weak, visibility("hidden")));

/* A namespace lasts as long as the process, whatever becomes of the discovery that made it. Only that
 * discovery's thread adds to these. */
static struct namespace
{
    const struct bridge *bridge;
    uint64_t file_stamp; /* of the driver */
    void *driver;
}
namespaces[MOST_NAMESPACES];
static atomic_size_t namespace_count;

const char *os_isolation_obstacle(void)
{
    struct rlimit file_size;
    /* Before 2.34, threads and dlopen were in libraries of their own, whose state the bridge does not join.
     */
    if (strverscmp(gnu_get_libc_version(), "2.34") < 0)
        return "it needs glibc 2.34 or later";
    if (os_global_symbol(BRIDGE_START))
        return "this copy of the loader is inside an isolated driver";
    const char *fault = NULL;
    if (!bridge_library)
        return companion_find(path_of_loader(), COMPANION_BRIDGE, &fault) ? NULL : fault;
    if (os_file_kind("/proc/self/fd") != OS_FOLDER)
        return "it needs /proc";
    /* The limit holds for a file in memory too, and passing it raises a signal. */
    if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < bridge_library_size)
        return "the limit on the size of files is too low";
    return NULL;
}

static void *open_in(Lmid_t id, const char *path, int mode, struct text *message)
{
    void *library = dlmopen(id, path, mode);
    const char *error = library ? NULL : dlerror();
    if (!library && error && (strstr(error, "static TLS") || strstr(error, "no more namespaces")))
        text_format(message, "there is no room for another link namespace, so isolate fewer drivers (%s)",
                    error);
    else if (!library)
        text_add(message, error ? error : "dlmopen failed");
    return library;
}

/* The path has the process's number and not "self", which a debugger would take for its own. */
static void *open_carried_bridge(struct text *message)
{
    struct text path;
    void *bridge = NULL;
    text_init(&path);
    int file = (int)syscall(SYS_memfd_create, "clutch-bridge", CLOSE_ON_EXEC);
    if (file >= 0 && write(file, bridge_library, bridge_library_size) == (ssize_t)bridge_library_size &&
        os_real_path("/proc/self/fd", &path)) {
        text_format(&path, "/%d", file);
        bridge = open_in(LM_ID_NEWLM, path.data, RTLD_NOW, message);
    } else {
        text_format(message, "it cannot be isolated, because no file can be made in memory: %s",
                    strerror(errno));
    }
    if (file >= 0)
        close(file);
    text_free(&path);
    return bridge;
}

static void *open_installed_bridge(struct text *message)
{
    const char *fault, *path = companion_find(path_of_loader(), COMPANION_BRIDGE, &fault);
    if (!path)
        text_add(message, fault);
    return path ? open_in(LM_ID_NEWLM, path, RTLD_NOW, message) : NULL;
}

static struct namespace *add_namespace(Lmid_t *id, struct text *message)
{
    void *handle = bridge_library ? open_carried_bridge(message) : open_installed_bridge(message);
    if (!handle)
        return NULL;
    dlinfo(handle, RTLD_DI_LMID, id);
    const struct bridge_request request = {handle, dlmopen(*id, LIBC_SO, RTLD_LAZY | RTLD_NOLOAD),
                                           os_library_symbol};
    struct namespace *added = &namespaces[namespace_count];
    added->bridge = ((bridge_start_function)dlsym(handle, BRIDGE_START))(&request);
    namespace_count++;
    return added;
}

void *os_driver_isolate(const char *path, bool allows_unresolved, struct text *message)
{
    uint64_t stamp = os_file_stamp(path);
    for (size_t i = 0; i < namespace_count; i++)
        if (namespaces[i].driver && namespaces[i].file_stamp == stamp)
            return namespaces[i].driver;
    Lmid_t id;
    struct namespace *added = namespace_count < MOST_NAMESPACES ? add_namespace(&id, message) : NULL;
    if (!added)
        return NULL;
    struct text runtime;
    text_init(&runtime);
    if (locate_better_runtime(path, &runtime) && !dlmopen(id, runtime.data, RTLD_LAZY))
        dlerror();
    text_free(&runtime);
    added->file_stamp = stamp;
    return added->driver = open_in(id, path, allows_unresolved ? RTLD_LAZY : RTLD_NOW, message);
}

void os_enter_isolated(void)
{
    for (size_t i = 0, count = namespace_count; i < count; i++)
        namespaces[i].bridge->enter();
}

int isolation_each_module(module_visitor visit, void *context)
{
    int result = 0;
    for (size_t i = 0; i < namespace_count && !result; i++)
        result = namespaces[i].bridge->each_module(visit, context);
    return result;
}

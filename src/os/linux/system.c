#include "base/span.h"
#include "os/posix/posix.h"

#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

const char os_library_path_variable[] = "LD_LIBRARY_PATH";
const char *const os_vendor_folders[] = {CLUTCH_VENDOR_FOLDERS, NULL};
const char *const os_layer_folders[] = {CLUTCH_LAYER_FOLDERS, NULL};
const bool os_prefers_conda_drivers = false;

const char *os_own_opencl(void)
{
    return NULL;
}

char **posix_environment(void)
{
    return environ;
}

/* The library is linked with -z nodelete. */
void os_stay_resident(void)
{
}

bool os_is_privileged(void)
{
    return getauxval(AT_SECURE) != 0;
}

bool os_is_system_library_folder(const char *folder)
{
    const char *rest = starts_with(folder, "/usr/") ? folder + strlen("/usr") : folder;
    if (starts_with(rest, "/lib/"))
        return strstr(rest, "-linux-") && !strchr(rest + strlen("/lib/"), '/');
    return strcmp(rest, "/lib") == 0 || strcmp(rest, "/lib64") == 0 || strcmp(rest, "/lib32") == 0;
}

/* The tracer asks on every call, so the system call's answer is kept. A key does that without
 * thread-local storage, which would make the library need the dynamic linker's own symbols. */
static pthread_key_t thread_id_key;
static atomic_bool has_thread_id_key;

static void forget_thread_id(void)
{
    pthread_setspecific(thread_id_key, NULL);
}

static void make_thread_id_key(void)
{
    has_thread_id_key =
        pthread_key_create(&thread_id_key, NULL) == 0 && pthread_atfork(NULL, NULL, forget_thread_id) == 0;
}

uint64_t os_thread_id(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!has_thread_id_key)
        pthread_once(&once, make_thread_id_key);
    uintptr_t id = has_thread_id_key ? (uintptr_t)pthread_getspecific(thread_id_key) : 0;
    if (!id) {
        id = (uintptr_t)syscall(SYS_gettid);
        if (has_thread_id_key)
            pthread_setspecific(thread_id_key, (void *)id);
    }
    return id;
}

bool os_read_memory(void *copy, const void *address, size_t size)
{
    struct os_shield shield;
    struct iovec to = {copy, size}, from = {(void *)address, size};
    os_shield_raise(&shield);
    ssize_t count = process_vm_readv(getpid(), &to, 1, &from, 1, 0);
    bool is_unsupported = count < 0 && errno != EFAULT; /* under emulators and in some sandboxes */
    bool readable =
        is_unsupported ? posix_read_memory_through_pipe(copy, address, size) : (size_t)count == size;
    os_shield_lower(&shield);
    return readable;
}

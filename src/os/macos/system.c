#include "os/posix/posix.h"

#include <crt_externs.h>
#include <pthread.h>
#include <unistd.h>

const char os_library_path_variable[] = "DYLD_LIBRARY_PATH";
const char *const os_vendor_folders[] = {CLUTCH_VENDOR_FOLDERS, NULL};
const char *const os_layer_folders[] = {CLUTCH_LAYER_FOLDERS, NULL};
/* The system has no ICD drivers of its own, so conda's are the usual ones. */
const bool os_prefers_conda_drivers = true;
const int posix_wait_flags = 0;

const char *os_own_opencl(void)
{
    return "/System/Library/Frameworks/OpenCL.framework/OpenCL";
}

char **posix_environment(void)
{
    return *_NSGetEnviron();
}

bool os_is_privileged(void)
{
    return issetugid() != 0;
}

bool os_is_system_library_folder(const char *folder)
{
    return strcmp(folder, "/usr/lib") == 0;
}

uint64_t os_thread_id(void)
{
    uint64_t id = 0;
    pthread_threadid_np(NULL, &id);
    return id;
}

bool os_read_memory(void *copy, const void *address, size_t size)
{
    struct os_shield shield;
    os_shield_raise(&shield);
    bool is_readable = posix_read_memory_through_pipe(copy, address, size);
    os_shield_lower(&shield);
    return is_readable;
}

/* Apple's frameworks abort in a child that has not called exec, so a trial would blame sound drivers. */
const bool posix_can_try_in_copy = false;

pid_t posix_fork_unnoticed(void)
{
    return -1;
}

size_t posix_awaited_addresses(pid_t child, uintptr_t *addresses,
                               size_t room) // NOLINT(*-non-const-parameter)
{
    (void)child, (void)addresses, (void)room;
    return 0;
}

void posix_unlock_streams(void)
{
}

void posix_detach_child(void)
{
    posix_close_descriptors_one_by_one();
}

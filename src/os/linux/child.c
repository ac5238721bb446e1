/* What a trial needs to know about a copy of the process, and about the process that it copies. */
#include "base/index.h"
#include "os/posix/posix.h"

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGEST_PROC_FILE = 16 * 1024 };

const bool posix_can_try_in_copy = true;
const int posix_wait_flags = __WALL;

/* The C library remembers each thread's id. If a copy kept the old one, its calls on pthread_self() would act
 * on the host's thread. glibc has told the kernel where it keeps the id, so the copy can renew it. */
pid_t posix_fork_unnoticed(void)
{
#ifdef __GLIBC__
    /* The kernel writes a pointer of its own size, which is twice ours in a 32-bit process on a 64-bit one.
     */
    pid_t *answer[2] = {NULL, NULL};
    pid_t *remembered_id = prctl(PR_GET_TID_ADDRESS, answer) == 0 ? answer[0] : NULL;
    if (remembered_id && *remembered_id == syscall(SYS_gettid)) {
        long child = syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L); /* without an exit signal */
        if (child == 0)
            *remembered_id = (pid_t)syscall(SYS_gettid);
        if (child >= 0)
            return (pid_t)child;
    }
#endif
    /* This renews the id and runs no handlers, but the host gets a SIGCHLD. */
    pid_t (*plain_fork)(void) = (pid_t(*)(void))os_global_symbol("_Fork");
    return plain_fork ? plain_fork() : fork();
}

void posix_detach_child(void)
{
    enum { CLOSE_RANGE = 436 }; /* the same on all architectures; older headers lack it */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (syscall(CLOSE_RANGE, STDERR_FILENO + 1, ~0U, 0) != 0)
        posix_close_descriptors_one_by_one();
}

void posix_unlock_streams(void)
{
    __fsetlocking(stdout, FSETLOCKING_BYCALLER);
    __fsetlocking(stderr, FSETLOCKING_BYCALLER);
}

struct wait_search {
    pid_t child;
    uintptr_t *addresses;
    size_t count, room;
};

/* The file holds the number of the system call that the thread is in, and then its arguments. */
static void note_thread(const char *thread, void *context)
{
    struct wait_search *search = context;
    struct text path, call;
    char *arguments;
    text_init(&path);
    text_init(&call);
    text_format(&path, "/proc/%ld/task/%s/syscall", (long)search->child, thread);
    if (search->count < search->room && os_read_file(path.data, LARGEST_PROC_FILE, &call) == 0 &&
        strtol(call.data, &arguments, 10) == SYS_futex)
        search->addresses[search->count++] = (uintptr_t)strtoull(arguments, NULL, 16);
    text_free(&path);
    text_free(&call);
}

size_t posix_awaited_addresses(pid_t child, uintptr_t *addresses, size_t room)
{
    struct wait_search search = {child, addresses, 0, room};
    char folder[32];
    snprintf(folder, sizeof folder, "/proc/%ld/task", (long)child);
    os_list_folder(folder, note_thread, &search);
    return search.count;
}

uint64_t os_limits_stamp(void)
{
    /* A restart may bring another kernel module, and a control group has limits and devices of its own. */
    static const char *const files[] = {"/proc/sys/kernel/random/boot_id", "/proc/self/cgroup",
                                        "/proc/self/limits"};
    struct text facts;
    cpu_set_t processors = {0};
    text_init(&facts);
    text_format(&facts, "%lu %lu ", (unsigned long)geteuid(), (unsigned long)getegid());
    for (size_t i = 0; i < COUNT_OF(files); i++)
        os_read_file(files[i], LARGEST_PROC_FILE, &facts);
    sched_getaffinity(0, sizeof processors, &processors);
    uint64_t stamp =
        hash_bytes(hash_bytes(HASH_SEED, facts.data, facts.length), &processors, sizeof processors);
    text_free(&facts);
    return stamp;
}

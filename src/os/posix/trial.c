#include "os/posix/posix.h"
#include "os/restraint.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ATTEMPTS = 8, UNNOTICED_ATTEMPTS = 2, MOST_SUSPECTS = 32 };
enum { READY_LIMIT_MS = 500, POLL_US = 500, REAP_POLLS = 2000, EXIT_CALLED = 255 };

/* Parent and child share memory instead of a pipe, which a driver could close or pass on. */
struct shared {
    struct os_trial_progress progress;
    atomic_bool ready, finished;
    /* The locks that earlier copies hung on, and that were there before the drivers ran. */
    size_t suspect_count;
    uintptr_t suspects[MOST_SUSPECTS];
    max_align_t results[];
};

void posix_close_descriptors_one_by_one(void)
{
    enum { MOST_DESCRIPTORS = 4096 };
    for (int file = STDERR_FILENO + 1; file < MOST_DESCRIPTORS; file++)
        close(file);
}

/* Runs before the host's exit handlers, which must not run in the copy. */
static void leave_at_once(void)
{
    _exit(EXIT_CALLED);
}

static void cut_loose_from_host(void)
{
    /* Linux ignores a limit of 0 where a program collects core dumps, and takes 1 to mean none. */
    setpgid(0, 0);
    if (setrlimit(RLIMIT_CORE, &(struct rlimit){1, 1}) != 0)
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    int nothing = open("/dev/null", O_RDWR);
    for (int file = STDIN_FILENO; file <= STDERR_FILENO; file++)
        dup2(nothing, file);
    posix_detach_child();
    posix_unlock_streams();
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* A lock that another thread held at the fork stays held in the copy. Taking the C library's main
 * ones first makes that look like a child that never got ready, not like a driver that hangs. */
static void take_library_locks(void)
{
    enum { PAST_THREAD_CACHE = 8192 };
    void *volatile block = malloc(PAST_THREAD_CACHE);
    free(block);
    FILE *file = fopen("/dev/null", "r");
    if (file)
        fclose(file);
    struct os_module module;
    os_module_at((const void *)take_library_locks, &module);
    dlopen(NULL, RTLD_NOW);
    atexit(leave_at_once);
}

/* Every kind of lock has a word that is 0 while it is free, and it is this word that a thread waits on. */
static bool has_inherited_held_lock(const struct shared *shared)
{
    for (size_t i = 0; i < shared->suspect_count; i++) {
        int word;
        if (os_read_memory(&word, (const void *)shared->suspects[i], sizeof word) && word)
            return true;
    }
    return false;
}

/* A copy that hangs on a lock may be waiting for one of the host's threads, which it does not have. The next
 * copy sees whether that lock is held from the start. Gives whether there is such a lock to look at. */
static bool has_new_suspect(pid_t child, struct shared *shared)
{
    uintptr_t awaited[MOST_SUSPECTS];
    size_t known = shared->suspect_count;
    for (size_t i = os_is_only_thread() ? 0 : posix_awaited_addresses(child, awaited, MOST_SUSPECTS);
         i-- > 0;) {
        int word;
        bool is_new = shared->suspect_count < MOST_SUSPECTS;
        for (size_t j = 0; j < shared->suspect_count; j++)
            is_new &= shared->suspects[j] != awaited[i];
        if (is_new && os_read_memory(&word, (const void *)awaited[i], sizeof word))
            shared->suspects[shared->suspect_count++] = awaited[i];
    }
    return shared->suspect_count > known;
}

/* True once the child is gone. The status is lost if the host reaped it. */
static bool reap(pid_t child, int *status)
{
    pid_t reaped = waitpid(child, status, WNOHANG | posix_wait_flags);
    return reaped == child || (reaped < 0 && errno != EINTR);
}

static struct os_trial supervise(pid_t child, struct shared *shared, unsigned limit_ms)
{
    int status = 0;
    unsigned step = 0;
    bool ended = false;
    for (uint64_t since = os_monotonic_ns(); !(ended = reap(child, &status)); os_sleep_us(POLL_US)) {
        uint64_t now = os_monotonic_ns();
        if (shared->progress.step != step)
            step = shared->progress.step, since = now;
        else if ((now - since) / 1000000 >= (shared->ready ? limit_ms : READY_LIMIT_MS))
            break;
    }
    bool is_in_doubt = !ended && shared->ready && has_new_suspect(child, shared);
    kill(-child, SIGKILL); /* with whatever the drivers started */
    if (!ended)
        kill(child, SIGKILL);
    /* One that is stuck inside the kernel cannot be killed, and is left behind. */
    for (int polls = 0; !ended && polls < REAP_POLLS && !reap(child, &status); polls++)
        os_sleep_us(POLL_US);

    if (shared->finished || !shared->progress.step || is_in_doubt)
        return (struct os_trial){.end = shared->finished ? OS_TRIAL_FINISHED : OS_TRIAL_IMPOSSIBLE};
    if (!ended)
        return (struct os_trial){OS_TRIAL_HUNG, shared->progress.step, 0};
    if (WIFSIGNALED(status))
        return (struct os_trial){OS_TRIAL_SIGNALLED, shared->progress.step, (unsigned)WTERMSIG(status)};
    return (struct os_trial){OS_TRIAL_EXITED, shared->progress.step, (unsigned)WEXITSTATUS(status)};
}

struct os_trial os_run_trial(void (*body)(struct os_trial_progress *progress, void *context), void *context,
                             unsigned limit_ms, void *results, size_t size)
{
    struct os_trial trial = {.end = OS_TRIAL_IMPOSSIBLE};
    size_t whole_size = sizeof(struct shared) + size;
    struct shared *shared = posix_can_try_in_copy && os_trials_are_allowed()
                                ? mmap(NULL, whole_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0)
                                : MAP_FAILED;
    if (shared == MAP_FAILED)
        return trial;
    shared->progress.results = shared->results;
    for (int attempt = 0; attempt < ATTEMPTS && trial.end == OS_TRIAL_IMPOSSIBLE; attempt++) {
        sigset_t all, before; /* none of the host's handlers may run in the copy */
        shared->progress.step = 0;
        shared->ready = false;
        memset(shared->results, 0, size);
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        /* A first call from a constructor holds the dynamic linker's lock, which only a real fork frees. */
        pid_t child = attempt < UNNOTICED_ATTEMPTS || shared->suspect_count ? posix_fork_unnoticed() : fork();
        if (child == 0) {
            cut_loose_from_host();
            take_library_locks();
            if (has_inherited_held_lock(shared))
                _exit(0);
            shared->ready = true;
            body(&shared->progress, context);
            shared->finished = true;
            _exit(0);
        }
        pthread_sigmask(SIG_SETMASK, &before, NULL);
        if (child < 0)
            break;
        trial = supervise(child, shared, limit_ms);
    }
    memcpy(results, shared->results, size);
    munmap(shared, whole_size);
    return trial;
}

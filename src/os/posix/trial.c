#include "os/posix/posix.h"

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

enum { ATTEMPTS = 8, READY_LIMIT_MS = 500, POLL_US = 500, REAP_POLLS = 2000, EXIT_CALLED = 255 };

/* Parent and child share memory instead of a pipe, which a driver could close or pass on. */
struct shared {
    atomic_uint step;
    atomic_bool ready, finished;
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
    const struct rlimit no_core = {0, 0};
    setpgid(0, 0);
    setrlimit(RLIMIT_CORE, &no_core);
    int nothing = open("/dev/null", O_RDWR);
    for (int file = STDIN_FILENO; file <= STDERR_FILENO; file++)
        dup2(nothing, file);
    posix_detach_child();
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
        if (shared->step != step)
            step = shared->step, since = now;
        else if ((now - since) / 1000000 >= (shared->ready ? limit_ms : READY_LIMIT_MS))
            break;
    }
    kill(-child, SIGKILL); /* with whatever the drivers started */
    if (!ended)
        kill(child, SIGKILL);
    /* One that is stuck inside the kernel cannot be killed, and is left behind. */
    for (int polls = 0; !ended && polls < REAP_POLLS && !reap(child, &status); polls++)
        os_sleep_us(POLL_US);

    if (shared->finished || !shared->step)
        return (struct os_trial){.end = shared->finished ? OS_TRIAL_FINISHED : OS_TRIAL_IMPOSSIBLE};
    if (!ended)
        return (struct os_trial){OS_TRIAL_HUNG, shared->step, 0};
    if (WIFSIGNALED(status))
        return (struct os_trial){OS_TRIAL_SIGNALLED, shared->step, (unsigned)WTERMSIG(status)};
    return (struct os_trial){OS_TRIAL_EXITED, shared->step, (unsigned)WEXITSTATUS(status)};
}

struct os_trial os_run_trial(void (*body)(atomic_uint *step, void *context), void *context, unsigned limit_ms)
{
    struct os_trial trial = {.end = OS_TRIAL_IMPOSSIBLE};
    struct shared *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
    if (shared == MAP_FAILED)
        return trial;
    for (int attempt = 0; attempt < ATTEMPTS && trial.end == OS_TRIAL_IMPOSSIBLE && !shared->ready;
         attempt++) {
        sigset_t all, before; /* none of the host's handlers may run in the copy */
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        pid_t child = posix_fork_unnoticed();
        if (child == 0) {
            cut_loose_from_host();
            take_library_locks();
            shared->ready = true;
            body(&shared->step, context);
            shared->finished = true;
            _exit(0);
        }
        pthread_sigmask(SIG_SETMASK, &before, NULL);
        if (child > 0)
            trial = supervise(child, shared, limit_ms);
    }
    munmap(shared, sizeof *shared);
    return trial;
}

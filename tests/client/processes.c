/* Scenarios that need Unix: forks, signals, descriptors and second copies of the loader. */
#include "client.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

static void in_child(void (*work)(void))
{
    int status;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        work();
        exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void fail_and_list(void)
{
    CHECK(clFlush(NULL) == CL_INVALID_COMMAND_QUEUE);
    list_platforms();
}

SCENARIO(fork_after)
{
    struct session session = open_session(platform_at(0));
    in_child(fail_and_list);
    close_session(session);
}

static void *start_loader(void *unused)
{
    platform_at(0);
    return unused;
}

static pthread_t thread_inside_discovery(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, start_loader, NULL) == 0);
    while (access("starting", F_OK) != 0)
        usleep(1000);
    return thread;
}

SCENARIO(fork_during)
{
    pthread_t thread = thread_inside_discovery();
    in_child(list_platforms);
    pthread_join(thread, NULL);
}

SCENARIO(cancel_during)
{
    pthread_t thread = thread_inside_discovery();
    pthread_cancel(thread);
    pthread_join(thread, NULL);
    list_platforms();
}

static void *call_for_ever(void *queue)
{
    for (;;)
        OK(clFinish(queue));
    return NULL;
}

SCENARIO(threads_at_exit)
{
    static struct session session;
    session = open_session(platform_at(0));
    for (int i = 0; i < 3; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, call_for_ever, session.queue) == 0 &&
              pthread_detach(thread) == 0);
    }
    usleep(5000);
}

static volatile sig_atomic_t signals_seen;

static void count_signal(int number)
{
    (void)number;
    signals_seen++;
}

static int open_descriptors(void)
{
    int count = 0;
    for (int file = 0; file < 1024; file++)
        count += fcntl(file, F_GETFD) >= 0;
    return count;
}

static void note_exit(void)
{
    FILE *file = fopen("exits", "a");
    CHECK(file && fputs("exit\n", file) >= 0 && fclose(file) == 0);
}

SCENARIO(host_is_untouched)
{
    struct sigaction action;
    sigset_t mask;
    int status, descriptors = open_descriptors();
    pid_t own_child = fork();
    if (own_child == 0)
        _exit(42);
    siginfo_t ended;
    CHECK(waitid(P_PID, (id_t)own_child, &ended, WEXITED | WNOWAIT) == 0);
    signal(SIGCHLD, count_signal);
    atexit(note_exit);
    errno = EDOM;
    cl_uint count;
    clGetPlatformIDs(0, NULL, &count);
    CHECK(errno == EDOM && !dlerror() && open_descriptors() == descriptors);
    CHECK(sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == count_signal);
    CHECK(sigprocmask(SIG_BLOCK, NULL, &mask) == 0 && !sigismember(&mask, SIGCHLD));
    CHECK(wait(&status) == own_child && WEXITSTATUS(status) == 42 && wait(NULL) < 0);
    printf("signals: %d\n", (int)signals_seen);
    list_platforms();
}

SCENARIO(closed_pipe)
{
    int ends[2];
    sigset_t pending;
    CHECK(pipe(ends) == 0 && dup2(ends[1], STDERR_FILENO) >= 0 && close(ends[0]) == 0);
    list_platforms();
    CHECK(sigpending(&pending) == 0 && !sigismember(&pending, SIGPIPE));
}

SCENARIO(file_size_limit)
{
    const struct rlimit limit = {1024, RLIM_INFINITY}, none = {RLIM_INFINITY, RLIM_INFINITY};
    CHECK(setrlimit(RLIMIT_FSIZE, &limit) == 0);
    list_platforms();
    CHECK(setrlimit(RLIMIT_FSIZE, &none) == 0);
}

SCENARIO(change_folder)
{
    CHECK(chdir("/") == 0);
    list_platforms();
}

/* two_loaders OTHER-LOADER: handles pass both ways, and the other is then closed. */
SCENARIO(two_loaders)
{
    void *other = dlopen(arguments[0], RTLD_NOW | RTLD_LOCAL);
    CHECK(other);
#define THEIR(name) ((api_##name)dlsym(other, #name))
    cl_platform_id platform;
    struct session ours = {0}, theirs;
    if (!arguments[1]) {
        ours = open_session(platform_at(0));
        if (!strstr(arguments[0], "ocl-icd"))
            OK(THEIR(clFinish)(ours.queue)); /* its very first call */
    }
    OK(THEIR(clGetPlatformIDs)(1, &platform, NULL));
    OK(THEIR(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &theirs.device, NULL));
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    CHECK(theirs.context = THEIR(clCreateContext)(NULL, 1, &theirs.device, NULL, NULL, NULL));
    CHECK(theirs.queue = THEIR(clCreateCommandQueue)(theirs.context, theirs.device, 0, NULL));
    if (arguments[1]) /* ours is then to find no driver itself */
        setenv("OCL_ICD_VENDORS", arguments[1], 1);
    else
        OK(THEIR(clFinish)(ours.queue));
    CHECK(dlclose(other) == 0);
    OK(clReleaseContext(clCreateContext(properties, 1, &theirs.device, NULL, NULL, NULL)));
    printf("flush=%d\n", clFlush(theirs.queue));
    close_session(theirs);
    if (ours.queue)
        close_session(ours);
}

static long resident_pages(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(file && fgets(line, sizeof line, file) && fclose(file) == 0);
    return strtol(strchr(line, ' '), NULL, 10);
}

SCENARIO(reload)
{
    long before = 0;
    for (int cycle = 0; cycle < 2000; cycle++) {
        void *other = dlopen(arguments[0], RTLD_NOW | RTLD_LOCAL);
        cl_uint count = 0;
        CHECK(other && THEIR(clGetPlatformIDs)(0, NULL, &count) == CL_SUCCESS && dlclose(other) == 0);
        before = cycle == 100 ? resident_pages() : before;
    }
    printf("grown: %s\n", resident_pages() - before > 64 ? "yes" : "no");
}

SCENARIO(churn)
{
    struct session session = open_session(platform_at(0));
    long before = 0;
    for (int cycle = 0; cycle < 50000; cycle++) {
        OK(clReleaseEvent(clCreateUserEvent(session.context, NULL)));
        CHECK(clEnqueueTask(NULL, (cl_kernel)(uintptr_t)(0x10000 + 8 * cycle), 0, NULL, NULL) != CL_SUCCESS);
        before = cycle == 100 ? resident_pages() : before;
    }
    printf("grown: %s\n", resident_pages() - before > 64 ? "yes" : "no");
    close_session(session);
}

/* starve N: the Nth allocation from now fails. */
SCENARIO(starve)
{
    long *countdown = dlsym(RTLD_DEFAULT, "allocations_until_failure");
    cl_platform_id platforms[64];
    cl_uint count = 0;
    CHECK(countdown);
    *countdown = strtol(arguments[0], NULL, 10);
    cl_int status = clGetPlatformIDs(64, platforms, &count);
    bool has_failed = *countdown == 0;
    *countdown = 0;
    CHECK(count ? status == CL_SUCCESS
                : status == CL_OUT_OF_HOST_MEMORY || status == CL_PLATFORM_NOT_FOUND_KHR);
    for (cl_uint i = 0; i < count; i++)
        close_session(open_session(platforms[i]));
    clGetDiscoveryRecordCLUTCH_fn get =
        (clGetDiscoveryRecordCLUTCH_fn)clGetExtensionFunctionAddress(CLUTCH_GET_RECORD_NAME);
    for (cl_uint i = 0; get(i); i++)
        CHECK(*get(i)->verdict_name && *get(i)->reason);
    printf("starved: %s, with %u\n", has_failed ? "yes" : "no", count);
}

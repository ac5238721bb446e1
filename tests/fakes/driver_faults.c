#include "driver.h"

#include <pthread.h>
#include <signal.h>

static void *call_loader(void *list_platforms)
{
    cl_uint count;
    ((api_clGetPlatformIDs)list_platforms)(0, NULL, &count);
    return NULL;
}

static void call_loader_from_thread(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, call_loader, fake_loader_function("clGetPlatformIDs")) == 0)
        pthread_join(thread, NULL);
}

static void crash(void)
{
#ifdef _WIN32
    TerminateProcess(GetCurrentProcess(), (UINT)EXCEPTION_ACCESS_VIOLATION);
#else
    signal(SIGSEGV, SIG_DFL); /* past a sanitizer's handler */
    raise(SIGSEGV);
#endif
}

static void ignore(int signal_number)
{
    (void)signal_number;
}

static void leave_traces(void)
{
    static char mark[128];
    if (*fake_option("mark") && snprintf(mark, sizeof mark, "%s=1", fake_option("mark")) > 0)
        putenv(mark);
    if (*fake_option("prints"))
        fputs("fake driver says hello\n", stderr);
    if (*fake_option("closes_stdout"))
        fclose(stdout);
    if (*fake_option("handler"))
        signal(SIGINT, ignore);
    FILE *journal = *fake_option("journal") ? fopen(fake_option("journal"), "ab") : NULL;
    if (journal) {
        fputs("loaded\n", journal);
        fclose(journal);
    }
}

#ifdef __linux__
static void use_thread_id(void)
{
    cpu_set_t first, before;
    clockid_t clock;
    struct timespec time;
    sched_getaffinity(0, sizeof before, &before);
    CPU_ZERO(&first);
    CPU_SET((size_t)sched_getcpu(), &first);
    pthread_setaffinity_np(pthread_self(), sizeof first, &first);
    sched_setaffinity(0, sizeof before, &before);
    if (pthread_getcpuclockid(pthread_self(), &clock) != 0 || clock_gettime(clock, &time) != 0)
        crash();
}

/* FAKE_HOST has the host's process id and the address of its lock. The host lets go once "starting" exists.
 */
static void take_lock(void)
{
    static pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
    char *address = "";
    const char *host = getenv("FAKE_HOST");
    FILE *sign = host && strtol(host, &address, 10) == getpid() ? fopen("starting", "w") : NULL;
    if (sign)
        fclose(sign);
    if (fake_option_is("lock", "stderr"))
        fprintf(stderr, "%c", '\n');
    if (fake_option_is("lock", "host"))
        pthread_mutex_lock((void *)(uintptr_t)strtoull(address, NULL, 16));
    while (fake_option_is("lock", "twice"))
        pthread_mutex_lock(&own);
}

static void misbehave_on_linux(const char *point)
{
    if (strcmp(point, "enumerate") == 0 && *fake_option("module") && !dlopen(fake_option("module"), RTLD_NOW))
        crash();
    if (strcmp(point, "enumerate") == 0 && *fake_option("thread_id"))
        use_thread_id();
    if (strcmp(point, "load") == 0 && *fake_option("lock"))
        take_lock();
    if (fake_option_is("fork", point) && fork() == 0)
        _exit(0);
}
#endif

void misbehave(const char *point)
{
    misbehave_extra(point);
    if (strcmp(point, "load") == 0)
        leave_traces();
    if (fake_option_is("crash", point) || (strcmp(point, "enumerate") == 0 && getenv(fake_option("clash"))))
        crash();
    if (fake_option_is("abort", point))
        abort();
    if (fake_option_is("exit", point))
        exit(3);
    while (fake_option_is("hang", point))
        sleep(1);
    if (fake_option_is("reenter", point))
        call_loader(fake_loader_function("clGetPlatformIDs"));
    if (fake_option_is("thread", point))
        call_loader_from_thread();
    if (fake_option_is("slow", point)) {
        FILE *sign = fopen("starting", "w");
        if (sign)
            fclose(sign);
        usleep((unsigned)strtoul(fake_option("ms"), NULL, 10) * 1000);
    }
#ifdef __linux__
    misbehave_on_linux(point);
#endif
}

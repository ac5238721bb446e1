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
    if (*fake_option("handler"))
        signal(SIGINT, ignore);
    FILE *journal = *fake_option("journal") ? fopen(fake_option("journal"), "ab") : NULL;
    if (journal) {
        fputs("loaded\n", journal);
        fclose(journal);
    }
}

void misbehave(const char *point)
{
    if (strcmp(point, "load") == 0)
        leave_traces();
    if (fake_option_is("crash", point) || (strcmp(point, "enumerate") == 0 && getenv(fake_option("clash"))))
        crash();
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
#ifndef _WIN32
    if (fake_option_is("fork", point) && fork() == 0)
        _exit(0);
#endif
}

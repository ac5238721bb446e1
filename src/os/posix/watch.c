#include "os/watch.h"

#include "os/os.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

static void *run_body(void *body)
{
    ((void (*)(void))body)();
    return NULL;
}

bool os_start_thread(void (*body)(void))
{
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool has_started = pthread_create(&thread, NULL, run_body, (void *)body) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (has_started)
        pthread_detach(thread);
    return has_started;
}

/* SIGFPE is left alone, since pocl lives through it to let kernels divide by zero. */
static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL};
static struct sigaction earlier[COUNT_OF(fatal_signals)];
static void (*_Atomic speaker)(const char *signal_name);

static atomic_bool has_spoken, is_listening;

static void on_fatal_signal(int number, siginfo_t *info, void *context)
{
    enum { LONGEST_SPEECH_MS = 500 };
    int error = errno;
    size_t i = 0;
    while (fatal_signals[i] != number)
        i++;
    void (*last_words)(const char *) = atomic_exchange(&speaker, NULL);
    if (last_words) {
        last_words(os_signal_name((unsigned)number));
        has_spoken = true;
    }
    /* A kernel faults on all of the driver's threads at once, and the first to go on ends the process. */
    for (int waited = 0; !has_spoken && waited < LONGEST_SPEECH_MS; waited++)
        os_sleep_us(1000);
    errno = error;
    if (earlier[i].sa_handler == SIG_DFL || earlier[i].sa_handler == SIG_IGN) {
        sigaction(number, &earlier[i], NULL);
        raise(number);
        return;
    }
    if ((unsigned)earlier[i].sa_flags & SA_RESETHAND)
        signal(number, SIG_DFL);
    if (earlier[i].sa_flags & SA_SIGINFO)
        earlier[i].sa_sigaction(number, info, context);
    else
        earlier[i].sa_handler(number);
}

void os_on_crash(void (*last_words)(const char *signal_name))
{
    /* Java's machine takes SIGSEGV in the course of ordinary work. */
    if (os_global_symbol("JNI_GetCreatedJavaVMs"))
        return;
    has_spoken = false;
    speaker = last_words;
    if (atomic_exchange(&is_listening, true))
        return;
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        sigaction(fatal_signals[i], NULL, &earlier[i]);
        struct sigaction ours = earlier[i];
        ours.sa_sigaction = on_fatal_signal;
        ours.sa_flags = SA_SIGINFO | SA_ONSTACK | (ours.sa_flags & (SA_NODEFER | SA_RESTART));
        sigaction(fatal_signals[i], &ours, NULL);
    }
}

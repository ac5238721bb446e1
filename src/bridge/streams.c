/* The namespace keeps its own stdio, since a FILE cannot pass between the two copies. The host's exit knows
 * nothing of its buffers. */
#include "bridge/host.h"

#include <signal.h>
#include <stdio.h>

static pid_t starter;

static void *do_nothing(void *unused)
{
    return unused;
}

/* glibc lets putc and the like skip their locks until it has made a thread, and this copy makes no other. */
static void turn_locks_on(void)
{
    pthread_t thread;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (own.pthread_create(&thread, NULL, do_nothing, NULL) == 0)
        pthread_join(thread, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void streams_start(void)
{
    starter = getpid();
    setvbuf(stdout, NULL, _IONBF, 0);
    turn_locks_on();
}

/* In glibc, fcloseall does what exit does: it flushes, and closes nothing. A forked child leaves that out,
 * because a thread that it does not have may hold the lock on the list of streams. */
__attribute__((destructor)) static void flush(void)
{
    if (getpid() == starter)
        fcloseall();
}

/* The system's mutex, made safe for a library that runs in other people's signal handlers, forks and exits.
 * A lock that is all 0 is ready for use. */
#ifndef CLUTCH_OS_LOCK_H
#define CLUTCH_OS_LOCK_H

#include "os/os.h"

#include <stdatomic.h>
#ifndef _WIN32
#include <pthread.h>
#endif

struct lock {
#ifdef _WIN32
    void *mutex; /* an SRWLOCK */
#else
    pthread_mutex_t mutex;
#endif
    atomic_uintptr_t owner;
    unsigned depth;
    atomic_bool is_prepared, is_abandoned;
};

/* The holder may take it again, as happens when a signal handler calls exit. */
void lock_take(struct lock *lock);
/* A forked child may release a lock whichever thread held it, and also one that was free. */
void lock_release(struct lock *lock);

/* For the exit, when a lock's holder may never run again: from now on, a lock that stays taken for half a
 * second is given up, and guards nothing any more. */
void locks_stop_waiting(void);

#endif

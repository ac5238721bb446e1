/* A lock for short sections. It needs no set-up, and a forked child may simply release it. */
#ifndef CLUTCH_OS_LOCK_H
#define CLUTCH_OS_LOCK_H

#include "os/os.h"

#include <stdatomic.h>

struct lock {
    atomic_bool held;
};

static inline void lock_take(struct lock *lock)
{
    enum { SPINS = 200, NAP_US = 20 };
    for (unsigned spins = 0; lock->held || atomic_exchange_explicit(&lock->held, true, memory_order_acquire);
         spins++) {
        if (spins > SPINS && os_other_threads_are_gone())
            return;
        if (spins > SPINS)
            os_sleep_us(NAP_US);
    }
}

static inline void lock_release(struct lock *lock)
{
    atomic_store_explicit(&lock->held, false, memory_order_release);
}

#endif

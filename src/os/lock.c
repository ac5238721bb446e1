#include "os/lock.h"

enum { PATIENCE_MS = 500 };

#ifdef _WIN32
#include <windows.h>

#define mutex_take(lock) AcquireSRWLockExclusive((SRWLOCK *)&(lock)->mutex)
#define mutex_try(lock) TryAcquireSRWLockExclusive((SRWLOCK *)&(lock)->mutex)
#define mutex_release(lock) ReleaseSRWLockExclusive((SRWLOCK *)&(lock)->mutex)
#define mutex_reset(lock) InitializeSRWLock((SRWLOCK *)&(lock)->mutex)
#else
#define mutex_take(lock) pthread_mutex_lock(&(lock)->mutex)
#define mutex_try(lock) (pthread_mutex_trylock(&(lock)->mutex) == 0)
#define mutex_release(lock) pthread_mutex_unlock(&(lock)->mutex)
#define mutex_reset(lock) pthread_mutex_init(&(lock)->mutex, NULL)
#endif

static atomic_bool is_exiting;

/* Only on macOS is a mutex of zeros not a valid one. */
static void prepare(struct lock *lock)
{
#ifdef __APPLE__
    static pthread_mutex_t preparing = PTHREAD_MUTEX_INITIALIZER;
    if (lock->is_prepared)
        return;
    pthread_mutex_lock(&preparing);
    if (!lock->is_prepared)
        mutex_reset(lock);
    lock->is_prepared = true;
    pthread_mutex_unlock(&preparing);
#else
    (void)lock;
#endif
}

static bool take_or_abandon(struct lock *lock)
{
    for (unsigned waited_ms = 0; !lock->is_abandoned; waited_ms++) {
        if (mutex_try(lock))
            return true;
        if (waited_ms == PATIENCE_MS || os_other_threads_are_gone())
            lock->is_abandoned = true;
        else
            os_sleep_us(1000);
    }
    return false;
}

void lock_take(struct lock *lock)
{
    uintptr_t self = os_thread_token();
    if (atomic_load_explicit(&lock->owner, memory_order_relaxed) == self) {
        lock->depth++;
        return;
    }
    prepare(lock);
    if (!is_exiting && !os_other_threads_are_gone())
        mutex_take(lock);
    else if (!take_or_abandon(lock))
        return;
    atomic_store_explicit(&lock->owner, self, memory_order_relaxed);
}

void lock_release(struct lock *lock)
{
    bool is_owner = atomic_load_explicit(&lock->owner, memory_order_relaxed) == os_thread_token();
    if (is_owner && lock->depth) {
        lock->depth--;
    } else if (is_owner) {
        atomic_store_explicit(&lock->owner, 0, memory_order_relaxed);
        mutex_release(lock);
    } else if (!lock->is_abandoned) { /* in a forked child */
        lock->owner = 0;
        lock->depth = 0;
        mutex_reset(lock);
    }
}

void locks_stop_waiting(void)
{
    is_exiting = true;
}

#include "tools/device/profile/watcher.h"

#include "os/watch.h"
#include "tools/device/profile/process.h"
#include "tools/device/profile/sweep.h"
#include "tools/device/profile/timeline.h"

#include <stdlib.h>

enum { NAP_US = 10000, NAPS_PER_ROUND = 5, IDLE_ROUNDS = 10, EXIT_NAP_US = 500, EXIT_NAPS = 1000 };

static atomic_bool is_running, is_exiting;

static bool has_work_inlock(void)
{
    return sweep_is_needed_inlock() || timeline_has_unwritten_inlock();
}

static void watch(void)
{
    for (unsigned idle_rounds = 0;;) {
        for (unsigned naps = 0; naps < NAPS_PER_ROUND && !is_exiting; naps++)
            os_sleep_us(NAP_US);
        bool is_last = is_exiting;
        sweep_queues(SWEEP_IN_BACKGROUND);
        profile_lock();
        idle_rounds = has_work_inlock() ? 0 : idle_rounds + 1;
        timeline_write_inlock();
        is_last |= idle_rounds == IDLE_ROUNDS;
        is_running = !is_last;
        profile_unlock();
        if (is_last)
            return;
    }
}

void watcher_wake(void)
{
    if (!is_running && !is_exiting && !atomic_exchange(&is_running, true) && !os_start_thread(watch))
        is_running = false;
}

/* The exiting thread leaves the last sweep to the watcher, and waits for it only briefly: a signal handler
 * may have called exit while this thread was inside the driver. */
static void stop(void)
{
    is_exiting = true;
    for (unsigned naps = 0; is_running && naps < EXIT_NAPS && !os_other_threads_are_gone(); naps++)
        os_sleep_us(EXIT_NAP_US);
}

void watcher_stop_at_exit(void)
{
    static atomic_bool is_arranged;
    if (!atomic_exchange(&is_arranged, true))
        atexit(stop);
}

void watcher_continue_in_child(void)
{
    is_running = false;
}

#include "tools/model/watcher.h"

#include "os/watch.h"
#include "tools/model/completion.h"

#include <stdlib.h>

enum { NAP_US = 10000, NAPS_PER_ROUND = 5, IDLE_ROUNDS = 20, EXIT_NAP_US = 500, EXIT_NAPS = 1000 };

static atomic_bool is_running, is_exiting;

static bool tick(void)
{
    bool has_work = false;
    if (program_awaits_destructors) {
        completion_collect(COLLECT_IN_BACKGROUND);
        has_work = completion_is_pending();
    }
    for (const struct tool *const *tool = tools_on; *tool; tool++)
        has_work |= (*tool)->tick && (*tool)->tick();
    return has_work;
}

static void watch(void)
{
    for (unsigned idle_rounds = 0;;) {
        for (unsigned naps = 0; naps < NAPS_PER_ROUND && !is_exiting; naps++)
            os_sleep_us(NAP_US);
        bool is_last = is_exiting;
        idle_rounds = tick() ? 0 : idle_rounds + 1;
        if (!is_last && idle_rounds < IDLE_ROUNDS)
            continue;
        /* Work that came just before this has woken nobody, so it is looked for once more. */
        is_running = false;
        if (is_exiting || !tick() || atomic_exchange(&is_running, true))
            return;
    }
}

void watcher_wake(void)
{
    if (is_running || is_exiting || atomic_exchange(&is_running, true))
        return;
    os_stay_resident();
    if (!os_start_thread(watch))
        is_running = false;
}

/* The exiting thread leaves the last round to the watcher, and waits for it only briefly: a signal handler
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

static void continue_in_child(void)
{
    is_running = false;
}

void watcher_start(void)
{
    os_on_fork(NULL, NULL, continue_in_child);
}

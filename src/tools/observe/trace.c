/* The word `calls`. */
#include "tools/observe/trace.h"

#include "record/log.h"
#include "tools/report/call_lines.h"

/* The line is written before the driver is called, so that a crash or a hang leaves it as the thread's last.
 */
static void log_entry(struct call *call)
{
    trace_log_entry(call);
    call->began_ns = os_monotonic_ns();
    call_proceed(call);
}

uint64_t trace_duration_ns(const struct call *call, atomic_bool *is_charged)
{
    return call->duration_ns +
           (*is_charged || atomic_exchange(is_charged, true) ? 0 : tools_host.start_up_ns);
}

static void log_result(struct call *call)
{
    static atomic_bool is_charged;
    trace_log_result(call, trace_duration_ns(call, &is_charged));
}

const struct tool trace_tool = {
    .topics = LOG_CALLS, .timed_topics = LOG_CALLS, .around = log_entry, .after = log_result};

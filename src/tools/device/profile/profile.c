/* The tool behind the words `profile` and `timeline`. This file sends each call to the part that it concerns.
 */
#include "tools/device/profile/flight.h"
#include "tools/device/profile/memory.h"
#include "tools/device/profile/process.h"
#include "tools/device/profile/programs.h"
#include "tools/device/profile/queues.h"
#include "tools/device/profile/report.h"
#include "tools/device/profile/sweep.h"
#include "tools/model/watcher.h"
#include "tools/unknown.h"

#include <stdlib.h>

static void continue_in_child(void)
{
    ledger_leave_inlock();
    sweep_continue_in_child();
    timeline_continue_in_child();
    profile_unlock();
}

static void start(void)
{
    process_start();
    programs_start();
    timeline_start();
    os_on_fork(profile_lock, profile_unlock, continue_in_child);
}

/* Markers and barriers do no work, and some drivers count the time that they wait as theirs. */
static bool enqueues_work(const struct call *call)
{
    return call_does(call, DOES_ENQUEUE) && CALL_HAS(call, event_wait_list) &&
           call->slot != SLOT_clEnqueueMarkerWithWaitList && call->slot != SLOT_clEnqueueBarrierWithWaitList;
}

/* Many drivers start their devices only when these are listed or get a context. */
static void start_driver(struct call *call)
{
    uint64_t start_ns = os_monotonic_ns();
    call_proceed(call);
    uint64_t time_ns = os_monotonic_ns() - start_ns;
    profile_lock();
    totals_inlock()->start_up_ns += time_ns;
    profile_unlock();
}

static void route(struct call *call)
{
    switch (call->slot) {
    case SLOT_clGetDeviceIDs:
    case SLOT_clCreateContext:
    case SLOT_clCreateContextFromType: start_driver(call); break;
    case SLOT_clCreateCommandQueue:
    case SLOT_clCreateCommandQueueWithProperties: queues_create(call); break;
    case SLOT_clGetCommandQueueInfo: queues_get_info(call); break;
    case SLOT_clSetCommandQueueProperty: queues_set_property(call); break;
    case SLOT_clGetEventProfilingInfo: queues_get_profiling_info(call); break;
    case SLOT_clSetEventCallback: flight_set_callback(call); break;
    case SLOT_clReleaseCommandQueue:
    case SLOT_clReleaseContext:
        /* The profiler's events would keep the object alive, and some drivers finish a queue on its release.
         */
        sweep_queues(SWEEP_THOROUGH);
        call_proceed(call);
        sweep_queues(SWEEP_THOROUGH);
        break;
    case SLOT_clSetContextDestructorCallback:
    case SLOT_clSetMemObjectDestructorCallback:
    case SLOT_clSetProgramReleaseCallback:
        sweep_expect_destructor_callbacks();
        watcher_wake();
        call_proceed(call);
        break;
    default: call_proceed(call);
    }
}

static void book_wait(uint64_t start_ns)
{
    uint64_t time_ns = os_monotonic_ns() - start_ns;
    profile_lock();
    totals_inlock()->waits++;
    totals_inlock()->wait_ns += time_ns;
    profile_unlock();
}

static void around(struct call *call)
{
    uint64_t wait_start_ns = call_blocks(call) ? os_monotonic_ns() : 0;
    if (wait_start_ns)
        sweep_before_wait();
    if (enqueues_work(call))
        flight_enqueue(call);
    else if (call_does(call, DOES_BUILD))
        programs_build(call);
    else if (call_asks_for_references(call))
        sweep_and_count_references(call);
    else
        route(call);
    if (wait_start_ns)
        book_wait(wait_start_ns);
}

static void note_unknown_functions(void)
{
    struct text names;
    text_init(&names);
    unknown_add_names(&names, UNKNOWN_ENQUEUES | UNKNOWN_MAKES_OBJECTS);
    profile_lock();
    for (char *rest, *name = strtok_r(names.data, ",", &rest); name && ledger_inlock();
         name = strtok_r(NULL, ",", &rest))
        ledger_named(ledger_inlock(), ENTRY_UNSEEN, name + (*name == ' '));
    profile_unlock();
    text_free(&names);
}

static void after(struct call *call)
{
    uint64_t command = enqueues_work(call) && !call->has_failed ? flight_note_enqueued(call) : 0;
    if (CALL_HAS(call, func_name))
        note_unknown_functions();
    if (call_blocks(call))
        flight_note_wait(call);
    if (call->row->made == ARG_QUEUE) {
        queues_note_created(call);
        watcher_stop_at_exit();
    }
    if (call->row->made == ARG_PROGRAM || call->row->kinds[0] == ARG_PROGRAM)
        programs_note(call);
    if (!call->has_failed)
        memory_note(call);
    if (log_wants(LOG_TIMELINE))
        timeline_add_call(call, command);
}

static void forget(struct object *object)
{
    if (object->kind == ARG_QUEUE || object->kind == ARG_PROGRAM)
        free(object->state[TOOL_profile]);
}

static void log_report_event(const struct report_event *event, void *unused)
{
    (void)unused;
    if (event->field_count)
        log_event(event->name, event->fields, event->field_count, "%s", event->message);
    else
        log_for_people(event->name, "%s", event->message);
}

/* A forked child that did nothing of its own has nothing to report. */
static void finish(void)
{
    profile_lock();
    timeline_finish_inlock();
    bool has_report = log_wants(LOG_PROFILE) && (ledger_exists_inlock() || !log_is_in_forked_child());
    const struct ledger *ledger = has_report ? ledger_inlock() : NULL;
    if (ledger)
        report_ledger(ledger, &(struct report_reader){.take = log_report_event});
    profile_unlock();
}

static bool tick(void)
{
    sweep_queues(SWEEP_IN_BACKGROUND);
    profile_lock();
    bool has_work = sweep_is_needed_inlock() || timeline_has_unwritten_inlock();
    timeline_write_inlock();
    profile_unlock();
    return has_work;
}

const struct tool profile_tool = {
    .topics = LOG_PROFILE | LOG_TIMELINE,
    .timed_topics = LOG_TIMELINE,
    .ignores_own_calls = true,
    .start = start,
    .around = around,
    .after = after,
    .forget = forget,
    .tick = tick,
    .finish = finish,
};

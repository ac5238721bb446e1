/* The tool behind the words `profile` and `timeline`. This file sends each call to the part that it concerns.
 */
#include "tools/device/profile/flight.h"
#include "tools/device/profile/process.h"
#include "tools/device/profile/programs.h"
#include "tools/device/profile/queues.h"
#include "tools/device/profile/report.h"
#include "tools/model/completion.h"
#include "tools/model/watcher.h"
#include "tools/unknown.h"

#include <stdlib.h>

static void continue_in_child(void)
{
    ledger_leave_inlock();
    timeline_continue_in_child();
}

static void start(void)
{
    process_start();
    programs_start();
    timeline_start();
    os_on_fork(NULL, NULL, continue_in_child);
}

/* Markers, barriers and semaphores do no work, and some drivers count the time that they wait as theirs. */
static bool enqueues_work(const struct call *call)
{
    return call_does(call, DOES_ENQUEUE) && CALL_HAS(call, event_wait_list) &&
           call->slot != SLOT_clEnqueueMarkerWithWaitList &&
           call->slot != SLOT_clEnqueueBarrierWithWaitList && call->slot != SLOT_clEnqueueWaitSemaphoresKHR &&
           call->slot != SLOT_clEnqueueSignalSemaphoresKHR;
}

/* Many drivers start their devices only when these are listed or get a context. */
static void start_driver(struct call *call)
{
    uint64_t start_ns = os_monotonic_ns();
    call_proceed(call);
    uint64_t time_ns = os_monotonic_ns() - start_ns;
    objects_lock();
    totals_inlock()->start_up_ns += time_ns;
    objects_unlock();
}

static void route(struct call *call)
{
    switch (call->row->twin) {
    case SLOT_clGetDeviceIDs:
    case SLOT_clCreateContext:
    case SLOT_clCreateContextFromType: start_driver(call); break;
    case SLOT_clCreateCommandQueue:
    case SLOT_clCreateCommandQueueWithProperties: queues_create(call); break;
    case SLOT_clGetCommandQueueInfo: queues_get_info(call); break;
    case SLOT_clSetCommandQueueProperty: queues_set_property(call); break;
    case SLOT_clGetEventProfilingInfo: queues_get_profiling_info(call); break;
    case SLOT_clBuildProgram:
    case SLOT_clCompileProgram:
    case SLOT_clLinkProgram:
        programs_build(call);
        flight_note_build();
        break;
    default: call_proceed(call);
    }
}

static void around(struct call *call)
{
    const uint64_t wait_start_ns = call_blocks(call) ? os_monotonic_ns() : 0;
    if (wait_start_ns)
        flight_before_wait();
    if (enqueues_work(call))
        flight_enqueue(call);
    else
        route(call);
    if (!wait_start_ns)
        return;
    const uint64_t time_ns = os_monotonic_ns() - wait_start_ns;
    objects_lock();
    totals_inlock()->waits++;
    totals_inlock()->wait_ns += time_ns;
    objects_unlock();
}

static void note_unknown_functions(void)
{
    struct text names;
    text_init(&names);
    unknown_add_names(&names, UNKNOWN_ENQUEUES | UNKNOWN_MAKES_OBJECTS);
    objects_lock();
    for (char *rest, *name = strtok_r(names.data, ",", &rest); name && ledger_inlock();
         name = strtok_r(NULL, ",", &rest))
        ledger_named(ledger_inlock(), ENTRY_UNSEEN, name + (*name == ' '));
    objects_unlock();
    text_free(&names);
}

static void note_memory(void)
{
    static _Atomic uint64_t noted_bytes;
    if (objects_memory_bytes == noted_bytes)
        return;
    objects_lock();
    noted_bytes = objects_memory_bytes;
    if (noted_bytes > totals_inlock()->peak_memory)
        totals_inlock()->peak_memory = noted_bytes;
    if (log_wants(LOG_TIMELINE))
        timeline_add_memory_inlock(noted_bytes);
    objects_unlock();
}

static void after(struct call *call)
{
    if (enqueues_work(call) && !call->has_failed) {
        flight_note_first_use(call);
        watcher_wake();
    }
    if (call_blocks(call))
        flight_note_wait();
    if (CALL_HAS(call, func_name))
        note_unknown_functions();
    if (call->row->made == ARG_QUEUE)
        queues_note_created(call);
    if (call->row->made == ARG_PROGRAM || call->row->kinds[0] == ARG_PROGRAM)
        programs_note(call);
    note_memory();
    if (log_wants(LOG_TIMELINE))
        timeline_add_call(call, flight_is_timed(call) ? call->command->number : 0);
}

static void forget(struct object *object)
{
    if (object->kind == ARG_QUEUE)
        free(object->state[TOOL_profile]);
}

/* A run that hangs and is killed is to lose only its last moment. */
static bool tick(void)
{
    completion_collect(COLLECT_IN_BACKGROUND);
    objects_lock();
    const bool has_written = timeline_write_inlock();
    objects_unlock();
    return has_written || completion_is_pending();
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
    objects_lock();
    timeline_finish_inlock();
    bool has_report = log_wants(LOG_PROFILE) && (ledger_exists_inlock() || !log_is_in_forked_child());
    const struct ledger *ledger = has_report ? ledger_inlock() : NULL;
    if (ledger)
        report_ledger(ledger, &(struct report_reader){.take = log_report_event});
    objects_unlock();
}

const struct tool profile_tool = {
    .topics = LOG_PROFILE | LOG_TIMELINE,
    .timed_topics = LOG_TIMELINE,
    .needs = NEEDS_COMMANDS | NEEDS_RECIPES,
    .ignores_own_calls = true,
    .start = start,
    .around = around,
    .after = after,
    .forget = forget,
    .host_learns_inlock = flight_host_learns_inlock,
    .seen_inlock = flight_seen_inlock,
    .ended = flight_ended,
    .forget_command = flight_forget,
    .tick = tick,
    .finish = finish,
};

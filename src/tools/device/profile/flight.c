#include "tools/device/profile/flight.h"

#include "record/log.h"
#include "tools/device/profile/process.h"
#include "tools/device/profile/programs.h"
#include "tools/device/profile/sweep.h"
#include "tools/model/watcher.h"

#include <stdlib.h>

static bool has_just_waited; /* guarded by the profiler's lock */

/* Enqueuing */

static enum row_kind kind_of(const struct call *call)
{
    return call_does(call, DOES_LAUNCH)                                      ? ROW_KERNEL
           : call_does(call, DOES_READ | DOES_WRITE | DOES_COPY | DOES_FILL) ? ROW_TRANSFER
                                                                             : ROW_OTHER;
}

static struct work_size size_of(const struct call *call)
{
    const size_t *global = CALL_POINTER(call, global_work_size), *local = CALL_POINTER(call, local_work_size);
    struct work_size size = {.dimensions = global ? CALL_NUMBER(call, work_dim) : 0};
    for (unsigned i = 0; i < 3 && i < size.dimensions; i++) {
        size.global[i] = global[i];
        size.local[i] = local ? local[i] : 0;
    }
    return size;
}

/* The model has no name for a kernel that it did not see made. */
static const char *name_of(const struct call *call, char *room, size_t size)
{
    const struct object *kernel = CALL_OBJECT(call, kernel);
    if (!call_does(call, DOES_LAUNCH))
        return api_name(call->slot);
    if (kernel && kernel->name)
        return kernel->name;
    return BELOW(clGetKernelInfo)(CALL_POINTER(call, kernel), CL_KERNEL_FUNCTION_NAME, size, room, NULL) ==
                       CL_SUCCESS &&
                   memchr(room, '\0', size)
               ? room
               : "(unnamed kernel)";
}

/* The call's note is the profiler's own reference to the command's event. */
void flight_enqueue(struct call *call)
{
    const cl_event *wanted = CALL_POINTER(call, event);
    cl_event event = NULL;
    if (!wanted)
        CALL_SET(call, event, &event);
    call_proceed(call);
    if (call->has_failed)
        return;
    if (wanted && *wanted && BELOW(clRetainEvent)(*wanted) == CL_SUCCESS)
        event = *wanted;
    if (call->notes[TOOL_profile]) /* an outer tool has enqueued twice for one call */
        BELOW(clReleaseEvent)(call->notes[TOOL_profile]);
    call->notes[TOOL_profile] = event;
}

static uint64_t return_time(const struct call *call)
{
    return call->began_ns + call->duration_ns;
}

uint64_t flight_note_enqueued(const struct call *call)
{
    cl_event event = call->notes[TOOL_profile];
    char room[1024];
    const char *name = name_of(call, room, sizeof room);
    const struct work_size size = size_of(call);
    const uint64_t bytes = call_does(call, DOES_MOVE_BYTES) ? call_bytes(call) : 0;
    struct queue *queue = queue_of(CALL_OBJECT(call, command_queue));
    uint64_t number = 0;

    profile_lock();
    struct ledger *ledger = queue ? ledger_inlock() : NULL;
    struct entry *row = ledger ? ledger_row(ledger, device_entry_inlock(queue->device, ledger), kind_of(call),
                                            name, programs_of_kernel_inlock(CALL_OBJECT(call, kernel)))
                               : NULL;
    struct pending *command =
        row && event && queue->is_timed ? sweep_add_inlock(queue, event, call->made) : NULL;
    if (row)
        row_add_enqueued(&row->row, bytes, &size);
    if (command) {
        number = command->number;
        command->row = row;
        command->bytes = bytes;
        command->size = size;
        command->follows_wait = has_just_waited;
        command->enqueued_ns = call->began_ns;
        command->seen_ns = call_blocks(call) ? return_time(call) : 0;
        has_just_waited = false;
    } else if (row) {
        timeline_note_untimed_inlock(queue->device, row);
        row->row.untimed++;
    }
    bool is_sweep_due = sweep_is_due_inlock();
    profile_unlock();

    if (event && !number)
        BELOW(clReleaseEvent)(event);
    if (is_sweep_due)
        sweep_queues(SWEEP_THOROUGH);
    watcher_wake();
    return number;
}

/* Waiting */

static void mark_seen_inlock(const struct object *object, uint64_t enqueued_by_ns, uint64_t seen_ns)
{
    const struct queue *queue = object && object->kind == ARG_QUEUE ? object->state[TOOL_profile] : NULL;
    for (struct pending *command = queue ? queue->oldest : NULL;
         command && command->enqueued_ns <= enqueued_by_ns; command = command->next)
        if (!command->seen_ns)
            command->seen_ns = seen_ns;
}

static void mark_event_seen(cl_event handle, uint64_t seen_ns)
{
    struct object *event = objects_find(handle);
    profile_lock();
    struct pending *command = command_of_inlock(event);
    const struct queue *queue = command && event->parent ? event->parent->state[TOOL_profile] : NULL;
    if (queue && !queue->is_out_of_order && !command->seen_ns)
        mark_seen_inlock(event->parent, command->enqueued_ns, seen_ns);
    if (command && !command->seen_ns)
        command->seen_ns = seen_ns;
    profile_unlock();
    object_unpin(event);
}

/* The timeline must not draw a command as ending after the call that waited for it. */
static void mark_awaited(const struct call *call)
{
    const cl_event *events = CALL_POINTER(call, event_list);
    for (size_t i = 0; events && i < CALL_NUMBER(call, num_events); i++)
        mark_event_seen(events[i], return_time(call));
    const struct queue *queue = queue_of(CALL_OBJECT(call, command_queue));
    profile_lock();
    if (queue && (call->slot == SLOT_clFinish || !queue->is_out_of_order))
        mark_seen_inlock(queue->object, call->began_ns, return_time(call));
    profile_unlock();
}

void flight_note_wait(const struct call *call)
{
    if (log_wants(LOG_TIMELINE) && !call->has_failed)
        mark_awaited(call);
    profile_lock();
    has_just_waited = true;
    profile_unlock();
    sweep_queues(SWEEP_QUICK);
}

void flight_note_build(void)
{
    profile_lock();
    has_just_waited = false;
    profile_unlock();
}

/* Callbacks */

struct callback {
    api_event_notify notify;
    void *user_data;
    struct pending *command;
};

static void CL_CALLBACK run_callback(cl_event event, cl_int state, void *context)
{
    struct callback callback = *(struct callback *)context;
    free(context);
    callback.notify(event, state, callback.user_data);
    callback.command->callbacks--;
}

void flight_set_callback(struct call *call)
{
    struct callback *callback = CALL_NUMBER(call, pfn_notify) ? malloc(sizeof *callback) : NULL;
    profile_lock();
    struct pending *command = callback ? command_of_inlock(CALL_OBJECT(call, event)) : NULL;
    if (command)
        command->callbacks++;
    profile_unlock();
    if (command) {
        *callback = (struct callback){(api_event_notify)(uintptr_t)CALL_NUMBER(call, pfn_notify),
                                      CALL_POINTER(call, user_data), command};
        CALL_SET(call, pfn_notify, run_callback);
        CALL_SET(call, user_data, callback);
    }
    call_proceed(call);
    if (command && call->has_failed)
        command->callbacks--;
    if (!command || call->has_failed)
        free(callback);
} /* NOLINT(clang-analyzer-unix.Malloc): otherwise the driver has it, and run_callback frees it. */

/* The word `sync`: each command is finished before its call returns, so that a fault is laid on the command
 * that caused it. Long waits and crashes are watched for under `check` too. */
#include "record/log.h"
#include "tools/guard/watch.h"
#include "tools/model/commands.h"

#include <stdlib.h>

/* User events that are in some command's wait list and not set. Their `state` points here. */
static atomic_uint holding_user_events;
/* A callback may enqueue commands, but it runs on a thread that the driver needs in order to finish them. */
static atomic_uint running_callbacks;

bool waiting_could_deadlock(void)
{
    return holding_user_events > 0 || running_callbacks > 0;
}

struct callback {
    api_event_notify notify;
    void *user_data;
};

static void CL_CALLBACK run_callback(cl_event event, cl_int state, void *data)
{
    struct callback callback = *(struct callback *)data;
    free(data);
    running_callbacks++;
    callback.notify(event, state, callback.user_data);
    running_callbacks--;
}

static void set_callback(struct call *call)
{
    struct callback *callback = CALL_POINTER(call, pfn_notify) ? malloc(sizeof *callback) : NULL;
    if (callback) {
        *callback = (struct callback){API_FROM_WORD(api_event_notify, CALL_NUMBER(call, pfn_notify)),
                                      CALL_POINTER(call, user_data)};
        CALL_SET(call, pfn_notify, &run_callback);
        CALL_SET(call, user_data, callback);
    }
    call_proceed(call);
    if (call->has_failed)
        free(callback);
} /* NOLINT(clang-analyzer-unix.Malloc): run_callback frees it */

static void note_user_events(const struct call *call)
{
    const cl_event *events = call_pointer(call, call_position_of_kind(call, ARG_EVENTS));
    uint64_t count = events ? CALL_NUMBER(call, num_events) + CALL_NUMBER(call, num_events_in_wait_list) : 0;
    objects_lock();
    for (size_t i = 0; i < count; i++) {
        struct object *event = objects_find_inlock(events[i]);
        if (event && event->made_by == SLOT_clCreateUserEvent && !event->event.is_set &&
            !event->state[TOOL_sync]) {
            event->state[TOOL_sync] = &holding_user_events;
            holding_user_events++;
        }
    }
    objects_unlock();
}

static void finish_command(struct call *call)
{
    struct object *queue = CALL_OBJECT(call, command_queue), *kernel = CALL_OBJECT(call, kernel);
    struct waiting *wait = wait_begin(call);
    cl_int status = BELOW(clFinish)(CALL_POINTER(call, command_queue));
    wait_end(wait);
    if (status == CL_SUCCESS)
        call->notes[TOOL_sync] = queue;
    /* A device that has faulted fails everything from then on, and only the first command is to blame. */
    if (status == CL_SUCCESS || (queue && queue->state[TOOL_sync]))
        return;
    if (queue)
        queue->state[TOOL_sync] = queue;
    struct cause cause;
    cause_begin(&cause, "command-failed", call_place(call));
    command_add_name(&cause.message, &(struct command){.slot = call->slot, .kernel = kernel});
    cause_say(&cause, " failed on the device: waiting for it gave %s (%d)", api_status_name(status), status);
    cause_log(&cause, NULL);
}

static void around(struct call *call)
{
    bool enqueues = call_does(call, DOES_ENQUEUE);
    if (call->slot == SLOT_clSetEventCallback) {
        set_callback(call);
        return;
    }
    if (enqueues)
        note_user_events(call);
    if (call_does(call, DOES_LAUNCH))
        crash_note_launch(call);
    struct waiting *wait = call_blocks(call) ? wait_begin(call) : NULL;
    call_proceed(call);
    wait_end(wait);
    if (enqueues && log_wants(LOG_SYNC) && !call->has_failed && !waiting_could_deadlock())
        finish_command(call);
}

static void after(struct call *call)
{
    struct object *finished = call->notes[TOOL_sync], *event = CALL_OBJECT(call, event);
    if (finished && finished->kind == ARG_QUEUE)
        commands_end_all(finished);
    if (finished || call_blocks(call) || (call->has_failed && call_does(call, DOES_LAUNCH)))
        crash_review();
    if (call->slot == SLOT_clSetUserEventStatus && !call->has_failed && event) {
        objects_lock();
        holding_user_events -= event->state[TOOL_sync] != NULL;
        event->state[TOOL_sync] = NULL;
        objects_unlock();
    }
}

const struct tool sync_tool = {.topics = LOG_CHECK | LOG_SYNC,
                               .needs = NEEDS_STACKS,
                               .start = waits_start,
                               .around = around,
                               .after = after,
                               .finish = waits_stop};

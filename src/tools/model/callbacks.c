/* The two ways in which commands depend on the host: callbacks on events, and user events. */
#include "tools/model/completion.h"

#include <stdlib.h>

/* User events that are in some command's wait list and not set, and callbacks that have not returned. */
static atomic_uint holding_user_events, due_callbacks;

bool waiting_could_deadlock(void)
{
    return holding_user_events > 0 || due_callbacks > 0;
}

struct callback {
    api_event_notify notify;
    void *user_data;
    struct command *command; /* pinned; NULL for a user event */
    bool is_for_the_end;
};

static void forget(struct callback *callback)
{
    if (callback->command)
        callback->command->callbacks--;
    command_unpin(callback->command);
    free(callback);
    due_callbacks--;
}

static void CL_CALLBACK run_callback(cl_event event, cl_int state, void *data)
{
    struct callback *callback = data;
    struct command *command = callback->command;
    struct os_shield shield;
    os_shield_raise(&shield);
    if (command && callback->is_for_the_end) {
        objects_lock();
        commands_see_inlock(&(struct sighting){
            command->queue, queue_is_in_order(command->queue) ? command->sequence : 0, command, NULL});
        objects_unlock();
        TOOLS_CALL(before_callback, command);
    }
    os_shield_lower(&shield);
    callback->notify(event, state, callback->user_data);
    forget(callback);
}

static void set_callback(struct call *call, void (*proceed)(struct call *call))
{
    const struct object *event = CALL_OBJECT(call, event);
    const api_event_notify notify = API_FROM_WORD(api_event_notify, CALL_NUMBER(call, pfn_notify));
    void *user_data = CALL_POINTER(call, user_data);
    struct callback *callback = notify ? malloc(sizeof *callback) : NULL;
    if (!callback) {
        proceed(call);
        return;
    }
    objects_lock();
    *callback = (struct callback){
        notify, user_data, event && event->kind == ARG_EVENT ? command_pin(event->event.command) : NULL,
        CALL_NUMBER(call, command_exec_callback_type) == CL_COMPLETE};
    if (callback->command)
        callback->command->callbacks++;
    objects_unlock();
    due_callbacks++;
    CALL_SET(call, pfn_notify, &run_callback);
    CALL_SET(call, user_data, callback);
    proceed(call);
    CALL_SET(call, pfn_notify, notify);
    CALL_SET(call, user_data, user_data);
    if (call->has_failed)
        forget(callback);
} /* NOLINT(clang-analyzer-unix.Malloc): otherwise the driver has it, and run_callback frees it. */

void callbacks_around(struct call *call, void (*proceed)(struct call *call))
{
    struct object *event = CALL_OBJECT(call, event);
    if (call->slot == SLOT_clSetEventCallback) {
        set_callback(call, proceed);
        return;
    }
    proceed(call);
    if (call->has_failed || !event || event->kind != ARG_EVENT)
        return;
    objects_lock();
    event->event.is_set = true;
    holding_user_events -= event->event.holds_commands;
    event->event.holds_commands = false;
    objects_unlock();
}

void callbacks_note_user_events(const struct call *call)
{
    size_t count;
    const cl_event *events = call_awaited_events(call, &count);
    for (size_t i = 0; i < count; i++) {
        objects_lock();
        struct object *event = objects_find_inlock(events[i]);
        if (event && event->made_by == SLOT_clCreateUserEvent && !event->event.is_set &&
            !event->event.holds_commands) {
            event->event.holds_commands = true;
            holding_user_events++;
        }
        objects_unlock();
    }
}

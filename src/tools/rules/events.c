/* Rules for events, and for errors that belong to an earlier command. */
#include "tools/rules/inquiry.h"

enum { MOST_QUEUES = 8, MOST_EVENTS_ASKED = 1024 };

static cl_int not_a_user_event(struct inquiry *q)
{
    const struct object *event = IS(clSetUserEventStatus) ? HELD(event, ARG_EVENT) : NULL;
    if (!event || event->made_by == SLOT_clCreateUserEvent)
        return CL_SUCCESS;
    cause_point_to_object(q->cause, event);
    return dangerous(q, CL_INVALID_EVENT,
                     "%s was made by %s, and only an event of clCreateUserEvent can be set",
                     name_of(q, event), api_name(event->made_by));
}

static cl_int event_status(struct inquiry *q)
{
    cl_int wanted = (cl_int)NUMBER(execution_status), awaited = (cl_int)NUMBER(command_exec_callback_type);
    if (wanted > CL_COMPLETE)
        return broken(q, CL_INVALID_VALUE, "execution_status is %s, and must be CL_COMPLETE or negative",
                      name_of_value(q, ARG_EXECUTION_STATUS, NUMBER(execution_status)));
    if (awaited < CL_COMPLETE || awaited > CL_SUBMITTED)
        return broken(q, CL_INVALID_VALUE,
                      "command_exec_callback_type is %s, and must be CL_SUBMITTED, CL_RUNNING or CL_COMPLETE",
                      name_of_value(q, ARG_EXECUTION_STATUS, NUMBER(command_exec_callback_type)));
    return CL_SUCCESS;
}

static cl_int user_event_set_twice(struct inquiry *q)
{
    const struct object *event = IS(clSetUserEventStatus) ? HELD(event, ARG_EVENT) : NULL;
    if (!event || !event->event.is_set)
        return CL_SUCCESS;
    cause_point_to(q->cause, event->event.set_at, "its status was set");
    cause_point_to_object(q->cause, event);
    return broken(q, CL_INVALID_OPERATION,
                  "%s has its status already, and clSetUserEventStatus can set it only once",
                  name_of(q, event));
}

static cl_int check_outcome(struct inquiry *q, const char *list, size_t index, const struct object *event)
{
    cl_int state = CL_COMPLETE;
    BELOW(clGetEventInfo)(event->handle, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    if (state >= 0)
        return CL_SUCCESS;
    cause_point_to_object(q->cause, event);
    broken(q, q->status, "%s[%zu] is %s, made by %s, which ended with the error %d%s", list, index,
           name_of(q, event), api_name(event->made_by), state,
           api_status_is_named(state) ? phrase(q, " (%s)", api_status_name(state)) : "");
    size_t length = q->cause->message.length;
    cause_say(q->cause, "; in flight on its queue: ");
    if (!event->parent || event->parent->kind != ARG_QUEUE || !cause_say_commands(q->cause, event->parent))
        text_truncate(&q->cause->message, length);
    return q->status;
}

static cl_int awaited_event_failed(struct inquiry *q)
{
    unsigned list = call_position_of_kind(q->call, ARG_EVENTS);
    uint64_t handle;
    cl_int status = CL_SUCCESS;
    if (q->status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST || !q->call->words[list])
        return CL_SUCCESS;
    for (size_t i = 0; !status && i < q->call->words[list - 1] && i < MOST_EVENTS_ASKED &&
                       peek_number(call_pointer(q->call, list), i, sizeof(void *), &handle);
         i++) {
        struct object *event = objects_find((void *)(uintptr_t)handle);
        if (held(event, ARG_EVENT))
            status = check_outcome(q, parameter_name(q, list), i, event);
        object_unpin(event);
    }
    return status;
}

const struct rule event_rules[] = {RULE("not-a-user-event", not_a_user_event),
                                   RULE("event-status", event_status),
                                   RULE("user-event-set-twice", user_event_set_twice),
                                   RULE_AFTER("awaited-event-failed", awaited_event_failed), END_OF_RULES};

struct busy_queues {
    const struct object *context; /* NULL for any */
    struct object *queues[MOST_QUEUES];
    unsigned count;
};

static void add_if_busy(struct object *object, void *context)
{
    struct busy_queues *busy = context;
    if (object->kind == ARG_QUEUE && (!busy->context || object->context == busy->context) &&
        object->queue.command_count && busy->count < MOST_QUEUES)
        busy->queues[busy->count++] = object_pin(object);
}

/* A command that fails on the device spoils its whole context, and any later call may be the one to say so.
 * On NVIDIA that is CL_INVALID_COMMAND_QUEUE from clFinish, CL_OUT_OF_RESOURCES, or a number without a name.
 */
bool rules_blame_earlier_commands(struct inquiry *q)
{
    bool can_be_late =
        call_does(q->call, DOES_WAIT) || q->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ||
        q->status == CL_OUT_OF_RESOURCES || (q->queue && q->status == CL_INVALID_COMMAND_QUEUE) ||
        (q->status && !api_status_is_named(q->status));
    struct busy_queues busy = {.context = q->context};
    if (can_be_late && (q->context || IS(clWaitForEvents)))
        objects_each(add_if_busy, &busy);
    if (!busy.count)
        return false;
    cause_discard(q->cause);
    cause_begin(q->cause, "earlier-command", call_place(q->call));
    cause_say(q->cause, "the call breaks no rule that Clutch knows, and drivers report a command's fault at "
                        "a later call; in flight");
    for (unsigned i = 0; i < busy.count; i++) {
        cause_say(q->cause, "%s on %s: ", i ? ";" : "", name_of(q, busy.queues[i]));
        cause_say_commands(q->cause, busy.queues[i]);
        object_unpin(busy.queues[i]);
    }
    cause_say(q->cause, "; OCL_ICD_DEBUG=sync tells which one failed");
    return true;
}

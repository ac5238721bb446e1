#include "tools/model/commands.h"

#include <stdlib.h>

static struct object *of_kind(struct object *object, enum api_kind kind)
{
    return object && object->kind == kind ? object : NULL;
}

void commands_unpin(struct command *commands, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        object_unpin(commands[i].kernel);
        object_unpin(commands[i].user_event);
    }
}

static void end_up_to_inlock(struct object *queue, uint64_t sequence)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < queue->queue.command_count; i++) {
        if (queue->queue.commands[i].sequence > sequence)
            queue->queue.commands[kept++] = queue->queue.commands[i];
        else
            commands_unpin(&queue->queue.commands[i], 1);
    }
    queue->queue.command_count = kept;
    if (queue->queue.unlisted <= sequence)
        queue->queue.unlisted = 0;
}

void commands_end_all(struct object *queue)
{
    objects_lock();
    end_up_to_inlock(queue, UINT64_MAX);
    objects_unlock();
}

static bool is_in_order(const struct object *queue)
{
    return !(queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

/* The events that a call waits for, or makes its command wait for. */
static const cl_event *awaited_events(const struct call *call, size_t *count)
{
    const cl_event *events =
        CALL_HAS(call, event_list) ? CALL_POINTER(call, event_list) : CALL_POINTER(call, event_wait_list);
    *count =
        events ? (size_t)(CALL_NUMBER(call, num_events) + CALL_NUMBER(call, num_events_in_wait_list)) : 0;
    return events;
}

static void note_wait_inlock(const struct call *call)
{
    size_t count;
    const cl_event *events = awaited_events(call, &count);
    for (size_t i = 0; i < count; i++) {
        struct object *event = of_kind(objects_find_inlock(events[i]), ARG_EVENT);
        struct object *queue = event ? of_kind(event->parent, ARG_QUEUE) : NULL;
        if (queue && is_in_order(queue))
            end_up_to_inlock(queue, event->event.sequence);
    }
}

static struct object *unset_user_event_inlock(const struct call *call)
{
    size_t count;
    const cl_event *events = awaited_events(call, &count);
    for (size_t i = 0; i < count; i++) {
        struct object *event = of_kind(objects_find_inlock(events[i]), ARG_EVENT);
        if (event && event->made_by != SLOT_clCreateUserEvent)
            event = event->event.user_event;
        if (event && !event->event.is_set)
            return event;
    }
    return NULL;
}

static void add_inlock(struct object *queue, const struct command *command)
{
    if (!queue->queue.commands)
        queue->queue.commands = calloc(MOST_COMMANDS, sizeof *command);
    struct command *commands = queue->queue.commands;
    for (unsigned i = 0; commands && i < queue->queue.command_count; i++) {
        if (commands[i].slot == command->slot && commands[i].kernel == command->kernel &&
            commands[i].user_event == command->user_event && commands[i].caller == command->caller &&
            commands[i].place == command->place) {
            commands[i].sequence = command->sequence;
            return;
        }
    }
    if (!commands || queue->queue.command_count == MOST_COMMANDS) {
        queue->queue.unlisted = command->sequence;
        return;
    }
    commands[queue->queue.command_count++] = *command;
    object_pin(command->kernel);
    object_pin(command->user_event);
}

static void note_enqueued_inlock(struct call *call, struct object *queue, const struct place *place)
{
    const struct command command = {call->slot,
                                    of_kind(CALL_OBJECT(call, kernel), ARG_KERNEL),
                                    unset_user_event_inlock(call),
                                    call->caller,
                                    place,
                                    ++queue->queue.enqueued};
    if (call->made) {
        call->made->event.sequence = command.sequence;
        call->made->event.user_event = object_pin(command.user_event);
    }
    if (!call_blocks(call))
        add_inlock(queue, &command);
    else if (is_in_order(queue))
        end_up_to_inlock(queue, command.sequence);
}

void commands_note_inlock(struct call *call, const struct place *place)
{
    struct object *queue = of_kind(CALL_OBJECT(call, command_queue), ARG_QUEUE);
    if (queue && call_does(call, DOES_ENQUEUE))
        note_enqueued_inlock(call, queue, place);
    else if (queue)
        end_up_to_inlock(queue, UINT64_MAX);
    else if (call_does(call, DOES_WAIT))
        note_wait_inlock(call);
}

unsigned commands_copy(struct object *queue, struct command copies[MOST_COMMANDS], bool *has_more)
{
    objects_lock();
    unsigned count = queue->queue.command_count;
    for (unsigned i = 0; i < count; i++) {
        copies[i] = queue->queue.commands[i];
        object_pin(copies[i].kernel);
        object_pin(copies[i].user_event);
    }
    *has_more = queue->queue.unlisted != 0;
    objects_unlock();
    return count;
}

void command_add_name(struct text *out, const struct command *command)
{
    if (command->kernel && command->kernel->name)
        text_format(out, "kernel \"%s\"", command->kernel->name);
    else
        text_add(out, api_name(command->slot));
}

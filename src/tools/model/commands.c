#include "tools/model/commands.h"

#include <stdlib.h>

/* A program may enqueue without ever waiting, so the oldest commands leave a list that is full. */
enum { MOST_LISTED = 4096, MOST_LISTED_WHEN_FOLDING = 16, MOST_SPARES = 512 };

/* Guarded by objects_lock. Records are used again, since malloc is slow for the hundreds that a wait frees.
 */
static struct command *spares[MOST_SPARES];
static size_t spare_count;
static uint64_t last_number;

static struct object *of_kind(struct object *object, enum api_kind kind)
{
    return object && object->kind == kind ? object : NULL;
}

struct command *command_new(enum api_slot slot, struct object *queue)
{
    objects_lock();
    struct command *command = spare_count ? spares[--spare_count] : malloc(sizeof *command);
    objects_unlock();
    if (!command)
        return NULL;
    memset(command, 0, offsetof(struct command, few_waits));
    command->slot = slot;
    command->queue = object_pin(queue);
    atomic_init(&command->pins, 1);
    return command;
}

struct command *command_pin(struct command *command)
{
    if (command)
        atomic_fetch_add_explicit(&command->pins, 1, memory_order_relaxed);
    return command;
}

/* NOLINTBEGIN(misc-no-recursion): what a listed command waits for is listed too, or has empty lists. */

static void empty_lists_inlock(struct command *command)
{
    while (command->wait_count) {
        const struct awaited *awaited = &command->waits[--command->wait_count];
        object_unpin(awaited->event);
        command_unpin(awaited->command);
    }
    if (command->waits != command->few_waits)
        free(command->waits);
    command->waits = NULL;
    accesses_forget(command);
}

void command_unpin(struct command *command)
{
    if (!command || --command->pins)
        return;
    objects_lock();
    TOOLS_CALL(forget_command, command);
    empty_lists_inlock(command);
    object_unpin(command->kernel);
    object_unpin(command->user_event);
    object_unpin(command->queue);
    if (spare_count < MOST_SPARES)
        spares[spare_count++] = command;
    else
        free(command);
    objects_unlock();
}

/* NOLINTEND(misc-no-recursion) */

/* The list's pin passes to the caller. */
static void unlist_inlock(struct command *command)
{
    struct object *queue = command->queue;
    *(command->older ? &command->older->newer : &queue->queue.oldest) = command->newer;
    *(command->newer ? &command->newer->older : &queue->queue.newest) = command->older;
    queue->queue.command_count--;
    command->is_listed = false;
    command->older = command->newer = NULL;
}

/* Takes over a pin. */
static void list_inlock(struct command *command)
{
    struct object *queue = command->queue;
    command->older = queue->queue.newest;
    *(command->older ? &command->older->newer : &queue->queue.oldest) = command;
    queue->queue.newest = command;
    queue->queue.command_count++;
    command->is_listed = true;
}

static void drop_oldest_inlock(struct object *queue)
{
    struct command *oldest = queue->queue.oldest;
    queue->queue.unlisted = oldest->sequence;
    unlist_inlock(oldest);
    empty_lists_inlock(oldest);
    command_unpin(oldest);
}

void commands_drop_all_inlock(struct object *queue)
{
    while (queue->queue.oldest)
        drop_oldest_inlock(queue);
    command_unpin(queue->queue.barrier);
    queue->queue.barrier = NULL;
}

/* Commands that have just been seen, and whose predecessors are yet to be. They are linked by `newer`. */
struct newly_seen {
    struct command *first, **end;
};

static void mark_inlock(struct newly_seen *seen, struct command *command)
{
    if (!command || command->is_seen)
        return;
    command->is_seen = true;
    if (command->is_listed)
        unlist_inlock(command);
    else
        command_pin(command);
    *seen->end = command;
    seen->end = &command->newer;
}

static void mark_up_to_inlock(struct newly_seen *seen, struct object *queue, uint64_t sequence)
{
    while (queue->queue.oldest && queue->queue.oldest->sequence <= sequence)
        mark_inlock(seen, queue->queue.oldest);
    if (queue->queue.seen_up_to < sequence)
        queue->queue.seen_up_to = sequence;
    if (queue->queue.unlisted <= sequence)
        queue->queue.unlisted = 0;
}

static void spread_inlock(const struct sighting *sighting)
{
    struct newly_seen seen = {NULL, &seen.first};
    mark_up_to_inlock(&seen, sighting->queue, sighting->up_to);
    mark_inlock(&seen, sighting->command);
    for (struct command *command = seen.first; command; command = command->newer) {
        mark_up_to_inlock(&seen, command->queue, command->follows);
        for (unsigned i = 0; i < command->wait_count; i++)
            mark_inlock(&seen, command->waits[i].command);
        if (tools_need(NEEDS_COMMANDS))
            TOOLS_CALL(seen_inlock, command);
    }
    for (struct command *command = seen.first, *next; command; command = next) {
        next = command->newer;
        command->newer = NULL;
        empty_lists_inlock(command);
        command_unpin(command);
    }
}

void commands_see_inlock(const struct sighting *sighting)
{
    if (tools_need(NEEDS_COMMANDS))
        TOOLS_CALL(host_learns_inlock, sighting);
    spread_inlock(sighting);
}

void commands_note_finished(struct command *last)
{
    objects_lock();
    if (last->queue->queue.finished_up_to < last->sequence)
        last->queue->queue.finished_up_to = last->sequence;
    objects_unlock();
}

static bool are_alike(const struct command *one, const struct command *other)
{
    return one->slot == other->slot && one->kernel == other->kernel && one->caller == other->caller &&
           one->place == other->place;
}

size_t commands_in_flight(struct object *queue, struct command **copies, size_t room, bool *has_more)
{
    size_t count = 0;
    objects_lock();
    *has_more = queue->queue.unlisted > queue->queue.finished_up_to;
    for (struct command *command = queue->queue.oldest; command; command = command->newer) {
        size_t i = 0;
        while (i < count && !are_alike(copies[i], command))
            i++;
        if (i == count && command_is_in_flight_inlock(command) && count < room)
            copies[count++] = command_pin(command);
        else if (i == count && command_is_in_flight_inlock(command))
            *has_more = true;
    }
    objects_unlock();
    return count;
}

const cl_event *call_awaited_events(const struct call *call, size_t *count)
{
    const size_t given = (size_t)(CALL_NUMBER(call, num_events) + CALL_NUMBER(call, num_events_in_wait_list));
    const cl_event *events = given ? call_pointer(call, call_position_of_kind(call, ARG_EVENTS)) : NULL;
    *count = events ? given : 0;
    return events;
}

struct object *event_held_up_by(struct object *event)
{
    if (event && event->made_by != SLOT_clCreateUserEvent)
        event = event->event.user_event;
    return event && !event->event.is_set ? event : NULL;
}

static void see_event_inlock(const struct call *call, const struct object *event)
{
    struct object *queue = event ? of_kind(event->parent, ARG_QUEUE) : NULL;
    if (queue)
        commands_see_inlock(&(struct sighting){queue, queue_is_in_order(queue) ? event->event.sequence : 0,
                                               event->event.command, call});
}

static void see_awaited_inlock(const struct call *call)
{
    size_t count;
    const cl_event *events = call_awaited_events(call, &count);
    for (size_t i = 0; i < count; i++)
        see_event_inlock(call, of_kind(objects_find_inlock(events[i]), ARG_EVENT));
}

/* A driver gives a command's end time only once it is complete. */
static bool has_polled_an_end(const struct call *call)
{
    const cl_int *state = CALL_POINTER(call, param_value);
    uint64_t name = CALL_NUMBER(call, param_name);
    if (call->slot == SLOT_clGetEventProfilingInfo)
        return state && (name == CL_PROFILING_COMMAND_END || name == CL_PROFILING_COMMAND_COMPLETE);
    return call->slot == SLOT_clGetEventInfo && name == CL_EVENT_COMMAND_EXECUTION_STATUS && state &&
           *state <= CL_COMPLETE;
}

static struct object *unset_user_event_inlock(const struct call *call)
{
    size_t count;
    const cl_event *events = call_awaited_events(call, &count);
    struct object *found = NULL;
    for (size_t i = 0; i < count && !found; i++)
        found = event_held_up_by(of_kind(objects_find_inlock(events[i]), ARG_EVENT));
    return found;
}

static void note_order_inlock(const struct call *call, struct command *command)
{
    struct object *queue = command->queue;
    size_t count;
    const cl_event *events = call_awaited_events(call, &count);
    bool is_marker = call->slot == SLOT_clEnqueueMarker || call->slot == SLOT_clEnqueueMarkerWithWaitList;
    command->is_barrier = call->slot == SLOT_clEnqueueBarrier || call->slot == SLOT_clEnqueueWaitForEvents ||
                          call->slot == SLOT_clEnqueueBarrierWithWaitList;
    if (queue_is_in_order(queue) || ((is_marker || command->is_barrier) && !count))
        command->follows = command->sequence - 1;
    command->waits = count < COUNT_OF(command->few_waits) ? command->few_waits
                                                          : malloc((count + 1) * sizeof *command->waits);
    for (size_t i = 0; command->waits && i < count; i++) {
        struct object *event = object_pin(of_kind(objects_find_inlock(events[i]), ARG_EVENT));
        command->waits[command->wait_count++] =
            (struct awaited){event, event ? command_pin(event->event.command) : NULL};
    }
    if (command->waits && queue->queue.barrier)
        command->waits[command->wait_count++] = (struct awaited){NULL, command_pin(queue->queue.barrier)};
    if (command->is_barrier && !queue_is_in_order(queue)) {
        command_unpin(queue->queue.barrier);
        queue->queue.barrier = command_pin(command);
    }
}

static struct command *record_for(const struct call *call, struct object *queue)
{
    struct command *command = command_new(call->slot, queue);
    if (command) {
        command->kernel = object_pin(of_kind(CALL_OBJECT(call, kernel), ARG_KERNEL));
        command->caller = call->caller;
    }
    return command;
}

void commands_begin_inlock(struct call *call)
{
    struct object *queue = of_kind(CALL_OBJECT(call, command_queue), ARG_QUEUE);
    call->enqueued_before = queue ? queue->queue.enqueued : 0;
    if (queue && call_does(call, DOES_ENQUEUE) && tools_need(NEEDS_COMMANDS))
        call->command = record_for(call, queue);
}

static void fold_inlock(const struct call *call, struct object *queue, struct object *user_event)
{
    const struct object *kernel = of_kind(CALL_OBJECT(call, kernel), ARG_KERNEL);
    struct command *command = queue->queue.newest;
    while (command && (command->slot != call->slot || command->kernel != kernel ||
                       command->user_event != user_event || command->caller != call->caller))
        command = command->older;
    if (command && !command->newer) {
        command->sequence = queue->queue.enqueued;
        return;
    }
    if (command)
        unlist_inlock(command);
    else if ((command = record_for(call, queue)))
        command->user_event = object_pin(user_event);
    else
        return;
    command->sequence = queue->queue.enqueued;
    list_inlock(command);
    if (queue->queue.command_count > MOST_LISTED_WHEN_FOLDING)
        drop_oldest_inlock(queue);
}

static void add_inlock(struct call *call, struct command *command, struct object *user_event)
{
    command->number = ++last_number;
    command->sequence = command->queue->queue.enqueued;
    command->user_event = object_pin(user_event);
    note_order_inlock(call, command);
    list_inlock(command_pin(command));
    if (call->made)
        call->made->event.command = command_pin(command);
    TOOLS_CALL(enqueued_inlock, call, command);
    if (command->queue->queue.command_count > MOST_LISTED)
        drop_oldest_inlock(command->queue);
}

/* A wait does not cover what other threads have enqueued since it began. */
static void see_queue_inlock(const struct call *call, struct object *queue)
{
    uint64_t up_to = tools_need(NEEDS_COMMANDS) ? call->enqueued_before : queue->queue.enqueued;
    bool covers_earlier = queue_is_in_order(queue) || !call_does(call, DOES_ENQUEUE);
    if (call->command) /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the call pins it. */
        call->command->follows = covers_earlier ? up_to : 0;
    commands_see_inlock(&(struct sighting){queue, covers_earlier ? up_to : 0, call->command, call});
}

void commands_note_inlock(struct call *call)
{
    struct object *queue = of_kind(CALL_OBJECT(call, command_queue), ARG_QUEUE);
    if (queue && call_does(call, DOES_ENQUEUE)) {
        struct object *user_event = unset_user_event_inlock(call);
        queue->queue.enqueued++;
        if (call->made) {
            call->made->event.sequence = queue->queue.enqueued;
            call->made->event.user_event = object_pin(user_event);
        }
        if (call->command)
            add_inlock(call, call->command, user_event);
        else if (!call_blocks(call))
            fold_inlock(call, queue, user_event);
    }
    if (queue && call_blocks(call))
        see_queue_inlock(call, queue);
    else if (call_does(call, DOES_WAIT))
        see_awaited_inlock(call);
    else if (has_polled_an_end(call))
        see_event_inlock(call, of_kind(CALL_OBJECT(call, event), ARG_EVENT));
}

void command_add_name(struct text *out, const struct command *command)
{
    if (command->kernel && command->kernel->name)
        text_format(out, "kernel \"%s\"", command->kernel->name);
    else
        text_add(out, api_name(command->slot));
}

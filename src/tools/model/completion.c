/* One thread collects at a time, and only that thread takes commands off the queues' lists of held ones. */
#include "tools/model/completion.h"

#include "tools/model/watcher.h"

enum {
    FEWEST_BETWEEN_COLLECTIONS = 256,
    SCOUT_DISTANCE = 15,
    QUICK_MISSES = 8,
    PATIENCE_NAPS = 2000,
    PATIENCE_NAP_US = 50,
};

atomic_bool program_awaits_destructors;

/* Guarded by objects_lock. A queue is busy, and pinned, while it has held commands. */
static struct object *busy_queues;
static atomic_size_t held_count, unended_count, next_collection_at = FEWEST_BETWEEN_COLLECTIONS;

static atomic_uintptr_t collector; /* the thread that is collecting, or 0 */
static atomic_bool is_collecting_in_background;

cl_int event_state(cl_event event)
{
    cl_int state = CL_COMPLETE;
    cl_int status =
        DRIVER(clGetEventInfo)(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return status == CL_SUCCESS ? state : status;
}

size_t completion_held_count(void)
{
    return held_count;
}

bool completion_is_pending(void)
{
    return program_awaits_destructors ? held_count : unended_count;
}

/* A queue joins the end of the list, so that a collector's link to an earlier one stays true. */
static void hold(struct command *command)
{
    struct object *queue = command->queue, **link = &busy_queues;
    objects_lock();
    if (queue->queue.newest_held) {
        queue->queue.newest_held->next_held = command;
    } else {
        while (*link)
            link = &(*link)->queue.next_busy;
        *link = object_pin(queue);
        queue->queue.next_busy = NULL;
        queue->queue.oldest_held = command;
    }
    queue->queue.newest_held = command_pin(command);
    held_count++;
    unended_count++;
    objects_unlock();
}

struct command *completion_adopt(struct object *queue, cl_event event)
{
    struct command *command = command_new(SLOT_clEnqueueMarker, queue);
    if (!command) {
        DRIVER(clReleaseEvent)(event);
        return NULL;
    }
    command->is_own = true;
    command->event = event;
    hold(command);
    return command;
}

/* pocl holds an event's lock while its callback runs, so a question about that event could wait for a
 * callback that waits for the asking thread. */
static bool may_ask_about(const struct command *command)
{
    return !command->has_ended && !command->callbacks;
}

static void end(struct command *command, cl_int status)
{
    command->status = status;
    if (!command->is_own)
        TOOLS_CALL(ended, command);
    command->has_ended = true;
    unended_count--;
}

/* Gives the last command that it looked at. The question for a command's state is slow in NVIDIA's driver. In
 * a queue that keeps order it is put to a scout some way ahead, since all before a finished command have
 * ended too. A tool relies on the outcome of its own commands, so those are always asked about. */
static struct command *ask_about(struct command *command, const struct command *newest, enum collection how)
{
    const bool is_in_order = queue_is_in_order(command->queue);
    const struct command *scout = NULL;
    bool has_scout_ended = false;
    for (unsigned misses = 0;; command = command->next_held) {
        const bool is_asked = may_ask_about(command);
        if (is_asked && is_in_order && !scout) {
            scout = command;
            for (unsigned steps = 0; steps < SCOUT_DISTANCE && scout != newest; steps++)
                scout = scout->next_held;
            has_scout_ended =
                scout != command && may_ask_about(scout) && event_state(scout->event) == CL_COMPLETE;
        }
        cl_int state = !is_asked                                      ? CL_QUEUED
                       : scout && has_scout_ended && !command->is_own ? CL_COMPLETE
                                                                      : event_state(command->event);
        if (state <= CL_COMPLETE)
            end(command, state);
        scout = command == scout ? NULL : scout;
        if (command == newest ||
            (!command->has_ended &&
             ((is_asked && is_in_order) || (how == COLLECT_QUICKLY && ++misses == QUICK_MISSES))))
            return command;
    }
}

/* Gives the ended commands up to `last`, which it takes off the list. */
static struct command *take_ended_inlock(struct object *queue, const struct command *last)
{
    struct command *taken = NULL, **taken_end = &taken, *kept = NULL, **link = &queue->queue.oldest_held;
    for (struct command *command = NULL; command != last && *link;) {
        command = *link;
        if (!command->has_ended || command->callbacks) {
            kept = command;
            link = &command->next_held;
            continue;
        }
        *link = command->next_held;
        if (!*link)
            queue->queue.newest_held = kept;
        command->next_held = NULL;
        *taken_end = command;
        taken_end = &command->next_held;
        held_count--;
    }
    return taken;
}

static void release_all(struct command *command)
{
    for (struct command *next; command; command = next) {
        next = command->next_held;
        DRIVER(clReleaseEvent)(command->event);
        command->event = NULL;
        command_unpin(command);
    }
}

/* The driver is never called under the lock. */
static void collect(enum collection how)
{
    objects_lock();
    for (struct object **link = &busy_queues, *queue; (queue = *link);) {
        struct command *oldest = queue->queue.oldest_held, *newest = queue->queue.newest_held;
        objects_unlock();
        const struct command *last = ask_about(oldest, newest, how);
        objects_lock();
        struct command *taken = how != COLLECT_IN_BACKGROUND || program_awaits_destructors
                                    ? take_ended_inlock(queue, last)
                                    : NULL;
        if (queue->queue.oldest_held) {
            link = &queue->queue.next_busy;
        } else {
            *link = queue->queue.next_busy;
            object_unpin(queue);
        }
        objects_unlock();
        release_all(taken);
        objects_lock();
    }
    /* The gap between collections grows with the backlog, so that a command is looked at only a few times. */
    if (how == COLLECT_ALL || 2 * held_count + FEWEST_BETWEEN_COLLECTIONS < next_collection_at)
        next_collection_at = 2 * held_count + FEWEST_BETWEEN_COLLECTIONS;
    objects_unlock();
}

/* The wait for another collector is short, since a driver may be holding that thread up. */
static bool begin_collecting(enum collection how)
{
    const uintptr_t self = os_thread_token();
    for (unsigned naps = 0; naps < PATIENCE_NAPS; naps++) {
        uintptr_t other = 0;
        if (atomic_compare_exchange_strong(&collector, &other, self)) {
            is_collecting_in_background = how == COLLECT_IN_BACKGROUND;
            return true;
        }
        if (other == self || (how == COLLECT_QUICKLY && !is_collecting_in_background))
            break;
        os_sleep_us(PATIENCE_NAP_US);
    }
    return false;
}

void completion_collect(enum collection how)
{
    if (!held_count || !begin_collecting(how))
        return;
    collect(how);
    collector = 0;
}

/* pocl 7 crashes when it refuses such a copy and was asked for an event. */
static bool copies_onto_itself(const struct call *call)
{
    uint64_t from = CALL_NUMBER(call, src_ptr), to = CALL_NUMBER(call, dst_ptr);
    return from && (from < to ? to - from : from - to) < CALL_NUMBER(call, size);
}

static void enqueue_with_event(struct call *call, void (*proceed)(struct call *call))
{
    cl_event own = NULL, *wanted = CALL_POINTER(call, event);
    CALL_SET(call, event, wanted ? wanted : &own);
    proceed(call);
    CALL_SET(call, event, wanted);
    if (call->has_failed)
        return;
    if (call->command->event) /* A tool has enqueued twice for one call. */
        DRIVER(clReleaseEvent)(call->command->event);
    call->command->event = wanted && *wanted && DRIVER(clRetainEvent)(*wanted) == CL_SUCCESS ? *wanted : own;
}

/* In most drivers an event holds references to its queue, and in some to its context and its buffers. The
 * driver holds those of an unfinished command anyway, so after a collection only the count of the event
 * itself is off. */
static void count_references(struct call *call, void (*proceed)(struct call *call))
{
    const struct object *event = CALL_OBJECT(call, event);
    bool is_collector = begin_collecting(COLLECT_ALL);
    if (is_collector)
        collect(COLLECT_ALL);
    proceed(call);
    objects_lock();
    bool is_held = event && event->kind == ARG_EVENT && event->event.command && event->event.command->event;
    objects_unlock();
    if (is_collector)
        collector = 0;
    cl_uint count;
    void *answer = CALL_POINTER(call, param_value);
    if (!is_held || call->has_failed || !answer || CALL_NUMBER(call, param_value_size) < sizeof count)
        return;
    memcpy(&count, answer, sizeof count);
    count -= count > 0;
    memcpy(answer, &count, sizeof count);
}

void completion_around(struct call *call, void (*proceed)(struct call *call))
{
    if (call->command)
        callbacks_note_user_events(call);
    if (call->command && call->command->wants_end && CALL_HAS(call, event) && !copies_onto_itself(call)) {
        enqueue_with_event(call, proceed);
    } else if (call->slot == SLOT_clSetEventCallback || call->slot == SLOT_clSetUserEventStatus) {
        callbacks_around(call, proceed);
    } else if (call_asks_for_references(call)) {
        count_references(call, proceed);
    } else if (call->slot == SLOT_clReleaseCommandQueue || call->slot == SLOT_clReleaseContext) {
        /* A held event would keep the object alive, and some drivers finish a queue on its release. */
        completion_collect(COLLECT_ALL);
        proceed(call);
        completion_collect(COLLECT_ALL);
    } else {
        if (call->slot == SLOT_clReleaseMemObject) /* Some drivers' events hold the buffers that they used. */
            completion_collect(COLLECT_QUICKLY);
        proceed(call);
    }
}

void completion_after(struct call *call)
{
    if (call->slot == SLOT_clSetMemObjectDestructorCallback ||
        call->slot == SLOT_clSetProgramReleaseCallback || call->slot == SLOT_clSetContextDestructorCallback)
        program_awaits_destructors = true;
    if (call->command && call->command->event)
        hold(call->command);
    if (held_count >= next_collection_at)
        completion_collect(COLLECT_ALL);
    if (program_awaits_destructors && held_count)
        watcher_wake();
}

/* The commands in flight belong to the parent. */
static void continue_in_child(void)
{
    for (struct object *queue = busy_queues; queue; queue = queue->queue.next_busy)
        queue->queue.oldest_held = queue->queue.newest_held = NULL;
    busy_queues = NULL;
    held_count = unended_count = 0;
    collector = 0;
}

void completion_start(void)
{
    os_on_fork(NULL, NULL, continue_in_child);
}

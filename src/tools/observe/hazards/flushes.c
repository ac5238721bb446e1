/* The rule `missing-flush`. A driver need not start a command until its queue is flushed, which clFlush does,
 * and any call that blocks on that queue. Most drivers start sooner, and on the others the program hangs. */
#include "tools/observe/hazards/parts.h"

/* A program that polls this often, and does nothing else, is waiting. */
enum { POLLS_OF_A_WAIT = 5, MOST_DEBTS = 16 };

struct queue_notes {
    uint64_t flushed; /* the sequence number up to which it is */
    uintptr_t thread; /* that enqueued last. Only that thread is blamed, since it may be about to flush. */
};

struct event_notes {
    unsigned polls, polls_in_a_row;
    uint64_t activity;
};

/* Guarded by objects_lock. Both of a debt are pinned: a command, and one of another queue that waits for it.
 */
static struct debt {
    struct command *awaited, *waiter;
} debts[MOST_DEBTS];
static unsigned debt_count;
/* Counts the calls that enqueue, flush or block. */
static uint64_t activity;

static void flush_inlock(struct object *queue)
{
    struct queue_notes *notes = queue && queue->kind == ARG_QUEUE ? queue->state[TOOL_hazards] : NULL;
    if (notes)
        notes->flushed = queue->queue.enqueued;
}

static bool is_unflushed_inlock(const struct command *command)
{
    const struct queue_notes *notes = command ? command->queue->state[TOOL_hazards] : NULL;
    return notes && order_is_pending_inlock(command) && command->sequence > notes->flushed;
}

static bool is_ours_to_flush_inlock(const struct command *command)
{
    return is_unflushed_inlock(command) &&
           ((const struct queue_notes *)command->queue->state[TOOL_hazards])->thread == os_thread_token();
}

static void drop_paid_debts_inlock(void)
{
    for (unsigned i = debt_count; i--;) {
        if (!is_unflushed_inlock(debts[i].awaited) || !order_is_pending_inlock(debts[i].waiter)) {
            command_unpin(debts[i].awaited);
            command_unpin(debts[i].waiter);
            debts[i] = debts[--debt_count];
        }
    }
}

void flushes_enqueued_inlock(struct command *command)
{
    struct queue_notes *notes = state_of_inlock(command->queue, sizeof *notes);
    if (notes)
        notes->thread = os_thread_token();
    activity++;
    for (unsigned i = 0; i < command->wait_count; i++) {
        struct command *awaited = command->waits[i].command;
        if (!awaited || awaited->queue == command->queue || !is_unflushed_inlock(awaited))
            continue;
        drop_paid_debts_inlock();
        if (debt_count < MOST_DEBTS)
            debts[debt_count++] = (struct debt){command_pin(awaited), command_pin(command)};
    }
}

/* The unflushed command that keeps this one from ending, or NULL. */
static struct command *obstacle_of_inlock(struct command *command)
{
    if (!command || !order_is_pending_inlock(command))
        return NULL;
    if (is_ours_to_flush_inlock(command))
        return command;
    for (const struct debt *debt = debts; debt < debts + debt_count; debt++)
        if (is_ours_to_flush_inlock(debt->awaited) && order_follows_inlock(command, debt->waiter, 0))
            return debt->awaited;
    return NULL;
}

static void report_inlock(struct call *call, const struct command *obstacle, const char *how)
{
    struct cause cause;
    cause_begin(&cause, "missing-flush", call_place(call));
    cause.is_warning = true;
    cause.kernel = obstacle->kernel ? obstacle->kernel->name : NULL;
    cause_say(&cause, "%s %s ", api_name(call->slot), how);
    say_command(&cause, obstacle);
    cause_say(&cause,
              ", and that queue has not been flushed since; some drivers never start such a command, so "
              "call clFlush on ");
    object_add_name(&cause.message, obstacle->queue);
    cause_say(&cause, " first");
    point_to_command(&cause, obstacle);
    cause_log(&cause, NULL);
    flush_inlock(obstacle->queue);
}

static struct object *event_of_inlock(cl_event handle)
{
    struct object *event = objects_find_inlock(handle);
    return event && event->kind == ARG_EVENT ? event : NULL;
}

bool hazards_depends_on_the_host_inlock(const struct call *call)
{
    size_t count;
    const cl_event *events = call_awaited_events(call, &count);
    for (size_t i = 0; i < count; i++) {
        const struct object *event = event_of_inlock(events[i]);
        if (!event ||
            (event->made_by == SLOT_clCreateUserEvent
                 ? !event->event.is_set
                 : event->parent != call->command->queue && is_unflushed_inlock(event->event.command)))
            return true;
    }
    drop_paid_debts_inlock();
    return debt_count > 0;
}

static void check_wait_inlock(struct call *call, const struct object *queue)
{
    size_t count;
    const cl_event *events = call_awaited_events(call, &count);
    for (size_t i = 0; !queue && i < count; i++)
        flush_inlock(event_of_inlock(events[i]) ? event_of_inlock(events[i])->parent : NULL);
    drop_paid_debts_inlock();
    const struct command *obstacle = NULL;
    for (size_t i = 0; i < count && !obstacle; i++)
        obstacle =
            event_of_inlock(events[i]) ? obstacle_of_inlock(event_of_inlock(events[i])->event.command) : NULL;
    const bool awaits_queue = queue && (queue_is_in_order(queue) || !call_does(call, DOES_ENQUEUE));
    for (unsigned i = 0; awaits_queue && i < debt_count && !obstacle; i++)
        if (debts[i].waiter->queue == queue && is_ours_to_flush_inlock(debts[i].awaited))
            obstacle = debts[i].awaited;
    if (obstacle)
        report_inlock(call, obstacle, "cannot return before");
}

static void check_poll_inlock(struct call *call, struct object *event)
{
    drop_paid_debts_inlock();
    const struct command *obstacle = obstacle_of_inlock(event->event.command);
    struct event_notes *notes = obstacle ? state_of_inlock(event, sizeof *notes) : NULL;
    if (!notes)
        return;
    notes->polls_in_a_row = notes->activity == activity ? notes->polls_in_a_row + 1 : 1;
    notes->activity = activity;
    if (notes->polls_in_a_row == POLLS_OF_A_WAIT)
        report_inlock(call, obstacle, "is called again and again to wait for");
    else if (++notes->polls < POLLS_OF_A_WAIT)
        call->notes[TOOL_hazards] = notes;
}

bool hazards_is_early_poll(const struct call *call)
{
    return call->notes[TOOL_hazards] != NULL;
}

void flushes_before(struct call *call)
{
    struct object *first = call->objects[0];
    const bool is_poll = call->slot == SLOT_clGetEventInfo &&
                         CALL_NUMBER(call, param_name) == CL_EVENT_COMMAND_EXECUTION_STATUS;
    if (!is_poll && !call_blocks(call) && call->slot != SLOT_clFlush &&
        call->slot != SLOT_clReleaseCommandQueue)
        return;
    objects_lock();
    if (is_poll && first && first->kind == ARG_EVENT && CALL_POINTER(call, param_value))
        check_poll_inlock(call, first);
    if (!is_poll) {
        activity++;
        flush_inlock(first);
    }
    if (call_blocks(call))
        check_wait_inlock(call, first && first->kind == ARG_QUEUE ? first : NULL);
    objects_unlock();
}

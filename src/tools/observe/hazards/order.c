#include "tools/observe/hazards/order.h"

#include "tools/report/coverage.h"

#include <stdlib.h>

/* Guarded by objects_lock. A command's `state` is the number of the last search that reached it, and a user
 * event's is not NULL from just before it is set. */
static uint64_t last_number, forgiven_up_to, pending_count;
static uintptr_t search_number;
static struct command **stack;
static size_t stack_depth, stack_room;
static atomic_uint unset_user_events;

bool order_is_pending_inlock(const struct command *command)
{
    return command->is_listed && command->number > forgiven_up_to;
}

bool order_is_forgiven_inlock(const struct command *command)
{
    return command->number <= forgiven_up_to;
}

/* False for lack of memory. */
static bool push_inlock(struct command *command, uint64_t lowest)
{
    if (!command || !command->is_listed || command->number < lowest ||
        (uintptr_t)command->state[TOOL_hazards] == search_number)
        return true;
    if (stack_depth == stack_room) {
        struct command **larger = realloc((void *)stack, (2 * stack_room + 64) * sizeof *larger);
        if (!larger)
            return false;
        stack = larger;
        stack_room = 2 * stack_room + 64;
    }
    command->state[TOOL_hazards] = (void *)search_number;
    stack[stack_depth++] = command;
    return true;
}

static bool push_predecessors_inlock(const struct command *command, uint64_t lowest)
{
    for (unsigned i = 0; i < command->wait_count; i++)
        if (!push_inlock(command->waits[i].command, lowest))
            return false;
    struct command *older = command->follows ? command->older : NULL;
    /* One that follows all before it stands for those. */
    for (; older && older->number >= lowest; older = older->follows ? NULL : older->older)
        if (!push_inlock(older, lowest))
            return false;
    return true;
}

struct goal {
    bool (*is_met_by)(const struct command *command, const struct goal *goal);
    const struct command *earlier;
    uint64_t known_follower;
};

/* Looks at the command, and at the unseen ones that it follows. A search that cannot go on gives true, since
 * that is the answer which accuses nobody. */
static bool search_inlock(struct command *from, const struct goal *goal)
{
    const uint64_t lowest = goal->earlier ? goal->earlier->number : 0;
    search_number++;
    stack_depth = 0;
    if (!push_inlock(from, lowest))
        return true;
    while (stack_depth) {
        const struct command *command = stack[--stack_depth];
        if (goal->is_met_by(command, goal) || !push_predecessors_inlock(command, lowest))
            return true;
    }
    return false;
}

static bool is_at_or_after(const struct command *command, const struct goal *goal)
{
    return command == goal->earlier || command->number == goal->known_follower ||
           (command->queue == goal->earlier->queue && command->follows >= goal->earlier->sequence);
}

bool order_follows_inlock(struct command *later, const struct command *earlier, uint64_t known_follower)
{
    const struct goal goal = {is_at_or_after, earlier, known_follower};
    return is_at_or_after(later, &goal) || search_inlock(later, &goal);
}

static bool is_unset_user_event(const struct object *event)
{
    return event && event->made_by == SLOT_clCreateUserEvent && !event->state[TOOL_hazards];
}

/* What the model has dropped from a long queue may wait for one too. */
static bool waits_for_the_host(const struct command *command, const struct goal *goal)
{
    (void)goal;
    for (unsigned i = 0; i < command->wait_count; i++)
        if (is_unset_user_event(command->waits[i].event))
            return true;
    return command->queue->queue.unlisted != 0;
}

bool order_is_held_inlock(struct command *command)
{
    return unset_user_events && search_inlock(command, &(struct goal){.is_met_by = waits_for_the_host});
}

void order_forgive_inlock(const char *why)
{
    if (why)
        coverage_add("commands", why, pending_count);
    forgiven_up_to = last_number;
    pending_count = 0;
}

/* The model forgets what the oldest commands of a very long queue waited for. */
void order_forgive_unlisted_inlock(const struct object *queue)
{
    if (queue->queue.unlisted && queue->queue.oldest && forgiven_up_to < queue->queue.oldest->number)
        forgiven_up_to = queue->queue.oldest->number;
}

static bool is_of_an_unseen_call(const struct object *event)
{
    return !event || (event->made_by != SLOT_clCreateUserEvent && !event->event.command);
}

void order_enqueued_inlock(const struct call *call, const struct command *command)
{
    last_number = command->number;
    pending_count++;
    order_forgive_unlisted_inlock(command->queue);
    for (unsigned i = 0; i < command->wait_count; i++)
        if (!command->waits[i].command && is_of_an_unseen_call(command->waits[i].event))
            order_forgive_inlock("an event from outside OpenCL's known functions may have ordered them");
    if (call->slot == SLOT_clEnqueueSignalSemaphoresKHR)
        order_forgive_inlock("a semaphore may have ordered them");
    if (call->slot == SLOT_clEnqueueNativeKernel || CALL_POINTER(call, pfn_free_func))
        order_forgive_inlock("a command ran the program's own code, which may have told it of their end");
}

void order_seen_inlock(const struct command *command)
{
    pending_count -= command->number > forgiven_up_to && pending_count;
}

void order_before(const struct call *call)
{
    struct object *first = call->objects[0];
    if (call->slot != SLOT_clSetUserEventStatus && call->slot != SLOT_clReleaseCommandQueue)
        return;
    objects_lock();
    if (is_unset_user_event(first) && (cl_int)CALL_NUMBER(call, execution_status) <= CL_COMPLETE) {
        first->state[TOOL_hazards] = first;
        unset_user_events--;
        if ((cl_int)CALL_NUMBER(call, execution_status) < 0)
            order_forgive_inlock("a user event ended with an error");
    }
    if (first && first->kind == ARG_QUEUE && first->references == 1 && first->queue.oldest)
        order_forgive_inlock("a queue was released, which on most drivers waits for its commands");
    objects_unlock();
}

static bool has_awaited_an_unseen_call_inlock(const struct call *call)
{
    size_t count;
    const cl_event *events = call_awaited_events(call, &count);
    for (size_t i = 0; i < count; i++)
        if (is_of_an_unseen_call(objects_find_inlock(events[i])))
            return true;
    return CALL_NUMBER(call, param_name) == CL_EVENT_COMMAND_EXECUTION_STATUS &&
           is_of_an_unseen_call(CALL_OBJECT(call, event));
}

void order_after(const struct call *call)
{
    if (call->slot == SLOT_clCreateUserEvent && call->made)
        unset_user_events++;
    const bool has_failed_waiting = call->has_failed && call_blocks(call) &&
                                    (call->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ||
                                     call->status == CL_OUT_OF_RESOURCES || call->slot == SLOT_clFinish);
    const bool may_await_unseen = !call->has_failed && objects_may_be_unseen() &&
                                  (call->slot == SLOT_clWaitForEvents || call->slot == SLOT_clGetEventInfo);
    if (!has_failed_waiting && !may_await_unseen && call->slot != SLOT_clMemBlockingFreeINTEL)
        return;
    objects_lock();
    if (has_failed_waiting)
        order_forgive_inlock("a wait for them failed");
    else if (!may_await_unseen)
        order_forgive_inlock("a blocking free may have waited for them");
    else if (has_awaited_an_unseen_call_inlock(call))
        order_forgive_inlock("an event from outside OpenCL's known functions may have ordered them");
    objects_unlock();
}

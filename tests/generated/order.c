/* Every way in which a program can order one command after another, and the account of what is ordered. */
#include "generate.h"

#include <unistd.h>

static bool has(const struct set *set, unsigned number)
{
    return set->bits[number / 64] >> number % 64 & 1;
}

static void unite(struct set *set, const struct set *other)
{
    for (size_t i = 0; i < MOST_COMMANDS / 64; i++)
        set->bits[i] |= other->bits[i];
}

static bool overlap(const struct touch *one, const struct touch *other)
{
    const size_t start = one->memory.origin + one->first, other_start = other->memory.origin + other->first;
    return start < other_start + other->count && other_start < start + one->count;
}

/* A buffer and its part may not be used at once, even at different places. A conflict is *plain* if the two
 * commands are sure to share a byte. */
static bool conflict(const struct command *first, const struct command *second, bool must_be_plain)
{
    for (unsigned i = 0; i < 4; i++) {
        const struct touch *one = &first->touches[i / 2], *other = &second->touches[i % 2];
        if (!one->memory.root || one->memory.root != other->memory.root || !(one->writes || other->writes))
            continue;
        if (must_be_plain ? overlap(one, other) && !one->is_unsure && !other->is_unsure
                          : overlap(one, other) || one->memory.view != other->memory.view)
            return true;
    }
    return false;
}

/* What a new command on the queue would follow with no wait list. */
static struct set implied(const struct program *program, unsigned queue, bool follows_all)
{
    struct set set = program->ended;
    for (unsigned i = 0; i < program->command_count; i++) {
        const struct command *command = &program->commands[i];
        if (command->queue == queue && (follows_all || command->is_barrier || !program->is_unordered[queue]))
            unite(&set, &command->follows);
    }
    return set;
}

static void flush_for(struct program *program, unsigned number)
{
    MUST(clFlush(program->queues[program->commands[number].queue]));
}

/* It comes before anything that blocks, since any command may stand behind the gate. */
static void open_gate(struct program *program)
{
    cl_event gate = program->gate;
    if (!gate)
        return;
    if (program->gate_awaits >= 0) {
        MUST(clWaitForEvents(1, &program->commands[program->gate_awaits].event));
        unite(&program->ended, &program->commands[program->gate_awaits].follows);
    }
    program->gate = NULL;
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    MUST(clReleaseEvent(gate));
}

static void finish(struct program *program, unsigned queue)
{
    open_gate(program);
    MUST(clFinish(program->queues[queue]));
    program->ended = implied(program, queue, true);
}

struct errand {
    struct program *program;
    cl_event user_event;
};

static void CL_CALLBACK run_errand(cl_event event, cl_int state, void *data)
{
    struct errand errand = *(struct errand *)data;
    (void)event;
    free(data);
    if (errand.user_event) {
        MUST(clSetUserEventStatus(errand.user_event, state));
        MUST(clReleaseEvent(errand.user_event));
    }
    errand.program->callbacks_due--;
}

static void call_back(struct program *program, unsigned number, cl_event user_event)
{
    struct errand *errand = malloc(sizeof *errand);
    if (!errand)
        give_up("malloc", CL_OUT_OF_HOST_MEMORY);
    *errand = (struct errand){program, user_event};
    program->callbacks_due++;
    MUST(clSetEventCallback(program->commands[number].event, CL_COMPLETE, run_errand, errand));
    flush_for(program, number);
}

void await(struct program *program, unsigned number)
{
    const struct command *command = &program->commands[number];
    const unsigned way = pick(program, 6);
    if (has(&program->ended, number))
        return;
    open_gate(program);
    if (way == 0) {
        finish(program, command->queue);
    } else if (way == 1) {
        flush_for(program, number);
        for (cl_int state = CL_QUEUED; state != CL_COMPLETE; usleep(50))
            MUST(clGetEventInfo(command->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                                NULL));
    } else if (way == 2 && program->features & CALLBACKS) {
        call_back(program, number, NULL);
        while (program->callbacks_due)
            usleep(50);
    } else {
        MUST(clWaitForEvents(1, &command->event));
    }
    unite(&program->ended, &command->follows);
}

static bool uses(const struct command *command, const struct memory *memory)
{
    return command->touches[0].memory.root == memory->root || command->touches[1].memory.root == memory->root;
}

void await_users(struct program *program, const struct memory *memory)
{
    for (unsigned i = program->command_count; i--;)
        if (uses(&program->commands[i], memory))
            await(program, i);
}

bool is_in_use(const struct program *program, const struct memory *memory)
{
    for (unsigned i = 0; i < program->command_count; i++)
        if (uses(&program->commands[i], memory) && !has(&program->ended, i))
            return true;
    return false;
}

static void release_ended_events(struct program *program)
{
    for (unsigned i = 0; i < program->command_count; i++) {
        struct command *command = &program->commands[i];
        if (command->event && has(&program->ended, i) && !(program->gate && program->gate_awaits == (int)i)) {
            MUST(clReleaseEvent(command->event));
            command->event = NULL;
        }
    }
}

void finish_all(struct program *program)
{
    for (unsigned queue = program->queue_count; queue--;)
        finish(program, queue);
    release_ended_events(program);
}

unsigned record(struct program *program, const struct plan *plan)
{
    const unsigned number = program->command_count++;
    struct command *command = &program->commands[number];
    *command = plan->command;
    command->follows.bits[number / 64] |= (uint64_t)1 << number % 64;
    /* Before OpenCL 2.0 a blocking write only had to copy its source, and Intel's runtime does no more. */
    if (plan->blocks && command->touches[0].writes)
        MUST(clWaitForEvents(1, &command->event));
    if (plan->blocks)
        unite(&program->ended, &command->follows);
    command->has_user_event = plan->user_event != NULL;
    if (plan->user_event)
        MUST(clReleaseEvent(plan->user_event));
    return number;
}

static void add_wait(struct program *program, struct plan *plan, unsigned number)
{
    if (program->commands[number].queue != plan->command.queue)
        flush_for(program, number);
    plan->waits[plan->wait_count++] = program->commands[number].event;
    unite(&plan->command.follows, &program->commands[number].follows);
}

/* Enqueues a marker or a barrier that follows the command. */
static unsigned add_fence(struct program *program, unsigned queue, unsigned number, bool is_barrier)
{
    const bool follows_all = program->commands[number].queue == queue && pick(program, 2);
    struct plan plan = {.command = {.queue = queue,
                                    .follows = implied(program, queue, follows_all),
                                    .is_barrier = is_barrier}};
    if (!follows_all)
        add_wait(program, &plan, number);
    MUST((is_barrier ? clEnqueueBarrierWithWaitList : clEnqueueMarkerWithWaitList)(program->queues[queue],
                                                                                   WAITS(plan)));
    return record(program, &plan);
}

static cl_event add_user_event(struct plan *plan)
{
    cl_int status;
    plan->user_event = plan->waits[plan->wait_count++] = clCreateUserEvent(context, &status);
    MUST(status);
    MUST(clRetainEvent(plan->user_event));
    return plan->user_event;
}

static void order_after(struct program *program, struct plan *plan, unsigned number)
{
    const unsigned way = plan->wait_count < MOST_WAITS - 2 ? pick(program, 10) : 0;
    const bool may_add_user_event = program->features & USER_EVENTS && !plan->user_event;
    if (way == 0) {
        await(program, number);
    } else if (way == 1) {
        add_fence(program, plan->command.queue, number, true);
    } else if (way == 2) {
        add_wait(program, plan, add_fence(program, pick(program, program->queue_count), number, false));
    } else if (way == 3 && may_add_user_event && program->features & CALLBACKS) {
        call_back(program, number, add_user_event(plan));
    } else if (way == 4 && may_add_user_event && !program->gate && !plan->blocks) {
        program->gate = add_user_event(plan);
        program->gate_awaits = (int)number;
    } else {
        add_wait(program, plan, number);
    }
    unite(&plan->command.follows, &program->commands[number].follows);
}

static bool needs_order(const struct program *program, struct plan *plan, unsigned number)
{
    if (has(&plan->command.follows, number) || !conflict(&program->commands[number], &plan->command, false))
        return false;
    const struct set set = implied(program, plan->command.queue, false);
    unite(&plan->command.follows, &set);
    return !has(&set, number);
}

/* A user event orders a command after whatever the host has learnt by the time that it is set, which for a
 * callback depends on timing. So no wait is dropped while such a command is pending. */
static bool drops_a_wait(struct program *program, struct plan *plan)
{
    for (unsigned i = 0; program->waits_before_drop >= 0 && i < program->command_count; i++) {
        if (!needs_order(program, plan, i) || !conflict(&program->commands[i], &plan->command, true))
            continue;
        if (program->waits_before_drop > 0) {
            program->waits_before_drop--;
            return false;
        }
        for (unsigned other = 0; other < program->command_count; other++)
            if (program->commands[other].has_user_event && !has(&program->ended, other))
                return false;
        program->waits_before_drop = -1;
        return program->has_dropped = true;
    }
    return false;
}

struct plan plan_command(struct program *program, struct touch one, struct touch other, bool may_block)
{
    release_ended_events(program);
    struct plan plan = {.command = {pick(program, program->queue_count), .touches = {one, other}}};
    plan.queue = program->queues[plan.command.queue];
    plan.blocks = may_block && pick(program, 3) == 0;
    if (plan.blocks)
        open_gate(program);
    if (!drops_a_wait(program, &plan))
        for (unsigned i = program->command_count; i--;)
            if (needs_order(program, &plan, i))
                order_after(program, &plan, i);
    if (program->features & USER_EVENTS && !program->gate && !plan.user_event && !plan.blocks &&
        !program->has_dropped && pick(program, 12) == 0) {
        program->gate = add_user_event(&plan);
        program->gate_awaits = -1;
    }
    const struct set set = implied(program, plan.command.queue, false);
    unite(&plan.command.follows, &set);
    return plan;
}

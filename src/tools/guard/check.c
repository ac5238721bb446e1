/* The word `check`: the mistakes that drivers let pass, or crash on. docs/guards.md describes each. */
#include "record/log.h"
#include "tools/guard/parts.h"
#include "tools/report/routes.h"
#include "tools/rules/rules.h"

#include <stdlib.h>

/* A child must not touch the driver's objects of its parent. */
static void continue_in_child(void)
{
    quarantine_forget_in_child();
    suspects_forget_in_child();
    snapshots_forget_in_child();
    wholes_forget_in_child();
}

static void start(void)
{
    contexts_start();
    zones_start();
    os_on_fork(NULL, NULL, continue_in_child);
    if (routes_have_reader())
        log_message("checking", "this process is being checked");
}

/* A driver may return from a blocking write before it has run anything. */
static bool waits_for_device(const struct call *call)
{
    return call_blocks(call) && !call_does(call, DOES_WRITE);
}

static void proceed(struct call *call)
{
    mappings_before(call);
    quarantine_before(call);
    if (call->slot == SLOT_clReleaseCommandQueue)
        loans_before_release(CALL_OBJECT(call, command_queue));
    if (waits_for_device(call))
        suspects_before_wait(CALL_OBJECT(call, command_queue));
    if (call->command && call->command->kernel) {
        buffers_before_launch(call->command);
        neighbours_launch(call);
    } else if (!buffers_around(call) && !allocations_around(call)) {
        call_proceed(call);
    }
}

/* A broken rule that cannot do harm is left to the driver. If the driver refuses, `errors` explains. */
static void around(struct call *call)
{
    struct cause cause;
    struct breach breach;
    bool is_broken = rules_before(call, &cause, &breach);
    if (is_broken && breach.is_dangerous) {
        cause_refuse(&cause, call, breach.status);
    } else if (allocations_refuse(call)) {
        if (is_broken)
            cause_discard(&cause);
    } else if (!is_broken) {
        proceed(call);
    } else {
        proceed(call);
        cause_say(&cause, "; this driver lets it pass, where others give %s", api_status_name(breach.status));
        if (call->has_failed)
            cause_discard(&cause);
        else
            cause_log(&cause, call);
    }
}

static void enqueued_inlock(struct call *call, struct command *command)
{
    (void)call;
    suspects_note_inlock(command);
}

static void inspect(void)
{
    snapshots_judge(false);
    suspects_inspect(true);
}

static void settle(void)
{
    inspect();
    suspects_read_all();
}

/* These are the errors with which drivers tell of a kernel that has faulted, and has spoilt its context. */
static void note_fault(const struct call *call)
{
    const struct object *first = call->objects[0];
    bool tells_of_fault = call->status == CL_OUT_OF_RESOURCES || !api_status_is_named(call->status) ||
                          (call->status == CL_INVALID_COMMAND_QUEUE && object_is_usable(first, ARG_QUEUE));
    struct notes *notes = first && tells_of_fault && call_blocks(call) ? notes_for(first->context) : NULL;
    if (notes)
        notes->has_faulted = true;
}

static void after(struct call *call)
{
    notes_hand_over(call);
    if (call->has_failed) {
        note_fault(call);
    } else {
        mappings_after(call);
        contexts_after(call);
        buffers_after(call);
    }
    if (call->command && call->command->kernel && !call->has_failed)
        suspects_after_launch(call->command);
    if (waits_for_device(call) || call->slot == SLOT_clGetEventInfo ||
        call->slot == SLOT_clReleaseCommandQueue || (call->command && log_wants(LOG_SYNC)))
        inspect();
    wholes_let_go();
}

/* The callback may free the memory. */
static void before_callback(struct command *command)
{
    (void)command;
    suspects_inspect(false);
}

static void forget(struct object *object)
{
    if (object->state[TOOL_check])
        suspects_forget(object->state[TOOL_check]);
    free(object->state[TOOL_check]);
}

static void finish(void)
{
    suspects_finish();
    mappings_finish();
    leaks_finish();
}

const struct tool check_tool = {.topics = LOG_CHECK,
                                .needs = NEEDS_COMMANDS | NEEDS_ACCESSES | NEEDS_RECIPES |
                                         NEEDS_EVENT_PLACES | NEEDS_LONG_MEMORY,
                                .start = start,
                                .around = around,
                                .after = after,
                                .enqueued_inlock = enqueued_inlock,
                                .before_callback = before_callback,
                                .tick = wholes_let_go,
                                .settle = settle,
                                .forget = forget,
                                .finish = finish};

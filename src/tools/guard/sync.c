/* The word `sync`: each command is finished before its call returns, so that a fault is laid on the command
 * that caused it. Long waits and crashes are watched for under `check` too. */
#include "record/log.h"
#include "tools/guard/watch.h"
#include "tools/report/coverage.h"

static void start(void)
{
    waits_start();
    crash_start();
}

static void finish_command(struct call *call)
{
    struct object *queue = call->command->queue;
    if (!queue->references) { /* A command buffer may outlive the program's reference to its queue. */
        coverage_add("waits of sync", "the program had released the queue", 1);
        return;
    }
    struct waiting *wait = wait_begin(call);
    cl_int status = BELOW(clFinish)(queue->handle);
    wait_end(wait);
    if (status == CL_SUCCESS)
        call->notes[TOOL_sync] = queue;
    /* A device that has faulted fails everything from then on, and only the first command is to blame. */
    if (status == CL_SUCCESS || queue->state[TOOL_sync])
        return;
    queue->state[TOOL_sync] = queue;
    struct cause cause;
    cause_begin(&cause, "command-failed", call_place(call));
    command_add_name(&cause.message, call->command);
    cause_say(&cause, " failed on the device: waiting for it gave %s (%d)", api_status_name(status), status);
    cause_log(&cause, NULL);
}

static void around(struct call *call)
{
    if (call->command && call->command->kernel)
        crash_before_launch(call->command);
    struct waiting *wait = call_blocks(call) ? wait_begin(call) : NULL;
    call_proceed(call);
    wait_end(wait);
    if (call->command && log_wants(LOG_SYNC) && !call->has_failed && !waiting_could_deadlock())
        finish_command(call);
}

static void enqueued_inlock(struct call *call, struct command *command)
{
    if (call->notes[TOOL_sync])
        commands_note_finished(command);
}

static void after(struct call *call)
{
    if (call->command && call->command->kernel)
        crash_after_launch(call->command, call->has_failed);
    if (call->notes[TOOL_sync] || call_blocks(call) || call->slot == SLOT_clGetEventInfo)
        crash_review();
}

static void before_callback(struct command *command)
{
    (void)command;
    crash_review();
}

const struct tool sync_tool = {.topics = LOG_CHECK | LOG_SYNC,
                               .needs = NEEDS_STACKS | NEEDS_COMMANDS,
                               .start = start,
                               .around = around,
                               .after = after,
                               .enqueued_inlock = enqueued_inlock,
                               .before_callback = before_callback,
                               .tick = waits_tick,
                               .finish = waits_stop};

#include "tools/guard/contents/contents.h"

#include "record/log.h"
#include "tools/guard/contents/parts.h"

static bool is_on;

void contents_fill_new(void *bytes, size_t size)
{
    if (is_on)
        pattern_fill(bytes, size);
}

/* A driver that starts commands with no flush hides whether the program would have gone on polling. So the
 * first polls get the answer of a driver that does not. */
static void hide_progress(struct call *call)
{
    const cl_int queued = CL_QUEUED;
    cl_int state;
    memcpy(&state, CALL_POINTER(call, param_value), sizeof state);
    if (state >= CL_COMPLETE)
        memcpy(CALL_POINTER(call, param_value), &queued, sizeof queued);
}

static void proceed(struct call *call)
{
    if (!pattern_around(call) && !read_only_around(call) && !mapped_around(call))
        call_proceed(call);
}

static void around(struct call *call)
{
    if (!is_on) {
        call_proceed(call);
        return;
    }
    reads_around(call, proceed);
    if (hazards_is_early_poll(call) && !call->has_failed)
        hide_progress(call);
}

static void after(struct call *call)
{
    pattern_after(call);
    if (call_blocks(call) || call->slot == SLOT_clGetEventInfo ||
        call->slot == SLOT_clGetEventProfilingInfo || call->slot == SLOT_clReleaseCommandQueue ||
        call->slot == SLOT_clMemBlockingFreeINTEL) {
        reads_catch_up();
        read_only_collect(call_blocks(call));
    }
}

static void enqueued_inlock(struct call *call, struct command *command)
{
    (void)call;
    read_only_enqueued_inlock(command);
}

static void before_callback(struct command *command)
{
    (void)command;
    reads_catch_up();
}

static void settle(void)
{
    read_only_collect(true);
}

static void continue_in_child(void)
{
    reads_forget_in_child();
    read_only_forget_in_child();
}

static void start(void)
{
    const char *wanted = tool_variable("OCL_ICD_CHECK_CONTENTS");
    is_on = !tools_are_passive && !(wanted && strcmp(wanted, "none") == 0);
    os_on_fork(NULL, NULL, continue_in_child);
}

const struct tool contents_tool = {.topics = LOG_CHECK,
                                   .needs = NEEDS_COMMANDS | NEEDS_ACCESSES,
                                   .start = start,
                                   .around = around,
                                   .after = after,
                                   .enqueued_inlock = enqueued_inlock,
                                   .host_learns_inlock = reads_host_learns_inlock,
                                   .seen_inlock = reads_seen_inlock,
                                   .before_callback = before_callback,
                                   .ended = reads_ended,
                                   .tick = reads_tick,
                                   .settle = settle,
                                   .finish = read_only_finish};

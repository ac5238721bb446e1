#include "tools/device/kernels/kernels.h"

#include "record/log.h"
#include "tools/device/kernels/batches.h"
#include "tools/device/kernels/doubles.h"
#include "tools/device/kernels/shadow.h"
#include "tools/device/rewriter.h"
#include "tools/report/coverage.h"

static bool is_on, is_declined;
bool kernels_are_thorough;

static void start(void)
{
    const char *level = tool_variable("OCL_ICD_CHECK_KERNELS");
    is_declined = level && strcmp(level, "none") == 0;
    kernels_are_thorough = !level || strcmp(level, "bounds") != 0;
    /* The simulator must see the kernels as they are. */
    is_on = !is_declined && !tool_variable("CLUTCH_CHECK_DEEP") && !tools_are_passive;
}

static bool launches_kernel(const struct call *call)
{
    return CALL_IS(call, clEnqueueNDRangeKernel) || CALL_IS(call, clEnqueueTask);
}

static bool concerns_programs(const struct call *call)
{
    return (call->row->made == ARG_PROGRAM || call->row->kinds[0] == ARG_PROGRAM) && rewriter_path();
}

static void around(struct call *call)
{
    if (!is_on) {
        call_proceed(call);
        if (is_declined && launches_kernel(call) && !call->has_failed)
            coverage_add(COVERED_LAUNCHES, "the checks inside kernels are turned off", 1);
    } else if (launches_kernel(call)) {
        launch_around(call);
    } else if (concerns_programs(call)) {
        programs_around(call);
    } else {
        batches_before(call);
        call_proceed(call);
    }
}

static void meet_listed_kernels(const struct call *call)
{
    const cl_kernel *kernels = CALL_POINTER(call, kernels);
    for (size_t i = 0, count = call_list_length(call, CALL_POSITION(call, kernels)); i < count; i++) {
        struct object *kernel = objects_find(kernels[i]);
        if (kernel)
            doubles_meet(kernel, NULL);
        object_unpin(kernel);
    }
}

static void retire(struct object *object)
{
    if (object && object->kind == ARG_KERNEL && !object_is_alive(object)) {
        doubles_retire(object);
        object = object->parent;
    }
    if (object && object->kind == ARG_PROGRAM && !object_is_alive(object))
        programs_retire(object);
}

static void after(struct call *call)
{
    if (!is_on || !rewriter_path())
        return;
    if (concerns_programs(call))
        programs_after(call);
    batches_after(call);
    if (call->has_failed)
        return;
    if (call->made && call->made->kind == ARG_KERNEL)
        doubles_meet(call->made, call->objects[0]);
    else if (CALL_IS(call, clCreateKernelsInProgram))
        meet_listed_kernels(call);
    else if (CALL_IS(call, clSetKernelExecInfo))
        doubles_note_setting(call);
    else if (call_does(call, DOES_RELEASE))
        retire(call->objects[0]);
    else if (call_does(call, DOES_RECORD) && call_command_does(call, DOES_LAUNCH))
        coverage_add(COVERED_LAUNCHES, "they are recorded in a command buffer", 1);
}

static void forget(struct object *object)
{
    if (object->kind == ARG_KERNEL)
        doubles_forget(object);
    else if (object->kind == ARG_PROGRAM)
        programs_forget(object);
    else if (object->kind == ARG_MEM)
        shadow_forget(object);
}

const struct tool kernels_tool = {.topics = LOG_CHECK,
                                  .needs =
                                      NEEDS_STACKS | NEEDS_COMMANDS | NEEDS_ACCESSES | NEEDS_ARGUMENT_BYTES,
                                  .ignores_own_calls = true,
                                  .start = start,
                                  .around = around,
                                  .after = after,
                                  .forget = forget,
                                  .enqueued_inlock = shadow_note_command_inlock,
                                  .settle = batches_settle,
                                  .finish = batches_finish};

#include "tools/call.h"

#include "dispatch/stubs.h"
#include "os/os.h"
#include "record/log.h"
#include "tools/explain.h"
#include "tools/lifetimes.h"
#include "tools/line.h"
#include "tools/summary.h"
#include "tools/trace.h"

_Atomic api_function trace_below[API_SLOT_COUNT];

static const struct form *forms;

static void continue_in_child(void)
{
    objects_continue_in_child();
    summary_continue_in_child();
}

static bool sees_every_call(void)
{
    return log_wants(LOG_CALLS | LOG_SUMMARY);
}

api_function trace_install(unsigned slot, api_function below)
{
    if (!log_wants(LOG_CALLS | LOG_ERRORS | LOG_SUMMARY))
        return below;
    if (!forms && slot == 0 && (forms = forms_prepare()))
        os_on_fork(objects_lock, objects_unlock, continue_in_child);
    if (!forms)
        return below;
    trace_below[slot] = below;
    return sees_every_call() ? stub_tracing(slot) : stub_watching(slot);
}

void trace_finish(void)
{
    struct os_shield shield;
    os_shield_raise(&shield);
    if (log_wants(LOG_SUMMARY))
        summary_log();
    os_shield_lower(&shield);
}

/* A count is supplied only beside a list: with neither, the call must fail as it would have. */
static void supply_outputs(struct call *call)
{
    call->own_status = CL_SUCCESS;
    call->own_count = 0;
    call->own_size = 0;
    for (unsigned others = ((1U << call->row->parameter_count) - 1) ^ call->form->inputs; others;) {
        unsigned i = form_take_next(&others);
        enum api_kind kind = call->row->kinds[i];
        if (call->words[i])
            continue;
        if (kind == ARG_ERRCODE)
            call->words[i] = (uintptr_t)&call->own_status;
        else if (kind == ARG_OUT_COUNT && call->words[i - 1])
            call->words[i] = (uintptr_t)&call->own_count;
        else if (kind == ARG_OUT_INFO_SIZE && call->words[i - 1])
            call->words[i] = (uintptr_t)&call->own_size;
    }
}

static void describe(struct call *call, unsigned slot, const void *caller)
{
    call->row = &api_rows[slot];
    call->form = &forms[slot];
    call->slot = slot;
    call->caller = caller;
    call->released = NULL;
    call->named = 0;
}

api_function call_begin(struct call *call, unsigned slot, const void *caller)
{
    struct os_shield shield;
    os_shield_raise(&shield);
    describe(call, slot, caller);
    supply_outputs(call);
    lifetimes_before(call);
    if (log_wants(LOG_CALLS)) {
        line_of_entry(call, os_monotonic_ns());
        log_line_finish(&call->entry);
    }
    os_shield_lower(&shield);
    call->began_ns = os_monotonic_ns();
    return trace_below[slot];
}

static void judge(struct call *call, uint64_t result)
{
    call->result = result;
    call->status = CL_SUCCESS;
    if (call->row->style == STYLE_STATUS)
        call->status = (cl_int)result;
    else if (call->row->style == STYLE_ERRCODE && (!result || call->slot == SLOT_clLinkProgram))
        call->status = *(const cl_int *)call_pointer(call, call->row->parameter_count - 1U);
    call->has_failed = call->status != CL_SUCCESS || (call->row->made == ARG_SVM && !result);
}

void call_end(struct call *call, uint64_t result)
{
    struct os_shield shield;
    os_shield_raise(&shield);
    call->duration_ns = os_monotonic_ns() - call->began_ns;
    judge(call, result);
    if (sees_every_call())
        lifetimes_after(call);
    if (log_wants(LOG_CALLS)) {
        struct text line;
        line_of_call(&line, call);
        log_line_finish(&line);
        log_line_discard(&line);
        log_line_discard(&call->entry);
        call->named = 0;
    }
    if (call->has_failed)
        explain_failure(call);
    if (log_wants(LOG_SUMMARY))
        summary_count(call);
    lifetimes_finish(call);
    os_shield_lower(&shield);
}

void call_failed(struct call *call, unsigned slot, const void *caller, uint64_t result)
{
    struct os_shield shield;
    os_shield_raise(&shield);
    describe(call, slot, caller);
    judge(call, result);
    if (call->has_failed)
        explain_failure(call);
    os_shield_lower(&shield);
}

/* The word `check`: the mistakes that drivers let pass, or crash on. docs/check.md describes each. */
#include "record/log.h"
#include "tools/guard/parts.h"
#include "tools/report/routes.h"
#include "tools/rules/rules.h"

#include <stdlib.h>

/* A child must not touch the driver's objects of its parent. */
static void continue_in_child(void)
{
    quarantine_forget_in_child();
    zones_forget_in_child();
    sources_forget_in_child();
}

static void start(void)
{
    contexts_start();
    zones_start();
    os_on_fork(NULL, NULL, continue_in_child);
    if (routes_have_reader())
        log_message("checking", "this process is being checked");
}

static void proceed(struct call *call)
{
    bool enqueues = call_does(call, DOES_ENQUEUE);
    if (enqueues) {
        enqueues_in_progress++;
        enqueues_begun++;
    }
    handles_before(call);
    mappings_before(call);
    sources_before(call);
    quarantine_before(call);
    if (call_does(call, DOES_LAUNCH))
        zones_launch(call);
    else if (!buffers_around(call) && !svm_around(call) && !sources_around(call))
        call_proceed(call);
    sources_proceeded(call);
    if (enqueues)
        enqueues_in_progress--;
}

/* A broken rule that cannot do harm is left to the driver. If the driver refuses, `errors` explains. */
static void around(struct call *call)
{
    struct cause cause;
    struct breach breach;
    if (handles_refuse(call) || svm_refuse(call))
        return;
    if (!rules_before(call, &cause, &breach)) {
        proceed(call);
    } else if (breach.is_dangerous) {
        cause_refuse(&cause, call, breach.status);
    } else {
        proceed(call);
        cause_say(&cause, "; this driver lets it pass, where others give %s", api_status_name(breach.status));
        if (call->has_failed)
            cause_discard(&cause);
        else
            cause_log(&cause, call);
    }
}

static void after(struct call *call)
{
    if (!call->has_failed) {
        handles_after(call);
        mappings_after(call);
        contexts_after(call);
        buffers_after(call);
        svm_after(call);
        sources_after(call);
    }
    if (call_blocks(call) || call->slot == SLOT_clGetEventInfo ||
        (call_does(call, DOES_LAUNCH) && log_wants(LOG_SYNC)))
        zones_collect();
}

static void forget(struct object *object)
{
    if (object->kind == ARG_KERNEL)
        svm_forget_arguments(object);
    free(object->state[TOOL_check]);
}

static void finish(void)
{

    zones_finish();
    mappings_finish();
    svm_finish();
    leaks_finish();
}

const struct tool check_tool = {.topics = LOG_CHECK,
                                .needs = NEEDS_COMMANDS | NEEDS_EVENT_PLACES | NEEDS_LONG_MEMORY,
                                .start = start,
                                .around = around,
                                .after = after,
                                .forget = forget,
                                .finish = finish};

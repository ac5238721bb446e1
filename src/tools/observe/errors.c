/* The `errors` word: each failed call with its cause, and what drivers say through a context's callback. */
#include "record/log.h"
#include "tools/report/builds.h"
#include "tools/report/call_lines.h"
#include "tools/report/repeats.h"
#include "tools/report/routes.h"
#include "tools/rules/rules.h"

enum { MOST_LISTENERS = 1024, LONGEST_DRIVER_MESSAGE = 1000 };

/* The program's own callbacks. Nothing tells when a driver is done with one, so each distinct one is kept. */
static struct listener {
    api_context_notify notify;
    void *user_data;
} listeners[MOST_LISTENERS];
static atomic_size_t listener_count;

static void CL_CALLBACK on_driver_message(const char *message, const void *details, size_t size,
                                          void *user_data)
{
    /* A driver that forgets user_data, as the Khronos loader's stub does, is taken to mean the latest. */
    const struct listener *listener = user_data ? user_data : &listeners[listener_count - 1];
    struct os_shield shield;
    struct cause cause;
    os_shield_raise(&shield);
    cause_begin(&cause, "driver-message", NULL);
    struct span text = span_trim(span_of(message ? message : ""));
    cause_say(&cause, "%.*s",
              (int)(text.length < LONGEST_DRIVER_MESSAGE ? text.length : LONGEST_DRIVER_MESSAGE), text.start);
    /* It is no `cause`, since drivers also give advice and warnings this way. */
    if (repeats_admit(&cause, NULL, false))
        log_message("driver", "%s", cause.message.data);
    cause_discard(&cause);
    os_shield_lower(&shield);
    if (listener->notify)
        listener->notify(message, details, size, user_data ? listener->user_data : NULL);
}

static void listen_to_context(struct call *call)
{
    const struct listener own = {API_FROM_WORD(api_context_notify, CALL_NUMBER(call, pfn_notify)),
                                 CALL_POINTER(call, user_data)};
    if (!own.notify && own.user_data) /* which the driver must refuse */
        return;
    size_t i = 0;
    objects_lock();
    while (i < listener_count &&
           (listeners[i].notify != own.notify || listeners[i].user_data != own.user_data))
        i++;
    if (i == listener_count && i < MOST_LISTENERS)
        listeners[i] = own, listener_count++;
    objects_unlock();
    if (i < MOST_LISTENERS) {
        CALL_SET(call, pfn_notify, &on_driver_message);
        CALL_SET(call, user_data, &listeners[i]);
    }
}

static void watch_callbacks(struct call *call)
{
    if (call->row->made == ARG_CONTEXT && !tools_are_passive)
        listen_to_context(call);
    if (call_does(call, DOES_BUILD) && !tools_are_passive)
        builds_watch(call);
    else
        call_proceed(call);
}

/* Says whether the failure was shown, and not folded into an earlier one. */
__attribute__((noinline)) static bool explain(struct call *call)
{
    struct cause cause;
    bool is_harmless = !rules_after(call, &cause);
    bool is_shown = repeats_admit(&cause, call, is_harmless);
    if (is_shown)
        trace_log_error(call, is_harmless);
    if (is_shown && !is_harmless)
        cause_write(&cause, call);
    cause_discard(&cause);
    if (is_shown && !is_harmless && log_is_in_forked_child() && routes_show(LOG_ERRORS))
        log_message("note",
                    "this process was forked after OpenCL had started, and most drivers do not survive a "
                    "fork: start workers anew (Python: the \"spawn\" method), or fork first");
    return is_shown;
}

static void explain_failure(struct call *call)
{
    bool is_shown = call->has_failed && !call->is_explained;
    if (is_shown && call->has_cause)
        trace_log_error(call, false);
    else if (is_shown)
        is_shown = explain(call);
    if (call_does(call, DOES_BUILD))
        builds_finish(call, is_shown);
}

const struct tool causes_tool = {.topics = LOG_ERRORS,
                                 .start = repeats_start,
                                 .around = watch_callbacks,
                                 .after = explain_failure,
                                 .finish = repeats_finish};

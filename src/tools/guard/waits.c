/* Waits that last too long. A thread of the checker's looks at them, and ends when the program stops waiting.
 * A wait for a user event that nobody sets is a cause. Any other may be a slow kernel, and is a `wait` event.
 */
#include "os/watch.h"
#include "record/log.h"
#include "tools/guard/watch.h"
#include "tools/model/commands.h"

#include <stdlib.h>

enum {
    DEFAULT_LIMIT_S = 5,
    LONGEST_LIMIT_S = 86400,
    LOOK_EVERY_US = 100000,
    IDLE_LOOKS = 20,
    MOST_QUEUES = 4
};

/* Its objects are pinned. */
struct waiting {
    struct waiting *next;
    uint64_t began_ns;
    bool is_told;
    struct command command; /* the call itself, with a user event that it names */
    struct object *queues[MOST_QUEUES];
    uint64_t last_awaited[MOST_QUEUES]; /* the sequence number of a command there */
};

/* Guarded by objects_lock. */
static struct waiting *waits;
static bool has_watcher, is_stopped;
static uint64_t limit_s = DEFAULT_LIMIT_S;

static void continue_in_child(void)
{
    waits = NULL;
    has_watcher = false;
}

void waits_start(void)
{
    const char *setting = tool_variable("OCL_ICD_CHECK_WAIT");
    uint64_t seconds;
    if (setting && span_to_number(span_of(setting), LONGEST_LIMIT_S, &seconds))
        limit_s = seconds;
    else if (setting)
        log_message("problem", "OCL_ICD_CHECK_WAIT is ignored: expected whole seconds, up to %d",
                    LONGEST_LIMIT_S);
    os_on_fork(NULL, NULL, continue_in_child);
}

void waits_stop(void)
{
    objects_lock();
    is_stopped = true;
    objects_unlock();
}

static struct object *if_unset(struct object *user_event)
{
    return user_event && !user_event->event.is_set ? user_event : NULL;
}

/* On a queue that is in order, a command waits for whatever those before it wait for. */
static struct object *user_event_of_inlock(const struct waiting *wait)
{
    struct object *found = if_unset(wait->command.user_event);
    for (size_t i = 0; i < MOST_QUEUES && wait->queues[i]; i++) {
        const struct object *queue = wait->queues[i];
        bool waits_for_all =
            !(queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) || wait->command.slot == SLOT_clFinish;
        for (unsigned j = 0; waits_for_all && !found && j < queue->queue.command_count; j++)
            if (queue->queue.commands[j].sequence <= wait->last_awaited[i])
                found = if_unset(queue->queue.commands[j].user_event);
    }
    return found;
}

static void log_as_wait(struct cause *cause)
{
    struct text line;
    log_line_begin(&line, "wait", "wait", 'i', os_monotonic_ns());
    if (log_options.format == FORMAT_TEXT) {
        text_add(&cause->message, "; at ");
        place_add_brief(&cause->message, cause->place);
    }
    log_line_add_message(&line, cause->message.data);
    if (log_options.format != FORMAT_TEXT) {
        text_add(&line, ",\"frames\":");
        place_add_json(&line, cause->place);
    }
    log_line_finish(&line);
    cause_discard(cause);
}

static void tell_inlock(const struct waiting *wait)
{
    struct object *user_event = user_event_of_inlock(wait);
    struct cause cause;
    cause_begin(&cause, "user-event-not-set", wait->command.place);
    cause_say(&cause, "%s has waited for %llu s", api_name(wait->command.slot), (unsigned long long)limit_s);
    if (wait->command.kernel) {
        cause_say(&cause, " for ");
        command_add_name(&cause.message, &wait->command);
    }
    if (user_event) {
        cause_say(&cause, ", and cannot end until clSetUserEventStatus is called for the user event ");
        object_add_name(&cause.message, user_event);
        cause_point_to_object(&cause, user_event);
    }
    for (size_t i = 0; i < MOST_QUEUES && wait->queues[i]; i++) {
        size_t length = cause.message.length;
        cause_say(&cause, "; in flight on ");
        object_add_name(&cause.message, wait->queues[i]);
        cause_say(&cause, ": ");
        if (!cause_say_commands(&cause, wait->queues[i]))
            text_truncate(&cause.message, length);
    }
    if (user_event)
        cause_log(&cause, NULL);
    else
        log_as_wait(&cause);
}

static void watch(void)
{
    for (unsigned idle_looks = 0; idle_looks < IDLE_LOOKS;) {
        os_sleep_us(LOOK_EVERY_US);
        objects_lock();
        for (struct waiting *wait = is_stopped ? NULL : waits; wait; wait = wait->next) {
            if (!wait->is_told && os_monotonic_ns() - wait->began_ns >= limit_s * 1000000000) {
                wait->is_told = true;
                tell_inlock(wait);
            }
        }
        idle_looks = waits && !is_stopped ? 0 : idle_looks + 1;
        has_watcher = idle_looks < IDLE_LOOKS;
        objects_unlock();
    }
}

static void add_queue_inlock(struct waiting *wait, struct object *queue, uint64_t sequence)
{
    size_t i = 0;
    while (i < MOST_QUEUES && wait->queues[i] && wait->queues[i] != queue)
        i++;
    if (!queue || queue->kind != ARG_QUEUE || i == MOST_QUEUES)
        return;
    if (!wait->queues[i])
        wait->queues[i] = object_pin(queue);
    if (sequence > wait->last_awaited[i])
        wait->last_awaited[i] = sequence;
}

static void add_events_inlock(struct waiting *wait, const struct call *call)
{
    const cl_event *events = call_pointer(call, call_position_of_kind(call, ARG_EVENTS));
    uint64_t count = events ? CALL_NUMBER(call, num_events) + CALL_NUMBER(call, num_events_in_wait_list) : 0;
    for (size_t i = 0; i < count; i++) {
        struct object *event = objects_find_inlock(events[i]);
        if (!event || event->kind != ARG_EVENT)
            continue;
        add_queue_inlock(wait, event->parent, event->event.sequence);
        if (!wait->command.user_event)
            wait->command.user_event = object_pin(
                if_unset(event->made_by == SLOT_clCreateUserEvent ? event : event->event.user_event));
    }
}

struct waiting *wait_begin(struct call *call)
{
    struct waiting *wait = limit_s ? calloc(1, sizeof *wait) : NULL;
    struct object *queue = CALL_OBJECT(call, command_queue);
    if (!wait)
        return NULL;
    wait->began_ns = os_monotonic_ns();
    wait->command = (struct command){
        .slot = call->slot, .kernel = object_pin(CALL_OBJECT(call, kernel)), .place = call_place(call)};
    objects_lock();
    add_queue_inlock(wait, queue, queue && queue->kind == ARG_QUEUE ? queue->queue.enqueued : 0);
    add_events_inlock(wait, call);
    wait->next = waits;
    waits = wait;
    bool needs_watcher = !has_watcher && !is_stopped;
    has_watcher = true;
    objects_unlock();
    if (needs_watcher) {
        os_stay_resident();
        os_start_thread(watch);
    }
    return wait;
}

void wait_end(struct waiting *wait)
{
    if (!wait)
        return;
    objects_lock();
    struct waiting **link = &waits;
    while (*link && *link != wait)
        link = &(*link)->next;
    if (*link)
        *link = wait->next;
    objects_unlock();
    commands_unpin(&wait->command, 1);
    for (size_t i = 0; i < MOST_QUEUES; i++)
        object_unpin(wait->queues[i]);
    free(wait);
}

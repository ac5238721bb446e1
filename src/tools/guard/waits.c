/* Waits that last too long. A wait for a user event that nobody sets is a cause, which is withdrawn if the
 * wait ends after all. Any other may be a slow kernel, and is a `wait` event. */
#include "record/log.h"
#include "tools/guard/watch.h"
#include "tools/model/watcher.h"

#include <stdlib.h>

enum { DEFAULT_LIMIT_S = 5, LONGEST_LIMIT_S = 86400, MOST_QUEUES = 4 };

/* Its objects are pinned. */
struct waiting {
    struct waiting *next;
    uint64_t began_ns;
    bool is_told, is_blamed;
    enum api_slot slot;
    const struct place *place;
    const struct command *command; /* the call's, which lasts as long as it does; or NULL */
    struct object *user_event;     /* one that the call names */
    struct object *queues[MOST_QUEUES];
    uint64_t last_awaited[MOST_QUEUES]; /* the sequence number of a command there */
};

/* Guarded by objects_lock. */
static struct waiting *waits;
static bool is_stopped, has_waited_lately;
static uint64_t limit_s = DEFAULT_LIMIT_S;

static void continue_in_child(void)
{
    waits = NULL;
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

/* On a queue that is in order, a command waits for whatever those before it wait for. */
static struct object *user_event_of_inlock(const struct waiting *wait)
{
    struct object *found = event_held_up_by(wait->user_event);
    for (size_t i = 0; i < MOST_QUEUES && wait->queues[i]; i++) {
        const struct object *queue = wait->queues[i];
        bool waits_for_all = queue_is_in_order(queue) || wait->slot == SLOT_clFinish;
        for (const struct command *command = queue->queue.oldest;
             waits_for_all && !found && command && command->sequence <= wait->last_awaited[i];
             command = command->newer)
            found = event_held_up_by(command->user_event);
    }
    return found;
}

static void log_as_wait(struct cause *cause)
{
    struct log_line line;
    struct text place;
    text_init(&place);
    place_add_brief(&place, cause->place);
    log_begin(&line, "wait", "wait");
    log_say(&line, cause->message.data);
    log_aside(&line, "; at %s", place.data);
    place_put_json(&line.fields, "frames", cause->place);
    log_finish(&line);
    text_free(&place);
    cause_discard(cause);
}

static void tell_inlock(struct waiting *wait)
{
    struct object *user_event = user_event_of_inlock(wait);
    struct cause cause;
    cause_begin(&cause, "user-event-not-set", wait->place);
    cause_say(&cause, "%s has waited for %llu s", api_name(wait->slot), (unsigned long long)limit_s);
    if (wait->command && wait->command->kernel) {
        cause_say(&cause, " for ");
        command_add_name(&cause.message, wait->command);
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
    wait->is_blamed = user_event != NULL;
    if (user_event)
        cause_log(&cause, NULL);
    else
        log_as_wait(&cause);
}

bool waits_tick(void)
{
    objects_lock();
    for (struct waiting *wait = is_stopped ? NULL : waits; wait; wait = wait->next) {
        if (!wait->is_told && os_monotonic_ns() - wait->began_ns >= limit_s * 1000000000) {
            wait->is_told = true;
            tell_inlock(wait);
        }
    }
    bool has_work = (waits || has_waited_lately) && !is_stopped;
    has_waited_lately = false;
    objects_unlock();
    return has_work;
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
    size_t count;
    const cl_event *events = call_awaited_events(call, &count);
    for (size_t i = 0; i < count; i++) {
        struct object *event = objects_find_inlock(events[i]);
        if (!event || event->kind != ARG_EVENT)
            continue;
        add_queue_inlock(wait, event->parent, event->event.sequence);
        if (!wait->user_event)
            wait->user_event = object_pin(event_held_up_by(event));
    }
}

struct waiting *wait_begin(struct call *call)
{
    struct waiting *wait = limit_s ? calloc(1, sizeof *wait) : NULL;
    struct object *queue = CALL_OBJECT(call, command_queue);
    if (!wait)
        return NULL;
    wait->began_ns = os_monotonic_ns();
    wait->slot = call->slot;
    wait->command = call->command;
    wait->place = call_place(call);
    objects_lock();
    add_queue_inlock(wait, queue, queue && queue->kind == ARG_QUEUE ? queue->queue.enqueued : 0);
    add_events_inlock(wait, call);
    wait->next = waits;
    waits = wait;
    has_waited_lately = true;
    objects_unlock();
    watcher_wake();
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
    if (wait->is_blamed)
        cause_withdraw("user-event-not-set", "the wait has ended");
    object_unpin(wait->user_event);
    for (size_t i = 0; i < MOST_QUEUES; i++)
        object_unpin(wait->queues[i]);
    free(wait);
}

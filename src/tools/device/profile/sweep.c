#include "tools/device/profile/sweep.h"

#include "record/log.h"
#include "tools/device/profile/process.h"

#include <stdlib.h>

enum {
    FEWEST_BETWEEN_SWEEPS = 256,
    FEWEST_BEFORE_WAIT = 16,
    SCOUT_DISTANCE = 15,
    QUICK_SWEEP_MISSES = 8,
    PATIENCE_NAPS = 2000,
    PATIENCE_NAP_US = 50,
    EARLIEST_TRUE_TIME_NS = 1000, /* Rusticl gives 0, 1, 2 and 3 as a command's four times */
    CLOCK_SLACK_NS = 20000000,    /* a driver's clock may be this coarse */
};

/* Guarded by the profiler's lock. A queue is busy, and pinned, while its list has commands. */
static struct queue *busy_queues;
static uint64_t last_number, held_count, unbooked_count, next_sweep_at = FEWEST_BETWEEN_SWEEPS;

/* Records are used again, since malloc is slow for the hundreds that a sweep frees at once. */
static struct pending *spares[2 * FEWEST_BETWEEN_SWEEPS];
static size_t spare_count;

static atomic_uintptr_t sweeper; /* the thread that is sweeping, or 0 */
static atomic_bool is_sweeping_in_background, has_destructor_callbacks;

/* At the end of the list, so that a sweeper's link to an earlier queue stays true. */
static void make_busy_inlock(struct queue *queue)
{
    struct queue **link = &busy_queues;
    while (*link)
        link = &(*link)->next_busy;
    *link = queue;
    queue->next_busy = NULL;
    object_pin(queue->object);
}

struct pending *sweep_add_inlock(struct queue *queue, cl_event event, struct object *shared_as)
{
    struct pending *command = spare_count ? spares[--spare_count] : malloc(sizeof *command);
    if (!command)
        return NULL;
    command->next = NULL;
    command->event = event;
    command->shared_as = object_pin(shared_as);
    atomic_init(&command->callbacks, 0);
    command->number = ++last_number;
    command->stage = STAGE_IN_FLIGHT;
    if (shared_as)
        shared_as->state[TOOL_profile] = command;
    if (queue->newest) {
        queue->newest->next = command;
    } else {
        queue->oldest = command;
        make_busy_inlock(queue);
    }
    queue->newest = command;
    unbooked_count++;
    held_count++;
    return command;
}

bool sweep_is_due_inlock(void)
{
    return held_count >= next_sweep_at;
}

struct pending *command_of_inlock(const struct object *event)
{
    return event && event->kind == ARG_EVENT ? event->state[TOOL_profile] : NULL;
}

/* First the driver is asked, without the lock. */

static cl_int state_of(const struct pending *command)
{
    cl_int state = CL_QUEUED;
    cl_int status =
        BELOW(clGetEventInfo)(command->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return status == CL_SUCCESS ? state : status;
}

static uint64_t time_of(cl_event event, cl_profiling_info moment)
{
    cl_ulong time = 0;
    return BELOW(clGetEventProfilingInfo)(event, moment, sizeof time, &time, NULL) == CL_SUCCESS ? time : 0;
}

/* False if they cannot be a finished command's. */
static bool read_times(struct pending *command)
{
    command->run.end_ns = time_of(command->event, CL_PROFILING_COMMAND_END);
    command->run.start_ns = time_of(command->event, CL_PROFILING_COMMAND_START);
    return command->run.start_ns >= EARLIEST_TRUE_TIME_NS && command->run.end_ns >= command->run.start_ns;
}

/* If the command has almost certainly ended, its times are proof enough, which saves a question. */
static void ask_about(struct pending *command, bool has_likely_ended)
{
    command->has_times = has_likely_ended && read_times(command);
    cl_int state = command->has_times ? CL_COMPLETE : state_of(command);
    if (state == CL_COMPLETE && !command->has_times)
        command->has_times = read_times(command);
    if (state <= CL_COMPLETE)
        command->stage = state == CL_COMPLETE ? STAGE_ENDED : STAGE_FAILED;
    if (command->has_times && log_wants(LOG_TIMELINE))
        command->queued_ns = time_of(command->event, CL_PROFILING_COMMAND_QUEUED);
}

/* The question for a command's state is slow in NVIDIA's driver. In a queue that keeps order it is put to a
 * scout some way ahead, since all before a finished command have ended too. */
static const struct pending *scout_for(const struct pending *command, const struct pending *newest)
{
    for (unsigned steps = 0; steps < SCOUT_DISTANCE && command != newest; steps++)
        command = command->next;
    return command;
}

/* Gives the number of the last command that it looked at. Those that other threads add meanwhile are left. */
static uint64_t ask_about_queue(const struct queue *queue, enum sweep sweep, struct pending *command,
                                const struct pending *newest)
{
    const bool is_in_order = !queue->is_out_of_order;
    uint64_t scouted = 0;
    bool has_scout_ended = false;
    for (unsigned misses = 0;; command = command->next) {
        const bool is_asked = command->stage == STAGE_IN_FLIGHT && !command->callbacks;
        if (is_asked && is_in_order && command->number > scouted) {
            const struct pending *scout = scout_for(command, newest);
            scouted = scout->number;
            has_scout_ended = scout != command && !scout->callbacks && state_of(scout) == CL_COMPLETE;
        }
        if (is_asked)
            ask_about(command, has_scout_ended);
        if (command == newest)
            return command->number;
        if (command->stage == STAGE_IN_FLIGHT &&
            ((is_asked && is_in_order) || (sweep == SWEEP_QUICK && ++misses == QUICK_SWEEP_MISSES)))
            return command->number;
    }
}

/* Then the answers are booked, under the lock. */

static bool is_believable(const struct pending *command, uint64_t now_ns)
{
    const struct interval run = command->run;
    uint64_t longest_ns = now_ns - (command->enqueued_ns ? command->enqueued_ns : log_options.start_ns);
    return command->has_times && run.end_ns - run.start_ns <= 2 * longest_ns + CLOCK_SLACK_NS;
}

static void draw_inlock(struct queue *queue, const struct pending *command, uint64_t now_ns)
{
    /* Perfetto drops an arrow that does not end later than it starts. */
    const struct interval bounds = {command->enqueued_ns + 1, command->seen_ns ? command->seen_ns : now_ns};
    const struct drawn_command drawn = {
        .queue = queue->object,
        .device = queue->device,
        .row = command->row,
        .size = &command->size,
        .bytes = command->bytes,
        .arrow = command->number,
        .time_ns = command->run.end_ns - command->run.start_ns,
        .run = device_to_host_inlock(queue->device, command->queued_ns, command->run, bounds),
        .is_in_order = !queue->is_out_of_order,
    };
    timeline_add_command_inlock(&queue->tracks, &drawn);
}

static void book_inlock(struct queue *queue, struct pending *command, uint64_t now_ns)
{
    struct row *row = &command->row->row;
    if (command->stage == STAGE_FAILED) {
        row->failed++;
    } else if (is_believable(command, now_ns)) {
        /* Many drivers compile a kernel at its first launch, so the gap before that is no stall. */
        device_add_run_inlock(queue->device, ledger_inlock(), command->run,
                              command->follows_wait && row->times.count);
        row_add_time(ledger_inlock(), command->row, command->run.end_ns - command->run.start_ns,
                     command->bytes, &command->size);
        if (log_wants(LOG_TIMELINE))
            draw_inlock(queue, command, now_ns);
    } else {
        timeline_note_untimed_inlock(queue->device, command->row);
        row->untimed++;
    }
    command->stage = STAGE_BOOKED;
    unbooked_count--;
}

/* Gives the commands that it took off the list, if `removes`. */
static struct pending *book_queue_inlock(struct queue *queue, uint64_t last, bool removes)
{
    const uint64_t now_ns = os_monotonic_ns();
    struct pending *removed = NULL, **removed_end = &removed, *previous = NULL, *next;
    for (struct pending *command = queue->oldest; command && command->number <= last; command = next) {
        next = command->next;
        if (command->stage == STAGE_ENDED || command->stage == STAGE_FAILED)
            book_inlock(queue, command, now_ns);
        if (command->stage != STAGE_BOOKED || !removes || command->callbacks) {
            previous = command;
            continue;
        }
        if (previous)
            previous->next = next;
        else
            queue->oldest = next;
        if (!next)
            queue->newest = previous;
        if (command->shared_as)
            command->shared_as->state[TOOL_profile] = NULL;
        held_count--;
        command->next = NULL;
        *removed_end = command;
        removed_end = &command->next;
    }
    return removed;
}

/* Last the events are released, again without the lock. */

static void release_all(const struct pending *command)
{
    for (; command; command = command->next) {
        BELOW(clReleaseEvent)(command->event);
        object_unpin(command->shared_as);
    }
}

static void discard_all_inlock(struct pending *command)
{
    for (struct pending *next; command; command = next) {
        next = command->next;
        if (spare_count < COUNT_OF(spares))
            spares[spare_count++] = command;
        else
            free(command);
    }
}

static void sweep_all(enum sweep sweep)
{
    profile_lock();
    for (struct queue **link = &busy_queues, *queue; (queue = *link);) {
        struct pending *oldest = queue->oldest, *newest = queue->newest;
        profile_unlock();
        uint64_t last = ask_about_queue(queue, sweep, oldest, newest);
        profile_lock();
        struct pending *removed =
            book_queue_inlock(queue, last, sweep != SWEEP_IN_BACKGROUND || has_destructor_callbacks);
        if (queue->oldest) {
            link = &queue->next_busy;
        } else {
            *link = queue->next_busy;
            object_unpin(queue->object);
        }
        profile_unlock();
        release_all(removed);
        profile_lock();
        discard_all_inlock(removed);
    }
    /* The gap between sweeps grows with the backlog, so that a command is looked at only a few times. */
    if (sweep == SWEEP_THOROUGH || 2 * held_count + FEWEST_BETWEEN_SWEEPS < next_sweep_at)
        next_sweep_at = 2 * held_count + FEWEST_BETWEEN_SWEEPS;
    profile_unlock();
}

/* The wait for another sweeper is short, since a driver may be holding that thread up. */
static bool begin_sweeping(enum sweep sweep)
{
    const uintptr_t self = os_thread_token();
    for (unsigned naps = 0; naps < PATIENCE_NAPS; naps++) {
        uintptr_t other = 0;
        if (atomic_compare_exchange_strong(&sweeper, &other, self)) {
            is_sweeping_in_background = sweep == SWEEP_IN_BACKGROUND;
            return true;
        }
        if (other == self || (sweep == SWEEP_QUICK && !is_sweeping_in_background))
            break;
        os_sleep_us(PATIENCE_NAP_US);
    }
    return false;
}

void sweep_queues(enum sweep sweep)
{
    if (!begin_sweeping(sweep))
        return;
    sweep_all(sweep);
    sweeper = 0;
}

void sweep_before_wait(void)
{
    profile_lock();
    bool is_worth_it = held_count >= FEWEST_BEFORE_WAIT;
    for (const struct queue *queue = busy_queues; queue && is_worth_it; queue = queue->next_busy)
        is_worth_it = queue->device->is_cpu;
    profile_unlock();
    if (is_worth_it)
        sweep_queues(SWEEP_QUICK);
}

bool sweep_is_needed_inlock(void)
{
    return has_destructor_callbacks ? held_count : unbooked_count;
}

/* In most drivers an event holds references to its queue, and in some to its context and its buffers. The
 * driver holds those of an unfinished command anyway, so after a sweep only the count of the event itself is
 * off. */
void sweep_and_count_references(struct call *call)
{
    bool is_sweeper = begin_sweeping(SWEEP_THOROUGH);
    if (is_sweeper)
        sweep_all(SWEEP_THOROUGH);
    call_proceed(call);
    profile_lock();
    bool is_held = command_of_inlock(CALL_OBJECT(call, event)) != NULL;
    profile_unlock();
    if (is_sweeper)
        sweeper = 0;

    cl_uint count;
    void *answer = CALL_POINTER(call, param_value);
    if (!is_held || call->has_failed || !answer || CALL_NUMBER(call, param_value_size) < sizeof count)
        return;
    memcpy(&count, answer, sizeof count);
    count -= count > 0;
    memcpy(answer, &count, sizeof count);
}

void sweep_expect_destructor_callbacks(void)
{
    has_destructor_callbacks = true;
}

void sweep_continue_in_child(void)
{
    for (struct queue *queue = busy_queues; queue; queue = queue->next_busy)
        queue->oldest = queue->newest = NULL;
    busy_queues = NULL;
    held_count = unbooked_count = 0;
    sweeper = 0;
}

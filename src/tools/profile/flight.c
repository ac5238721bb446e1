#include "tools/profile/flight.h"

#include "record/log.h"
#include "tools/profile/process.h"
#include "tools/profile/queues.h"
#include "tools/profile/watcher.h"

#include <stdlib.h>

enum {
    FEWEST_BETWEEN_SWEEPS = 256,
    QUICK_SWEEP_MISSES = 8,
    PATIENCE_NAPS = 2000,
    PATIENCE_NAP_US = 50,
    EARLIEST_TRUE_TIME_NS = 1000, /* Rusticl gives 0, 1, 2 and 3 as a command's four times */
    CLOCK_SLACK_NS = 20000000,    /* a driver's clock may be this coarse */
};

/* A command in flight. Any thread appends to a queue's list, under the lock; only the sweeper removes. */
struct pending {
    struct pending *_Atomic next;
    cl_event event;           /* the profiler's own reference */
    struct object *shared_as; /* pinned: the event in the model, if the program has it too */
    /* The program's callbacks on the event that have not returned. pocl holds the event's lock while one
     * runs, so a question about the event could wait for a callback that waits for the asking thread. */
    atomic_uint callbacks;
    struct row *row;
    uint64_t number, bytes;
    struct work_size size;
    uint64_t enqueued_ns; /* just before the driver got the call */
    uint64_t seen_ns;     /* when the first wait that covered it returned, or 0 */
    bool follows_wait, is_booked;
};

/* Guarded by the profiler's lock. A queue is busy, and pinned, while it has commands in flight. */
static struct queue *busy_queues;
static uint64_t last_number, held_count, unbooked_count, next_sweep_at = FEWEST_BETWEEN_SWEEPS;
static bool has_just_waited;

static atomic_uintptr_t sweeper; /* the thread that is sweeping, or 0 */
static atomic_bool is_sweeping_in_background, has_destructor_callbacks;

/* Sweeping */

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

static uint64_t time_of(cl_event event, cl_profiling_info moment)
{
    cl_ulong time = 0;
    return BELOW(clGetEventProfilingInfo)(event, moment, sizeof time, &time, NULL) == CL_SUCCESS ? time : 0;
}

static bool is_believable(struct interval run, uint64_t longest_ns)
{
    return run.start_ns >= EARLIEST_TRUE_TIME_NS && run.end_ns >= run.start_ns &&
           run.end_ns - run.start_ns <= 2 * longest_ns + CLOCK_SLACK_NS;
}

static void book_run_inlock(struct queue *queue, const struct pending *command, uint64_t queued_ns,
                            struct interval run, uint64_t now_ns)
{
    /* Many drivers compile a kernel at its first launch, so the gap before that is no stall. */
    device_add_run_inlock(queue->device, ledger_inlock(), run, command->follows_wait && command->row->timed);
    row_add_time(command->row, run.end_ns - run.start_ns, command->bytes, &command->size);
    if (!log_wants(LOG_TIMELINE))
        return;
    struct interval bounds = {command->enqueued_ns, command->seen_ns ? command->seen_ns : now_ns};
    timeline_add_command_inlock(
        &queue->tracks, &(struct drawn_command){queue->object, queue->device, command->row, &command->size,
                                                command->bytes, command->number, run.end_ns - run.start_ns,
                                                device_to_host_inlock(queue->device, queued_ns, run, bounds),
                                                !queue->is_out_of_order});
}

/* Books the command if it has ended. */
static bool try_to_book(struct queue *queue, struct pending *command)
{
    cl_int state = CL_QUEUED;
    if (BELOW(clGetEventInfo)(command->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                              NULL) != CL_SUCCESS)
        state = CL_INVALID_EVENT;
    if (state > CL_COMPLETE)
        return false;
    struct interval run = {0, 0};
    uint64_t queued_ns = 0;
    if (state == CL_COMPLETE) {
        run = (struct interval){time_of(command->event, CL_PROFILING_COMMAND_START),
                                time_of(command->event, CL_PROFILING_COMMAND_END)};
        queued_ns = log_wants(LOG_TIMELINE) ? time_of(command->event, CL_PROFILING_COMMAND_QUEUED) : 0;
    }
    const uint64_t now_ns = os_monotonic_ns();

    profile_lock();
    if (state != CL_COMPLETE)
        command->row->failed++;
    else if (is_believable(run, now_ns - command->enqueued_ns))
        book_run_inlock(queue, command, queued_ns, run, now_ns);
    else if (!command->row->untimed++ && log_wants(LOG_TIMELINE))
        timeline_note_untimed_inlock(queue->device, command->row);
    command->is_booked = true;
    unbooked_count--;
    profile_unlock();
    return true;
}

/* False if the program has just set a callback on it. */
static bool try_to_remove(struct queue *queue, struct pending *previous, struct pending *command)
{
    profile_lock();
    bool is_free = !command->callbacks;
    if (is_free) {
        if (previous)
            previous->next = command->next;
        else
            queue->oldest = command->next;
        if (queue->newest == command)
            queue->newest = previous;
        if (command->shared_as)
            command->shared_as->state[TOOL_profile] = NULL;
        held_count--;
    }
    profile_unlock();
    if (is_free) {
        BELOW(clReleaseEvent)(command->event);
        object_unpin(command->shared_as);
        free(command);
    }
    return is_free;
}

static void sweep_queue(struct queue *queue, enum sweep sweep)
{
    const bool releases = sweep != SWEEP_IN_BACKGROUND || has_destructor_callbacks;
    profile_lock();
    struct pending *command = queue->oldest, *previous = NULL;
    const uint64_t last = last_number; /* other threads may enqueue faster than this sweeps */
    profile_unlock();
    for (unsigned misses = 0; command && command->number <= last;) {
        struct pending *next = command->next;
        bool is_askable = !command->callbacks;
        bool is_booked = command->is_booked || (is_askable && try_to_book(queue, command));
        if (!is_booked && is_askable && !queue->is_out_of_order)
            break;
        if (!is_booked && sweep == SWEEP_QUICK && ++misses == QUICK_SWEEP_MISSES)
            break;
        if (!is_booked || !releases || !try_to_remove(queue, previous, command))
            previous = command;
        command = next;
    }
}

static void sweep_all(enum sweep sweep)
{
    profile_lock();
    for (struct queue **link = &busy_queues, *queue; (queue = *link);) {
        profile_unlock();
        sweep_queue(queue, sweep);
        profile_lock();
        if (queue->oldest) {
            link = &queue->next_busy;
            continue;
        }
        *link = queue->next_busy;
        queue->is_busy = false;
        object_unpin(queue->object);
    }
    /* The gap between sweeps grows with the backlog, so that a command is looked at only a few times. */
    if (sweep == SWEEP_THOROUGH || 2 * held_count + FEWEST_BETWEEN_SWEEPS < next_sweep_at)
        next_sweep_at = 2 * held_count + FEWEST_BETWEEN_SWEEPS;
    profile_unlock();
}

void flight_sweep(enum sweep sweep)
{
    if (!begin_sweeping(sweep))
        return;
    sweep_all(sweep);
    sweeper = 0;
}

bool flight_needs_watching_inlock(void)
{
    return has_destructor_callbacks ? held_count : unbooked_count;
}

/* Enqueuing */

static enum row_kind kind_of(const struct call *call)
{
    return call_does(call, DOES_LAUNCH)                                      ? ROW_KERNEL
           : call_does(call, DOES_READ | DOES_WRITE | DOES_COPY | DOES_FILL) ? ROW_TRANSFER
                                                                             : ROW_OTHER;
}

static struct work_size size_of(const struct call *call)
{
    const size_t *global = CALL_POINTER(call, global_work_size), *local = CALL_POINTER(call, local_work_size);
    struct work_size size = {.dimensions = global ? CALL_NUMBER(call, work_dim) : 0};
    for (unsigned i = 0; i < 3 && i < size.dimensions; i++) {
        size.global[i] = global[i];
        size.local[i] = local ? local[i] : 0;
    }
    return size;
}

/* The model has no name for a kernel that it did not see made. */
static const char *name_of(const struct call *call, char *room, size_t size)
{
    const struct object *kernel = CALL_OBJECT(call, kernel);
    if (!call_does(call, DOES_LAUNCH))
        return api_name(call->slot);
    if (kernel && kernel->name)
        return kernel->name;
    return BELOW(clGetKernelInfo)(CALL_POINTER(call, kernel), CL_KERNEL_FUNCTION_NAME, size, room, NULL) ==
                       CL_SUCCESS &&
                   memchr(room, '\0', size)
               ? room
               : "(unnamed kernel)";
}

void flight_enqueue(struct call *call)
{
    const cl_event *wanted = CALL_POINTER(call, event);
    struct pending *command = call->notes[TOOL_profile] ? NULL : malloc(sizeof *command);
    if (!command) {
        call_proceed(call);
        return;
    }
    *command = (struct pending){.enqueued_ns = os_monotonic_ns()};
    if (!wanted)
        CALL_SET(call, event, &command->event);
    call_proceed(call);
    if (call->has_failed) {
        free(command);
        return;
    }
    if (wanted && *wanted && BELOW(clRetainEvent)(*wanted) == CL_SUCCESS)
        command->event = *wanted;
    command->size = size_of(call);
    command->bytes = call_does(call, DOES_MOVE_BYTES) ? call_bytes(call) : 0;
    call->notes[TOOL_profile] = command;
}

static void append_inlock(struct queue *queue, struct pending *command)
{
    if (queue->newest)
        queue->newest->next = command;
    else
        queue->oldest = command;
    queue->newest = command;
    held_count++;
    unbooked_count++;
    if (queue->is_busy)
        return;
    /* At the end of the list, so that a sweeper's link to an earlier queue stays true. */
    struct queue **link = &busy_queues;
    while (*link)
        link = &(*link)->next_busy;
    *link = queue;
    queue->next_busy = NULL;
    queue->is_busy = true;
    object_pin(queue->object);
}

static uint64_t return_time(const struct call *call)
{
    return call->began_ns + call->duration_ns;
}

uint64_t flight_note_enqueued(struct call *call, uint64_t *time_ns)
{
    struct pending *command = call->notes[TOOL_profile];
    if (!command)
        return 0;
    char room[1024];
    const char *name = name_of(call, room, sizeof room);
    struct queue *queue = queue_of(CALL_OBJECT(call, command_queue));
    uint64_t number = 0;
    *time_ns = command->enqueued_ns;

    profile_lock();
    struct ledger *ledger = queue ? ledger_inlock() : NULL;
    if (ledger) {
        command->row = ledger_row(ledger, device_number_inlock(queue->device, ledger), kind_of(call), name);
        row_add_enqueued(command->row, command->bytes, &command->size);
        if (command->event && queue->is_timed)
            number = command->number = ++last_number;
        else
            command->row->untimed++;
    }
    if (number) {
        command->follows_wait = has_just_waited;
        has_just_waited = false;
        command->seen_ns = call_blocks(call) ? return_time(call) : 0;
        command->shared_as = object_pin(call->made);
        if (call->made)
            call->made->state[TOOL_profile] = command;
        append_inlock(queue, command);
    }
    bool is_sweep_due = held_count >= next_sweep_at;
    profile_unlock();

    if (!number) {
        if (command->event)
            BELOW(clReleaseEvent)(command->event);
        free(command);
    }
    if (is_sweep_due)
        flight_sweep(SWEEP_THOROUGH);
    watcher_wake();
    return number;
}

/* Waiting */

static struct pending *command_of_inlock(const struct object *event)
{
    return event && event->kind == ARG_EVENT ? event->state[TOOL_profile] : NULL;
}

static void mark_seen_inlock(const struct object *object, uint64_t enqueued_by_ns, uint64_t seen_ns)
{
    const struct queue *queue = object && object->kind == ARG_QUEUE ? object->state[TOOL_profile] : NULL;
    for (struct pending *command = queue && queue->is_busy ? queue->oldest : NULL;
         command && command->enqueued_ns <= enqueued_by_ns; command = command->next)
        if (!command->seen_ns)
            command->seen_ns = seen_ns;
}

static void mark_event_seen(cl_event handle, uint64_t seen_ns)
{
    struct object *event = objects_find(handle);
    profile_lock();
    struct pending *command = command_of_inlock(event);
    const struct queue *queue = command && event->parent ? event->parent->state[TOOL_profile] : NULL;
    if (queue && !queue->is_out_of_order && !command->seen_ns)
        mark_seen_inlock(event->parent, command->enqueued_ns, seen_ns);
    if (command && !command->seen_ns)
        command->seen_ns = seen_ns;
    profile_unlock();
    object_unpin(event);
}

/* The timeline must not draw a command as ending after the call that waited for it. */
static void mark_awaited(const struct call *call)
{
    const cl_event *events = CALL_POINTER(call, event_list);
    for (size_t i = 0; events && i < CALL_NUMBER(call, num_events); i++)
        mark_event_seen(events[i], return_time(call));
    const struct queue *queue = queue_of(CALL_OBJECT(call, command_queue));
    profile_lock();
    if (queue && (call->slot == SLOT_clFinish || !queue->is_out_of_order))
        mark_seen_inlock(queue->object, call->began_ns, return_time(call));
    profile_unlock();
}

void flight_note_wait(const struct call *call)
{
    if (log_wants(LOG_TIMELINE) && !call->has_failed)
        mark_awaited(call);
    profile_lock();
    has_just_waited = true;
    profile_unlock();
    flight_sweep(SWEEP_QUICK);
}

void flight_note_build(void)
{
    profile_lock();
    has_just_waited = false;
    profile_unlock();
}

/* Hiding the profiler's references */

struct callback {
    api_event_notify notify;
    void *user_data;
    struct pending *command;
};

static void CL_CALLBACK run_callback(cl_event event, cl_int state, void *context)
{
    struct callback callback = *(struct callback *)context;
    free(context);
    callback.notify(event, state, callback.user_data);
    callback.command->callbacks--;
}

void flight_set_callback(struct call *call)
{
    struct callback *callback = CALL_NUMBER(call, pfn_notify) ? malloc(sizeof *callback) : NULL;
    profile_lock();
    struct pending *command = callback ? command_of_inlock(CALL_OBJECT(call, event)) : NULL;
    if (command)
        command->callbacks++;
    profile_unlock();
    if (command) {
        *callback = (struct callback){(api_event_notify)(uintptr_t)CALL_NUMBER(call, pfn_notify),
                                      CALL_POINTER(call, user_data), command};
        CALL_SET(call, pfn_notify, run_callback);
        CALL_SET(call, user_data, callback);
    }
    call_proceed(call);
    if (command && call->has_failed)
        command->callbacks--;
    if (!command || call->has_failed)
        free(callback);
} /* NOLINT(clang-analyzer-unix.Malloc): otherwise the driver has it, and run_callback frees it. */

/* In most drivers an event holds references to its queue, and in some to its context and its buffers. The
 * driver holds those of an unfinished command anyway, so after a sweep only the count of the event itself is
 * off. */
void flight_count_references(struct call *call)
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

void flight_note_destructor_callback(void)
{
    has_destructor_callbacks = true;
    watcher_wake();
}

void flight_continue_in_child(void)
{
    for (struct queue *queue = busy_queues; queue; queue = queue->next_busy) {
        queue->oldest = queue->newest = NULL;
        queue->is_busy = false;
    }
    busy_queues = NULL;
    held_count = unbooked_count = 0;
    sweeper = 0;
}

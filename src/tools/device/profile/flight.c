#include "tools/device/profile/flight.h"

#include "record/log.h"
#include "tools/device/profile/process.h"
#include "tools/device/profile/programs.h"
#include "tools/device/profile/queues.h"
#include "tools/model/completion.h"

#include <stdlib.h>

enum {
    FEWEST_BEFORE_WAIT = 16,
    EARLIEST_TRUE_TIME_NS = 1000, /* Rusticl gives 0, 1, 2 and 3 as a command's four times */
    CLOCK_SLACK_NS = 20000000,    /* a driver's clock may be this coarse */
};

/* The profiler's state of a command that it times. */
struct flight {
    struct flight *next_spare;
    struct queue *queue;
    struct entry *row;
    uint64_t bytes;
    struct work_size size;
    bool follows_wait, has_wait_list;
    /* On the host's clock, and only for the timeline: when its call began, and when the program saw it end.
     */
    uint64_t enqueued_ns, seen_ns;
};

/* Guarded by objects_lock. States are used again, since malloc is slow for the hundreds that a wait frees. */
static struct flight *spares;
static uint64_t learnt_ns;
static atomic_bool has_just_waited, uses_more_than_cpus;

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

/* A driver times a command buffer only as a whole, so its row is named after its first few kernels. */
static void add_recorded_kernels(struct text *name, const struct object *buffer)
{
    enum { MOST_NAMED = 3, FURTHEST = 32 };
    const char *named[MOST_NAMED + 1];
    size_t count = 0, steps = 0;
    objects_lock();
    for (const struct command *command = buffer->command_buffer.oldest;
         command && count <= MOST_NAMED && steps++ < FURTHEST; command = command->newer) {
        size_t i = 0;
        if (!command->kernel || !(named[count] = command->kernel->name))
            continue;
        while (strcmp(named[i], named[count]) != 0)
            i++;
        if (i == count)
            text_format(name, "%s%s", count++ ? ", " : " of ", i < MOST_NAMED ? named[i] : "...");
    }
    objects_unlock();
}

/* The model has no name for a kernel that it did not see made. */
static const char *name_of(const struct call *call, struct text *room)
{
    const struct object *kernel = CALL_OBJECT(call, kernel), *buffer = CALL_OBJECT(call, command_buffer);
    if (buffer && buffer->kind == ARG_COMMAND_BUFFER) {
        text_add(room, call->row->name);
        add_recorded_kernels(room, buffer);
        return room->data;
    }
    if (!call_does(call, DOES_LAUNCH))
        return call->row->name;
    if (kernel && kernel->name)
        return kernel->name;
    cl_int status = BELOW(clGetKernelInfo)(CALL_POINTER(call, kernel), CL_KERNEL_FUNCTION_NAME,
                                           room->capacity, room->data, NULL);
    return status == CL_SUCCESS && memchr(room->data, '\0', room->capacity) ? room->data : "(unnamed kernel)";
}

static struct flight *new_flight_inlock(void)
{
    struct flight *flight = spares ? spares : malloc(sizeof *flight);
    spares = spares ? spares->next_spare : NULL;
    return flight;
}

void flight_forget(struct command *command)
{
    struct flight *flight = command->state[TOOL_profile];
    if (flight) {
        flight->next_spare = spares;
        spares = flight;
    }
}

static void note_untimed_inlock(const struct queue *queue, struct entry *row)
{
    timeline_note_untimed_inlock(queue->device, row);
    row->row.untimed++;
}

static void note_enqueued(const struct call *call, struct queue *queue)
{
    struct text room;
    text_init(&room);
    const char *name = name_of(call, &room);
    const struct work_size size = size_of(call);
    const uint64_t bytes = call_does(call, DOES_MOVE_BYTES) ? call_bytes(call) : 0;

    objects_lock();
    struct ledger *ledger = ledger_inlock();
    struct entry *row = ledger ? ledger_row(ledger, device_entry_inlock(queue->device, ledger), kind_of(call),
                                            name, programs_of_kernel_inlock(CALL_OBJECT(call, kernel)))
                               : NULL;
    struct flight *flight =
        row && queue->is_timed && call->command && call->command->event ? new_flight_inlock() : NULL;
    if (row)
        row_add_enqueued(&row->row, bytes, &size);
    if (flight) {
        *flight = (struct flight){NULL,
                                  queue,
                                  row,
                                  bytes,
                                  size,
                                  has_just_waited,
                                  CALL_NUMBER(call, num_events_in_wait_list) > 0,
                                  call->began_ns,
                                  0};
        call->command->state[TOOL_profile] = flight;
    } else if (row) {
        note_untimed_inlock(queue, row);
    }
    objects_unlock();
    text_free(&room);
    if (has_just_waited)
        has_just_waited = false;
    if (!queue->device->is_cpu && !uses_more_than_cpus)
        uses_more_than_cpus = true;
}

bool flight_is_timed(const struct call *call)
{
    return call->command && call->command->state[TOOL_profile];
}

void flight_enqueue(struct call *call)
{
    struct queue *queue = queue_of(CALL_OBJECT(call, command_queue));
    if (queue && queue->is_timed && call->command)
        call->command->wants_end = true;
    call_proceed(call);
    if (queue && !call->has_failed && !flight_is_timed(call))
        note_enqueued(call, queue);
}

void flight_note_first_use(const struct call *call)
{
    struct queue *queue = call->command ? NULL : queue_of(CALL_OBJECT(call, command_queue));
    if (queue)
        note_enqueued(call, queue);
}

/* What is booked while the device still works does not hold up its next command afterwards. But NVIDIA's
 * driver answers much more slowly before the wait. */
void flight_before_wait(void)
{
    if (!uses_more_than_cpus && completion_held_count() >= FEWEST_BEFORE_WAIT)
        completion_collect(COLLECT_QUICKLY);
}

void flight_note_wait(void)
{
    has_just_waited = true;
    completion_collect(COLLECT_QUICKLY);
}

void flight_note_build(void)
{
    has_just_waited = false;
}

/* The timeline must not draw a command as ending after the call that waited for it. */
void flight_host_learns_inlock(const struct sighting *sighting)
{
    if (log_wants(LOG_TIMELINE))
        learnt_ns =
            sighting->call ? sighting->call->began_ns + sighting->call->duration_ns : os_monotonic_ns();
}

void flight_seen_inlock(struct command *command)
{
    struct flight *flight = command->state[TOOL_profile];
    if (flight)
        flight->seen_ns = learnt_ns;
}

static uint64_t time_of(cl_event event, cl_profiling_info moment)
{
    cl_ulong time = 0;
    return BELOW(clGetEventProfilingInfo)(event, moment, sizeof time, &time, NULL) == CL_SUCCESS ? time : 0;
}

static bool is_believable(struct interval run, const struct flight *flight)
{
    const uint64_t since_ns = flight->enqueued_ns ? flight->enqueued_ns : log_options.start_ns;
    return run.start_ns >= EARLIEST_TRUE_TIME_NS && run.end_ns >= run.start_ns &&
           (run.end_ns - run.start_ns <= CLOCK_SLACK_NS ||
            run.end_ns - run.start_ns - CLOCK_SLACK_NS <= 2 * (os_monotonic_ns() - since_ns));
}

static void draw_inlock(const struct command *command, const struct flight *flight, uint64_t queued_ns,
                        struct interval run)
{
    /* Perfetto drops an arrow that does not end later than it starts. */
    const struct interval bounds = {flight->enqueued_ns + 1,
                                    flight->seen_ns ? flight->seen_ns : os_monotonic_ns()};
    const struct drawn_command drawn = {
        .queue = command->queue,
        .device = flight->queue->device,
        .row = flight->row,
        .size = &flight->size,
        .bytes = flight->bytes,
        .arrow = command->number,
        .time_ns = run.end_ns - run.start_ns,
        .run = device_to_host_inlock(flight->queue->device, queued_ns, run, bounds),
        .is_in_order = queue_is_in_order(command->queue),
    };
    timeline_add_command_inlock(&flight->queue->tracks, &drawn);
}

/* pocl and Intel's runtime give a command buffer the times of a marker at its end. It could start once it was
 * queued and the command before it had ended. If it waited for anything else, nobody knows when it started.
 */
static uint64_t start_of_command_buffer(const struct command *command, const struct flight *flight,
                                        uint64_t driver_start_ns)
{
    if (flight->has_wait_list || !queue_is_in_order(command->queue))
        return 0;
    const uint64_t queued_ns = time_of(command->event, CL_PROFILING_COMMAND_QUEUED);
    const uint64_t free_ns = queued_ns > flight->queue->last_end_ns ? queued_ns : flight->queue->last_end_ns;
    return free_ns < driver_start_ns ? free_ns : driver_start_ns;
}

void flight_ended(struct command *command)
{
    const struct flight *flight = command->state[TOOL_profile];
    if (!flight)
        return;
    struct interval run = {0};
    if (command->status == CL_COMPLETE)
        run = (struct interval){time_of(command->event, CL_PROFILING_COMMAND_START),
                                time_of(command->event, CL_PROFILING_COMMAND_END)};
    if (command->slot == SLOT_clEnqueueCommandBufferKHR)
        run.start_ns = start_of_command_buffer(command, flight, run.start_ns);
    flight->queue->last_end_ns = run.end_ns;
    const bool has_time = is_believable(run, flight), is_drawn = has_time && log_wants(LOG_TIMELINE);
    const bool has_failed = !has_time && event_state(command->event) < CL_COMPLETE;
    const uint64_t queued_ns = is_drawn ? time_of(command->event, CL_PROFILING_COMMAND_QUEUED) : 0;

    objects_lock();
    struct row *row = &flight->row->row;
    if (has_time) {
        /* Many drivers compile a kernel at its first launch, so the gap before that is no stall. */
        device_add_run_inlock(flight->queue->device, ledger_inlock(), run,
                              flight->follows_wait && row->times.count);
        row_add_time(ledger_inlock(), flight->row, run.end_ns - run.start_ns, flight->bytes, &flight->size);
    } else if (has_failed) {
        row->failed++;
    } else {
        note_untimed_inlock(flight->queue, flight->row);
    }
    if (is_drawn)
        draw_inlock(command, flight, queued_ns, run);
    objects_unlock();
}

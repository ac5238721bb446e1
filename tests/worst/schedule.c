/* Queues and events, and the thread that runs the commands. */
#include "driver.h"

#include <pthread.h>
#include <time.h>

struct callback {
    struct callback *next;
    cl_event event;
    api_event_notify function;
    void *data;
};

struct _cl_event {
    struct head head;
    cl_command_queue queue; /* NULL for a user event */
    struct work work;
    uint64_t number;
    cl_int state;
    cl_ulong queued_ns, started_ns, ended_ns;
    unsigned polls;
    bool is_needed, follows_all, is_barrier;
    cl_uint wait_count;
    cl_event *waits;
    struct callback *callbacks;
    cl_event earlier; /* in the list of pending commands */
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static cl_event latest;
static struct callback *due;
static uint64_t last_number;
static bool has_thread, is_busy, is_best;

static cl_ulong now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (cl_ulong)time.tv_sec * 1000000000 + (cl_ulong)time.tv_nsec;
}

static bool queue_orders(const struct _cl_event *first, const struct _cl_event *second)
{
    return first->queue == second->queue &&
           (!(first->queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) || first->is_barrier ||
            second->follows_all);
}

/* Whether nothing holds the command up. What does hold it up becomes needed. */
static bool is_ready_inlock(cl_event command)
{
    bool is_ready = is_best || command->number <= command->queue->flushed;
    for (cl_uint i = 0; i < command->wait_count; i++) {
        command->waits[i]->is_needed = true;
        is_ready &= command->waits[i]->state <= CL_COMPLETE;
    }
    for (cl_event other = command->earlier; other; other = other->earlier) {
        if (queue_orders(other, command)) {
            other->is_needed = true;
            is_ready = false;
            if (!(command->queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
                break;
        }
    }
    return is_ready;
}

static cl_event choose_inlock(void)
{
    cl_event chosen = NULL;
    for (cl_event command = latest; command && (is_best || !chosen); command = command->earlier)
        if ((is_best || command->is_needed) && is_ready_inlock(command))
            chosen = command;
    return chosen;
}

static void end_inlock(cl_event event, cl_int state)
{
    event->state = state;
    for (struct callback *callback; (callback = event->callbacks);) {
        event->callbacks = callback->next;
        callback->next = due;
        due = callback;
    }
    pthread_cond_broadcast(&changed);
}

static void drop_memories(void *object)
{
    struct work *work = &((cl_event)object)->work;
    for (size_t i = 0; i < MOST_ARGUMENTS; i++) {
        release(work->memories[i]);
        work->memories[i] = NULL;
    }
}

static void run_inlock(cl_event command)
{
    cl_int state = command->work.type == strtoul(fake_option("fail"), NULL, 0) ? CL_OUT_OF_RESOURCES : 0;
    for (cl_uint i = 0; i < command->wait_count; i++)
        state = command->waits[i]->state < 0 ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : state;
    pthread_mutex_unlock(&mutex);
    for (size_t i = 0; i < MOST_ARGUMENTS; i++)
        for (cl_mem memory = command->work.memories[i]; memory; memory = memory->whole)
            if (memory->is_freed)
                give_up("a command uses SVM that has been freed");
    command->started_ns = now_ns();
    if (command->work.run && state == CL_COMPLETE)
        command->work.run(&command->work);
    command->ended_ns = now_ns();
    free(command->work.owned);
    for (cl_uint i = 0; i < command->wait_count; i++)
        release(command->waits[i]);
    free(command->waits);
    if (!fake_option_is("events", "hold"))
        drop_memories(command);
    pthread_mutex_lock(&mutex);
    cl_event *link = &latest;
    while (*link != command)
        link = &(*link)->earlier;
    *link = command->earlier;
    end_inlock(command, state);
    pthread_mutex_unlock(&mutex);
    release(command);
    pthread_mutex_lock(&mutex);
}

static void call_back_inlock(void)
{
    struct callback *callback = due;
    due = callback->next;
    pthread_mutex_unlock(&mutex);
    callback->function(callback->event, callback->event->state, callback->data);
    release(callback->event);
    free(callback);
    pthread_mutex_lock(&mutex);
}

static void *serve(void *unused)
{
    pthread_mutex_lock(&mutex);
    for (;;) {
        cl_event command = due ? NULL : choose_inlock();
        is_busy = command != NULL;
        if (due)
            call_back_inlock();
        else if (command)
            run_inlock(command);
        else
            pthread_cond_wait(&changed, &mutex);
    }
    return unused;
}

static void wake_inlock(void)
{
    pthread_t thread;
    if (!has_thread && pthread_create(&thread, NULL, serve, NULL) == 0)
        has_thread = pthread_detach(thread) == 0;
    pthread_cond_broadcast(&changed);
}

static cl_int CL_API_CALL flush(cl_command_queue queue)
{
    pthread_mutex_lock(&mutex);
    queue->flushed = last_number;
    wake_inlock();
    pthread_mutex_unlock(&mutex);
    return CL_SUCCESS;
}

static cl_int CL_API_CALL wait_for_events(cl_uint count, const cl_event *events)
{
    const long patience = *fake_option("patience") ? strtol(fake_option("patience"), NULL, 10) : 10;
    cl_int status = CL_SUCCESS;
    wait_total++;
    pthread_mutex_lock(&mutex);
    for (cl_uint i = 0; i < count; i++) {
        events[i]->is_needed = true;
        if (events[i]->queue)
            events[i]->queue->flushed = last_number;
    }
    wake_inlock();
    for (cl_uint i = 0; i < count; i++) {
        while (events[i]->state > CL_COMPLETE) {
            const struct timespec deadline = {time(NULL) + patience + 1, 0};
            if (pthread_cond_timedwait(&changed, &mutex, &deadline) != 0 && !is_busy)
                give_up("the host waits, and nothing can run");
        }
        status = events[i]->state < 0 ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : status;
    }
    pthread_mutex_unlock(&mutex);
    return status;
}

cl_int enqueue(cl_command_queue queue, struct work work, cl_bool blocks, WAIT_LIST)
{
    if (!wait_count != !waits) {
        free(work.owned);
        return CL_INVALID_EVENT_WAIT_LIST;
    }
    cl_event command = make(sizeof *command, queue, drop_memories, NULL);
    command->queue = work.queue = queue;
    command->work = work;
    command->state = CL_QUEUED;
    command->queued_ns = now_ns();
    command->is_barrier = work.type == CL_COMMAND_BARRIER;
    command->follows_all = !wait_count && (command->is_barrier || work.type == CL_COMMAND_MARKER);
    command->wait_count = wait_count;
    command->waits = allocate(wait_count * sizeof(cl_event));
    for (cl_uint i = 0; i < wait_count; i++)
        retain(command->waits[i] = waits[i]);
    for (size_t i = 0; i < MOST_ARGUMENTS; i++)
        retain(work.memories[i]);
    command->head.references += (event != NULL) + (blocks != CL_FALSE);
    if (event)
        *event = command;
    command_count++;
    pthread_mutex_lock(&mutex);
    command->number = ++last_number;
    command->earlier = latest;
    latest = command;
    if (is_best)
        wake_inlock();
    pthread_mutex_unlock(&mutex);
    const cl_int status = blocks ? wait_for_events(1, &command) : CL_SUCCESS;
    release(blocks ? command : NULL);
    return status;
}

static cl_int CL_API_CALL finish(cl_command_queue queue)
{
    command_count--;
    return enqueue(queue, (struct work){.type = CL_COMMAND_MARKER}, CL_TRUE, 0, NULL, NULL);
}

static cl_int CL_API_CALL mark(cl_command_queue queue, WAIT_LIST)
{
    return enqueue(queue, (struct work){.type = CL_COMMAND_MARKER}, CL_FALSE, WAITS);
}

static cl_int CL_API_CALL bar(cl_command_queue queue, WAIT_LIST)
{
    return enqueue(queue, (struct work){.type = CL_COMMAND_BARRIER}, CL_FALSE, WAITS);
}

static cl_int CL_API_CALL mark_all(cl_command_queue queue, cl_event *event)
{
    return mark(queue, 0, NULL, event);
}

static cl_int CL_API_CALL bar_all(cl_command_queue queue)
{
    return bar(queue, 0, NULL, NULL);
}

static cl_int CL_API_CALL bar_until(cl_command_queue queue, cl_uint count, const cl_event *events)
{
    return bar(queue, count, events, NULL);
}

static cl_event CL_API_CALL create_user_event(cl_context context, cl_int *status)
{
    cl_event event = make(sizeof *event, context, NULL, status);
    event->state = CL_SUBMITTED;
    event->work.type = CL_COMMAND_USER;
    return event;
}

static cl_int CL_API_CALL set_user_event(cl_event event, cl_int state)
{
    pthread_mutex_lock(&mutex);
    const cl_int status = event->queue                  ? CL_INVALID_EVENT
                          : state > CL_COMPLETE         ? CL_INVALID_VALUE
                          : event->state <= CL_COMPLETE ? CL_INVALID_OPERATION
                                                        : CL_SUCCESS;
    if (status == CL_SUCCESS)
        end_inlock(event, state);
    wake_inlock();
    pthread_mutex_unlock(&mutex);
    return status;
}

/* A callback for an earlier state may come late, so all come at the end. */
static cl_int CL_API_CALL set_callback(cl_event event, cl_int state, api_event_notify function, void *data)
{
    if (!function || state < CL_COMPLETE || state > CL_SUBMITTED)
        return CL_INVALID_VALUE;
    struct callback *callback = allocate(sizeof *callback);
    retain(event);
    pthread_mutex_lock(&mutex);
    *callback = (struct callback){event->callbacks, event, function, data};
    event->callbacks = callback;
    event->is_needed = true;
    if (event->state <= CL_COMPLETE)
        end_inlock(event, event->state);
    wake_inlock();
    pthread_mutex_unlock(&mutex);
    return CL_SUCCESS;
}

static cl_int poll_state(cl_event event)
{
    pthread_mutex_lock(&mutex);
    const cl_int state = event->state;
    event->is_needed |= ++event->polls >= 2;
    wake_inlock();
    pthread_mutex_unlock(&mutex);
    return state;
}

static cl_int CL_API_CALL describe_event(cl_event event, QUERY)
{
    switch (query) {
    case CL_EVENT_COMMAND_QUEUE: return ANSWER(void *, event->queue);
    case CL_EVENT_CONTEXT: return ANSWER(void *, event->queue ? event->queue->head.owner : event->head.owner);
    case CL_EVENT_COMMAND_TYPE: return ANSWER(cl_command_type, event->work.type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return ANSWER(cl_int, poll_state(event));
    case CL_EVENT_REFERENCE_COUNT: return ANSWER(cl_uint, event->head.references);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int CL_API_CALL get_time(cl_event event, QUERY)
{
    if (!event->queue || !(event->queue->flags & CL_QUEUE_PROFILING_ENABLE) ||
        poll_state(event) != CL_COMPLETE)
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return ANSWER(cl_ulong, query == CL_PROFILING_COMMAND_QUEUED  ? event->queued_ns
                            : query <= CL_PROFILING_COMMAND_START ? event->started_ns
                                                                  : event->ended_ns);
}

static cl_command_queue CL_API_CALL create_queue(cl_context context, cl_device_id device,
                                                 cl_command_queue_properties flags, cl_int *status)
{
    (void)device;
    cl_command_queue queue = make(sizeof *queue, context, NULL, status);
    queue->flags = flags;
    return queue;
}

static cl_command_queue CL_API_CALL create_queue_from_list(cl_context context, cl_device_id device,
                                                           const cl_properties *list, cl_int *status)
{
    while (list && *list && *list != CL_QUEUE_PROPERTIES)
        list += 2;
    return create_queue(context, device, list && *list ? list[1] : 0, status);
}

static cl_int CL_API_CALL release_queue(cl_command_queue queue)
{
    flush(queue);
    return release(queue);
}

static cl_int CL_API_CALL describe_queue(cl_command_queue queue, QUERY)
{
    switch (query) {
    case CL_QUEUE_CONTEXT: return ANSWER(void *, queue->head.owner);
    case CL_QUEUE_DEVICE: return ANSWER(void *, &the_device);
    case CL_QUEUE_PROPERTIES: return ANSWER(cl_command_queue_properties, queue->flags);
    case CL_QUEUE_REFERENCE_COUNT: return ANSWER(cl_uint, queue->head.references);
    default: return CL_INVALID_VALUE;
    }
}

void add_schedule_functions(void)
{
    is_best = fake_option_is("order", "best");
    SET_KIND(Event, describe_event), SET_KIND(CommandQueue, describe_queue);
    SET(clCreateCommandQueue, create_queue), SET(clCreateCommandQueueWithProperties, create_queue_from_list);
    SET(clReleaseCommandQueue, release_queue), SET(clFlush, flush), SET(clFinish, finish);
    SET(clWaitForEvents, wait_for_events), SET(clGetEventProfilingInfo, get_time);
    SET(clCreateUserEvent, create_user_event), SET(clSetUserEventStatus, set_user_event);
    SET(clSetEventCallback, set_callback), SET(clEnqueueWaitForEvents, bar_until);
    SET(clEnqueueMarkerWithWaitList, mark), SET(clEnqueueBarrierWithWaitList, bar);
    SET(clEnqueueMarker, mark_all), SET(clEnqueueBarrier, bar_all);
}

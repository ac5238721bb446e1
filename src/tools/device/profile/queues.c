#include "tools/device/profile/queues.h"

#include "tools/device/profile/process.h"

#include <stdlib.h>

static const cl_command_queue_properties profiling = CL_QUEUE_PROFILING_ENABLE;

/* A queue's state is set once and never changes, so it is read without the lock. */
static struct queue *state_of(const struct object *object)
{
    return object && object->kind == ARG_QUEUE
               ? __atomic_load_n(&object->state[TOOL_profile], __ATOMIC_ACQUIRE)
               : NULL;
}

/* Completes a state from what the driver says, and gives it to the object unless another thread was first. */
static struct queue *attach(struct object *object, struct queue *queue)
{
    cl_device_id device = NULL;
    cl_command_queue_properties properties = 0;
    BELOW(clGetCommandQueueInfo)(object->handle, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
    BELOW(clGetCommandQueueInfo)(object->handle, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    if (!device)
        device = object->queue.device;
    queue->object = object;
    queue->device = device ? device_of(device) : NULL;
    queue->is_timed = queue->hides_profiling || (properties | object->flags) & profiling;

    objects_lock();
    if (!object->state[TOOL_profile] && queue->device)
        __atomic_store_n(&object->state[TOOL_profile], queue, __ATOMIC_RELEASE);
    else
        free(queue);
    objects_unlock();
    return state_of(object);
}

/* A queue that an extension made has no state until it is first used. */
struct queue *queue_of(struct object *object)
{
    struct queue *queue = state_of(object);
    if (queue || !object || object->kind != ARG_QUEUE)
        return queue;
    queue = calloc(1, sizeof *queue);
    return queue ? attach(object, queue) : NULL;
}

/* Keeps the program's list in `queue`, and writes one with profiling to `changed`. False if the queue is to
 * be left alone: it has profiling already, or takes its commands from kernels and not from the host. */
static bool change_list(const cl_properties *list, struct queue *queue, cl_properties *changed)
{
    size_t length = 0, flags_at = 0;
    for (; list && list[length]; length += 2) {
        if (length + 2 >= MOST_QUEUE_PROPERTIES)
            return false;
        queue->list[length] = changed[length] = list[length];
        queue->list[length + 1] = changed[length + 1] = list[length + 1];
        if (list[length] == CL_QUEUE_PROPERTIES)
            flags_at = length + 1;
    }
    queue->has_other_list = true;
    queue->is_list_null = !list;
    if (!flags_at) {
        changed[length] = CL_QUEUE_PROPERTIES;
        flags_at = length + 1;
    }
    bool is_left_alone = changed[flags_at] & (profiling | CL_QUEUE_ON_DEVICE);
    changed[flags_at] |= profiling;
    return !is_left_alone;
}

void queues_create(struct call *call)
{
    cl_properties changed[MOST_QUEUE_PROPERTIES + 2] = {0};
    const uint64_t asked = CALL_NUMBER(call, properties);
    const bool has_list = CALL_IS(call, clCreateCommandQueueWithProperties);
    struct queue *queue = calloc(1, sizeof *queue);
    if (queue && (has_list ? change_list(CALL_POINTER(call, properties), queue, changed)
                           : !(asked & (profiling | CL_QUEUE_ON_DEVICE)))) {
        CALL_SET(call, properties, has_list ? (uint64_t)(uintptr_t)changed : asked | profiling);
        call_proceed(call);
        if (!call->has_failed) {
            queue->hides_profiling = true;
            call->notes[TOOL_profile] = queue;
            return;
        }
        CALL_SET(call, properties,
                 asked); /* the device may lack profiling, so the program's own wish decides */
    }
    free(queue);
    call_proceed(call);
}

void queues_note_created(struct call *call)
{
    if (call->made && call->notes[TOOL_profile])
        attach(call->made, call->notes[TOOL_profile]);
    else
        free(call->notes[TOOL_profile]);
}

/* Drivers differ in how they give a list back, so the question is put to a queue made with the program's
 * list. */
static void ask_stand_in(struct call *call, const struct queue *queue)
{
    cl_context context = NULL;
    cl_int status;
    BELOW(clGetCommandQueueInfo)(queue->object->handle, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    cl_command_queue stand_in =
        !context
            ? NULL
            : BELOW(clCreateCommandQueueWithProperties)(context, queue->object->queue.device,
                                                        queue->is_list_null ? NULL : queue->list, &status);
    if (stand_in)
        CALL_SET(call, command_queue, stand_in);
    call_proceed(call);
    if (stand_in)
        BELOW(clReleaseCommandQueue)(stand_in);
}

/* The program's memory need not be aligned. */
static void clear_profiling(void *answer)
{
    cl_command_queue_properties properties;
    memcpy(&properties, answer, sizeof properties);
    properties &= ~profiling;
    memcpy(answer, &properties, sizeof properties);
}

void queues_get_info(struct call *call)
{
    const struct queue *queue = state_of(CALL_OBJECT(call, command_queue));
    const uint64_t query = CALL_NUMBER(call, param_name);
    if (queue && queue->has_other_list && query == CL_QUEUE_PROPERTIES_ARRAY) {
        ask_stand_in(call, queue);
        return;
    }
    call_proceed(call);
    if (queue && queue->hides_profiling && query == CL_QUEUE_PROPERTIES && !call->has_failed &&
        CALL_POINTER(call, param_value) && CALL_NUMBER(call, param_value_size) >= sizeof profiling)
        clear_profiling(CALL_POINTER(call, param_value));
}

/* The driver gets the call unchanged, so that it refuses what it would have refused. If the program has
 * turned profiling off, it is turned on again afterwards. */
void queues_set_property(struct call *call)
{
    call_proceed(call);
    struct queue *queue = call->has_failed ? NULL : queue_of(CALL_OBJECT(call, command_queue));
    if (!queue)
        return;
    const uint64_t changed = CALL_NUMBER(call, properties);
    const bool enables = CALL_NUMBER(call, enable);
    if (queue->hides_profiling && CALL_POINTER(call, old_properties))
        clear_profiling(CALL_POINTER(call, old_properties));
    if (changed & profiling) {
        queue->hides_profiling =
            !enables &&
            BELOW(clSetCommandQueueProperty)(queue->object->handle, profiling, CL_TRUE, NULL) == CL_SUCCESS;
        queue->is_timed = enables || queue->hides_profiling;
    }
}

/* The specification has CL_PROFILING_INFO_NOT_AVAILABLE for a queue without profiling, but Oclgrind and
 * Rusticl answer all the same. So the driver is asked once, about a marker on a plain queue. Nothing waits
 * for the marker, because this may run in a callback. */
static void learn_refusals(struct device *device, cl_event event)
{
    cl_int refusal = CL_PROFILING_INFO_NOT_AVAILABLE, refusal_of_unknown_query = refusal, status;
    cl_context context = NULL;
    cl_event marker = NULL;
    cl_ulong time;
    BELOW(clGetEventInfo)(event, CL_EVENT_CONTEXT, sizeof context, &context, NULL);
    cl_command_queue plain =
        context ? BELOW(clCreateCommandQueue)(context, device->handle, 0, &status) : NULL;
    if (plain && BELOW(clEnqueueMarker)(plain, &marker) == CL_SUCCESS) {
        BELOW(clFlush)(plain);
        refusal =
            BELOW(clGetEventProfilingInfo)(marker, CL_PROFILING_COMMAND_QUEUED, sizeof time, &time, NULL);
        refusal_of_unknown_query = BELOW(clGetEventProfilingInfo)(marker, 0, sizeof time, &time, NULL);
        BELOW(clReleaseEvent)(marker);
    }
    if (plain)
        BELOW(clReleaseCommandQueue)(plain);
    objects_lock();
    device->refusal = refusal;
    device->refusal_of_unknown_query = refusal_of_unknown_query;
    device->has_been_asked = true;
    objects_unlock();
}

static cl_int refusal_for(struct device *device, cl_event event, uint64_t query)
{
    objects_lock();
    bool has_been_asked = device->has_been_asked;
    objects_unlock();
    if (!has_been_asked)
        learn_refusals(device, event);
    objects_lock();
    bool is_known = query >= CL_PROFILING_COMMAND_QUEUED && query <= CL_PROFILING_COMMAND_COMPLETE;
    cl_int refusal = is_known ? device->refusal : device->refusal_of_unknown_query;
    objects_unlock();
    return refusal;
}

/* Pinned. The model does not know the queue of an event that an extension's command gave. */
static struct object *queue_of_event(cl_event handle, const struct object *event)
{
    cl_command_queue queue = NULL;
    if (object_is_usable(event, ARG_EVENT))
        return object_pin(event->parent);
    if (handle)
        BELOW(clGetEventInfo)(handle, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
    return queue ? objects_find(queue) : NULL;
}

void queues_get_profiling_info(struct call *call)
{
    cl_event event = CALL_POINTER(call, event);
    struct object *object = queue_of_event(event, CALL_OBJECT(call, event));
    const struct queue *queue = state_of(object);
    cl_int refusal = queue && queue->hides_profiling
                         ? refusal_for(queue->device, event, CALL_NUMBER(call, param_name))
                         : CL_SUCCESS;
    object_unpin(object);
    if (refusal == CL_SUCCESS)
        call_proceed(call);
    else
        call_answer(call, refusal, NULL);
}

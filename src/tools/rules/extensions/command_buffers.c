/* Rules for cl_khr_command_buffer. A recorded command is also held to the rules of its twin in the core. The
 * extension's versions differ in what they allow, so most of these only explain a driver's refusal. */
#include "tools/rules/extensions/extensions.h"

enum { RECORDING = 0 }; /* of CL_COMMAND_BUFFER_STATE_KHR */

static struct object *buffer_of(const struct inquiry *q)
{
    return HELD(command_buffer, ARG_COMMAND_BUFFER);
}

static cl_int wrong_state(struct inquiry *q)
{
    const struct object *buffer = q->status == CL_INVALID_OPERATION ? buffer_of(q) : NULL;
    cl_uint state;
    if (!buffer || !ASK(clGetCommandBufferInfoKHR, buffer->handle, API_CL_COMMAND_BUFFER_STATE_KHR,
                        sizeof state, &state))
        return CL_SUCCESS;
    const bool enqueues = call_does(q->call, DOES_ENQUEUE);
    cause_point_to_object(q->cause, buffer);
    if (state != RECORDING && (call_does(q->call, DOES_RECORD) || IS(clFinalizeCommandBufferKHR)))
        return broken(q, q->status, "%s has been finalized already", name_of(q, buffer));
    if (state == RECORDING && (enqueues || IS(clUpdateMutableCommandsKHR)))
        return broken(q, q->status, "%s is still recording; call clFinalizeCommandBufferKHR first",
                      name_of(q, buffer));
    /* It may have ended since the refusal, but the specification gives no other reason for this error. */
    if (enqueues)
        return broken(q, q->status,
                      "%s was still running, and only one that is made for simultaneous use may be enqueued "
                      "again before it ends",
                      name_of(q, buffer));
    return CL_SUCCESS;
}

static cl_int wrong_queue_count(struct inquiry *q)
{
    const struct object *buffer = buffer_of(q);
    const number given = NUMBER(num_queues);
    cl_uint own;
    if (q->status != CL_INVALID_VALUE)
        return CL_SUCCESS;
    if (IS(clCreateCommandBufferKHR) && !given)
        return broken(q, q->status, "num_queues is 0, and a command buffer needs a queue");
    if (IS(clCreateCommandBufferKHR) && given > 1 &&
        devices_lack_extension(q, "cl_khr_command_buffer_multi_device"))
        return broken(q, q->status,
                      "num_queues is %llu, and more than one needs cl_khr_command_buffer_multi_device",
                      given);
    if (IS(clEnqueueCommandBufferKHR) && buffer && given &&
        ASK(clGetCommandBufferInfoKHR, buffer->handle, API_CL_COMMAND_BUFFER_NUM_QUEUES_KHR, sizeof own,
            &own) &&
        own != given)
        return broken(q, q->status, "num_queues is %llu, but %s was made for %u", given, name_of(q, buffer),
                      own);
    return CL_SUCCESS;
}

static cl_int unfit_queue(struct inquiry *q)
{
    const struct object *buffer = buffer_of(q), *own = buffer ? buffer->parent : NULL;
    number required = 0;
    if (!q->queue)
        return CL_SUCCESS;
    if (q->status == CL_INVALID_COMMAND_QUEUE && call_does(q->call, DOES_RECORD) && POINTER(command_queue) &&
        devices_lack_extension(q, "cl_khr_command_buffer_multi_device"))
        return broken(
            q, q->status,
            "command_queue must be NULL, since the device lacks cl_khr_command_buffer_multi_device");
    if (q->status != API_CL_INCOMPATIBLE_COMMAND_QUEUE_KHR)
        return CL_SUCCESS;
    cause_point_to_object(q->cause, q->queue);
    if (own && own->queue.device != q->queue->queue.device)
        return broken(q, q->status, "%s is of another device than %s, for which %s was recorded",
                      name_of(q, q->queue), name_of(q, own), name_of(q, buffer));
    if (own && own->flags != q->queue->flags)
        return broken(q, q->status, "%s has the properties %s, but %s was recorded for %s, which has %s",
                      name_of(q, q->queue), name_of_value(q, ARG_QUEUE_FLAGS, q->queue->flags),
                      name_of(q, buffer), name_of(q, own), name_of_value(q, ARG_QUEUE_FLAGS, own->flags));
    ask_device(q->device, API_CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR, &required);
    if (required & ~q->queue->flags)
        return broken(q, q->status, "%s lacks %s, which the device requires for command buffers",
                      name_of(q, q->queue), name_of_value(q, ARG_QUEUE_FLAGS, required & ~q->queue->flags));
    if (q->queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return broken(q, q->status,
                      "%s is out of order, and the driver takes no such queue for a command buffer",
                      name_of(q, q->queue));
    return CL_SUCCESS;
}

static cl_int sync_points(struct inquiry *q)
{
    const number count = NUMBER(num_sync_points_in_wait_list);
    const cl_int status = API_CL_INVALID_SYNC_POINT_WAIT_LIST_KHR;
    if (count && !POINTER(sync_point_wait_list))
        return dangerous(q, status, "num_sync_points_in_wait_list is %llu, but sync_point_wait_list is NULL",
                         count);
    if (!count && POINTER(sync_point_wait_list))
        return broken(
            q, status,
            "num_sync_points_in_wait_list is 0, so sync_point_wait_list must be NULL, and it is not");
    if (count && q->status == status)
        return broken(
            q, status,
            "sync_point_wait_list has a number that no earlier command of this command buffer gave");
    return CL_SUCCESS;
}

static cl_int mutable_handle(struct inquiry *q)
{
    if (q->status != CL_INVALID_VALUE || !POINTER(mutable_handle))
        return CL_SUCCESS;
    if (!HAS(kernel))
        return broken(q, q->status, "mutable_handle must be NULL, since only a launch can be changed later");
    return devices_lack_extension(q, "cl_khr_command_buffer_mutable_dispatch")
               ? broken(q, q->status,
                        "mutable_handle must be NULL, since the device lacks "
                        "cl_khr_command_buffer_mutable_dispatch")
               : CL_SUCCESS;
}

const struct rule command_buffer_rules[] = {RULE_AFTER("command-buffer-state", wrong_state),
                                            RULE_AFTER("command-buffer-queue-count", wrong_queue_count),
                                            RULE_AFTER("command-buffer-queue", unfit_queue),
                                            RULE("sync-points", sync_points),
                                            RULE_AFTER("mutable-handle", mutable_handle),
                                            END_OF_RULES};

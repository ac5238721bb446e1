/* Mistakes with handles, lists, queries, contexts, queues and events. */
#include "breaker.h"

static void CL_CALLBACK on_event(cl_event event, cl_int status, void *data)
{
    (void)event, (void)status, (void)data;
}

static void handles(void)
{
    cl_mem buffer = new_buffer(context, 0, 64), stranger = new_buffer(other_context, 0, 64),
           gone = new_buffer(context, 0, 64);
    cl_event events[] = {clCreateUserEvent(context, NULL), clCreateUserEvent(other_context, NULL), NULL};
    clSetUserEventStatus(events[0], CL_COMPLETE);
    clSetUserEventStatus(events[1], CL_COMPLETE);
    clReleaseMemObject(gone);
    CERTAIN("null-handle", "buffer is NULL, where a memory object is needed", CL_INVALID_MEM_OBJECT,
            clEnqueueReadBuffer, queue, NULL, CL_TRUE, 0, 4, host, NO_EVENTS);
    CERTAIN("null-handle", "event_wait_list[0] is NULL", CL_INVALID_EVENT_WAIT_LIST,
            clEnqueueMarkerWithWaitList, queue, 1, events + 2, NULL);
    REFUSED("released-twice", "mem#3 was released", CL_INVALID_MEM_OBJECT, clReleaseMemObject, gone);
    REFUSED("used-after-release", "buffer is mem#3, whose last reference the program has released",
            CL_INVALID_MEM_OBJECT, clEnqueueReadBuffer, queue, gone, CL_TRUE, 0, 4, host, NO_EVENTS);
    REFUSED("wrong-kind-of-handle", "context#2, where a command queue is needed", CL_INVALID_COMMAND_QUEUE,
            clFinish, (void *)context);
    REFUSED("not-a-handle", "where a memory object is needed", CL_INVALID_CONTEXT, clEnqueueReadBuffer, queue,
            (void *)host, CL_TRUE, 0, 4, host, NO_EVENTS);
    CERTAIN("other-context", "mem#2, which belongs to context#1, but queue#1 belongs to context#2",
            CL_INVALID_CONTEXT, clEnqueueCopyBuffer, queue, buffer, stranger, 0, 0, 4, NO_EVENTS);
    CERTAIN("other-context", "event_list[1] is event#2", CL_INVALID_CONTEXT, clWaitForEvents, 2, events);
    PRETEND(CL_CONTEXT_DEVICES, cl_device_id, NULL);
    REFUSED("device-not-in-context", "not one of the devices of context#2", CL_INVALID_DEVICE,
            clCreateCommandQueue, context, device, 0, NULL);

    CERTAIN("list-and-count", "num_events_in_wait_list is 2, but event_wait_list is NULL",
            CL_INVALID_EVENT_WAIT_LIST, clEnqueueMarkerWithWaitList, queue, 2, NULL, NULL);
    CERTAIN("list-and-count", "is 0, so event_wait_list must be NULL", CL_INVALID_EVENT_WAIT_LIST,
            clEnqueueBarrierWithWaitList, queue, 0, events, NULL);
    CERTAIN("empty-list", "num_events is 0", CL_INVALID_VALUE, clWaitForEvents, 0, NULL);
    CERTAIN("empty-list", "in mem_objects", CL_INVALID_VALUE, clEnqueueMigrateMemObjects, queue, 0, NULL, 0,
            NO_EVENTS);
    CERTAIN("no-room-for-list", "num_entries says", CL_INVALID_VALUE, clGetDeviceIDs, platform,
            CL_DEVICE_TYPE_ALL, 0, (void *)host, NULL);
    CERTAIN("no-room-for-list", "both platforms and num_platforms", CL_INVALID_VALUE, clGetPlatformIDs, 0,
            NULL, NULL);
    CERTAIN("null-pointer", "ptr is NULL", CL_INVALID_VALUE, clEnqueueWriteBuffer, queue, buffer, CL_TRUE, 0,
            4, NULL, NO_EVENTS);
    CERTAIN("null-pointer", "pfn_notify is NULL", CL_INVALID_VALUE, clSetEventCallback, events[0],
            CL_COMPLETE, NULL, NULL);
    CERTAIN("user-data-without-callback", "user_data is given", CL_INVALID_VALUE, clCreateContext, NULL, 1,
            &device, NULL, host, NULL);
    PRETEND(
        CL_DEVICE_VERSION, struct { char text[16]; }, "OpenCL 1.2 old");
    REFUSED("function-too-new", "came with OpenCL 2.0, and device", CL_INVALID_OPERATION,
            clCreateCommandQueueWithProperties, context, device, NULL, NULL);
    REFUSED("driver-refused", "a reason of its own", CL_OUT_OF_HOST_MEMORY, clFlush, queue);
}

static void contexts(void)
{
    const cl_context_properties own = (cl_context_properties)platform;
    cl_device_id parts[2];
    cl_ulong time;
    REFUSED("no-platform", "clutch doctor", CL_PLATFORM_NOT_FOUND_KHR, clGetPlatformIDs, 1, (void *)host,
            NULL);
    REFUSED("device-type", "device_type is 0x1000", CL_INVALID_DEVICE_TYPE, clGetDeviceIDs, platform,
            CL_DEVICE_TYPE, 1, parts, NULL);
    CERTAIN("repeated-property", "CL_CONTEXT_PLATFORM is given twice", CL_INVALID_PROPERTY, clCreateContext,
            (cl_context_properties[]){CL_CONTEXT_PLATFORM, own, CL_CONTEXT_PLATFORM, own, 0}, 1, &device,
            NULL, NULL, NULL);
    REFUSED("unknown-property", "0x7777 is not a property", CL_INVALID_PROPERTY, clCreateContext,
            (cl_context_properties[]){0x7777, 1, 0}, 1, &device, NULL, NULL, NULL);
    REFUSED("context-platform", "is device#1, and not a platform", CL_INVALID_PLATFORM,
            clCreateContextFromType,
            (cl_context_properties[]){CL_CONTEXT_PLATFORM, (cl_context_properties)device, 0},
            CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
    PRETEND(CL_DEVICE_PLATFORM, void *, host);
    CERTAIN("devices-of-two-platforms", "another platform than the one in CL_CONTEXT_PLATFORM",
            CL_INVALID_DEVICE, clCreateContext, (cl_context_properties[]){CL_CONTEXT_PLATFORM, own, 0}, 1,
            &device, NULL, NULL, NULL);
    PRETEND(CL_DEVICE_AVAILABLE, cl_bool, CL_FALSE);
    REFUSED("device-unavailable", "devices[0]", CL_DEVICE_NOT_AVAILABLE, clCreateContext, NULL, 1, &device,
            NULL, NULL, NULL);
    REFUSED("partition-scheme", "by 0x7777", CL_INVALID_VALUE, clCreateSubDevices, device,
            (cl_device_partition_property[]){0x7777, 1, 0}, 2, parts, NULL);
    CERTAIN("partition-size", "asks for 9001 compute units", CL_INVALID_DEVICE_PARTITION_COUNT,
            clCreateSubDevices, device,
            (cl_device_partition_property[]){CL_DEVICE_PARTITION_BY_COUNTS, 9000, 1, 0, 0}, 0, NULL, NULL);
    PRETEND(CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint, 6);
    REFUSED("partition-size", "makes 3 sub-devices", CL_INVALID_VALUE, clCreateSubDevices, device,
            (cl_device_partition_property[]){CL_DEVICE_PARTITION_EQUALLY, 2, 0}, 2, parts, NULL);
    PRETEND(CL_PLATFORM_HOST_TIMER_RESOLUTION, cl_ulong, 0);
    REFUSED("no-host-timer", "CL_PLATFORM_HOST_TIMER_RESOLUTION", CL_INVALID_OPERATION, clGetHostTimer,
            device, &time);
}

static void queues(void)
{
    REFUSED("unknown-property", "CL_QUEUE_PROFILING_ENABLE is not a property", CL_INVALID_VALUE,
            clCreateCommandQueueWithProperties, context, device,
            (cl_queue_properties[]){CL_QUEUE_PROFILING_ENABLE, 1, 0}, NULL);
    REFUSED("queue-properties", "the bits 0x100", CL_INVALID_VALUE, clCreateCommandQueue, context, device,
            0x100, NULL);
    CERTAIN("queue-properties", "needs CL_QUEUE_OUT_OF_ORDER", CL_INVALID_VALUE,
            clCreateCommandQueueWithProperties, context, device,
            (cl_queue_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE, 0}, NULL);
    CERTAIN("queue-properties", "CL_QUEUE_SIZE needs", CL_INVALID_VALUE, clCreateCommandQueueWithProperties,
            context, device, (cl_queue_properties[]){CL_QUEUE_SIZE, 64, 0}, NULL);
    PRETEND(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, cl_ulong, CL_QUEUE_PROFILING_ENABLE);
    REFUSED("queue-properties-unsupported", "offer CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE",
            CL_INVALID_QUEUE_PROPERTIES, clCreateCommandQueue, context, device, 3, NULL);
    REFUSED("kind-of-queue", "without CL_QUEUE_ON_DEVICE", CL_INVALID_COMMAND_QUEUE,
            clSetDefaultDeviceCommandQueue, context, device, queue);
}

static void events_and_queries(void)
{
    cl_command_queue timed = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
    cl_event gate = clCreateUserEvent(context, NULL), failed = clCreateUserEvent(context, NULL), done,
             waiting;
    MUST(!clEnqueueMarkerWithWaitList(queue, 0, NULL, &done) && !clFinish(queue));
    MUST(!clEnqueueMarkerWithWaitList(timed, 1, &gate, &waiting) && !clSetUserEventStatus(failed, -77));
    REFUSED("answer-too-large", "CL_DEVICE_GLOBAL_MEM_SIZE takes 8 bytes, but param_value_size is 4",
            CL_INVALID_VALUE, clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE, 4, host, NULL);
    REFUSED("query-of-another-function",
            "CL_DEVICE_NAME is a query of clGetDeviceInfo, not of clGetPlatformInfo", CL_INVALID_VALUE,
            clGetPlatformInfo, platform, CL_DEVICE_NAME, 99, host, NULL);
    REFUSED("user-event-has-no-times", "is a user event", CL_PROFILING_INFO_NOT_AVAILABLE,
            clGetEventProfilingInfo, gate, CL_PROFILING_COMMAND_END, 8, host, NULL);
    REFUSED("queue-without-profiling", "queue#1, was made without CL_QUEUE_PROFILING_ENABLE",
            CL_PROFILING_INFO_NOT_AVAILABLE, clGetEventProfilingInfo, done, CL_PROFILING_COMMAND_END, 8, host,
            NULL);
    REFUSED("command-not-complete", "call clWaitForEvents", CL_PROFILING_INFO_NOT_AVAILABLE,
            clGetEventProfilingInfo, waiting, CL_PROFILING_COMMAND_END, 8, host, NULL);
    CERTAIN("not-a-user-event", "made by clEnqueueMarkerWithWaitList", CL_INVALID_EVENT, clSetUserEventStatus,
            done, CL_COMPLETE);
    REFUSED("event-status", "execution_status is CL_RUNNING", CL_INVALID_VALUE, clSetUserEventStatus, gate,
            CL_RUNNING);
    CERTAIN("event-status", "is CL_QUEUED", CL_INVALID_VALUE, clSetEventCallback, done, CL_QUEUED, on_event,
            NULL);
    CERTAIN("user-event-set-twice", "its status was set", CL_INVALID_OPERATION, clSetUserEventStatus, failed,
            CL_COMPLETE);
    REFUSED("awaited-event-failed", "ended with the error -77", CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
            clWaitForEvents, 2, (cl_event[]){done, failed});
    MUST(!clSetUserEventStatus(gate, CL_COMPLETE) && !clFinish(timed));
}

void break_other_rules(void)
{
    handles();
    contexts();
    queues();
    events_and_queries();
}

/* Scenes that try to notice the profiler. They print what they see, which must be the same with and without
 * it. */
#include "stage.h"

/* A driver's own threads may let go of a command a moment after the program has seen it end. */
static void print_counts(const char *when, cl_command_queue of, cl_event event)
{
    cl_uint counts[4] = {0};
    usleep((unsigned)number * 1000);
    clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof *counts, &counts[0], NULL);
    clGetCommandQueueInfo(of, CL_QUEUE_REFERENCE_COUNT, sizeof *counts, &counts[1], NULL);
    clGetMemObjectInfo(buffer, CL_MEM_REFERENCE_COUNT, sizeof *counts, &counts[2], NULL);
    if (event)
        clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof *counts, &counts[3], NULL);
    printf("  %s: context %u, queue %u, buffer %u, event %u\n", when, counts[0], counts[1], counts[2],
           counts[3]);
}

static void print_properties(cl_command_queue of)
{
    cl_properties flags = 99, list[8] = {0};
    size_t size = 99;
    OK(clGetCommandQueueInfo(of, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL));
    cl_int status = clGetCommandQueueInfo(of, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size);
    printf("  properties %u; list of %u bytes (%d): %x %x %x;", (unsigned)flags, (unsigned)size, status,
           (unsigned)list[0], (unsigned)list[1], (unsigned)list[2]);
    printf(" in 8 bytes: %d\n", clGetCommandQueueInfo(of, CL_QUEUE_PROPERTIES_ARRAY, 8, list, NULL));
}

static void print_time_queries(cl_event event)
{
    cl_ulong time = 99;
    cl_int status = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL);
    printf("  time: %d, %s;", status, time == 99 ? "untouched" : "written");
    printf(" unknown query: %d;", clGetEventProfilingInfo(event, 1, sizeof time, &time, NULL));
    printf(" no room: %d\n", clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 2, &time, NULL));
}

static void observe(const char *title, cl_command_queue observed, const cl_int *status)
{
    printf("%s: %d\n", title, *status);
    if (!observed)
        return;
    cl_event gate = clCreateUserEvent(context, NULL), event;
    print_properties(observed);
    launch(observed, quick, gate, NULL);
    launch(observed, quick, gate, &event);
    print_counts("in flight", observed, event);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &event));
    OK(clFinish(observed));
    print_counts("ended", observed, event);
    print_time_queries(event);
    OK(clReleaseCommandQueue(observed));
    print_time_queries(event);
    OK(clReleaseEvent(event));
    OK(clReleaseEvent(gate));
    print_counts("released", queue, NULL);
}

#define OBSERVE(creation) observe(#creation, creation, &status)
#define LIST(...) ((const cl_queue_properties[]){__VA_ARGS__})

SCENE(observer)
{
    cl_int status;
    OBSERVE(clCreateCommandQueue(context, device, 0, &status));
    OBSERVE(clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status));
    OBSERVE(clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status));
    OBSERVE(clCreateCommandQueue(context, device, 1 << 20, &status));
    OBSERVE(clCreateCommandQueueWithProperties(context, device, NULL, &status));
    OBSERVE(clCreateCommandQueueWithProperties(context, device, LIST(0), &status));
    OBSERVE(clCreateCommandQueueWithProperties(context, device, LIST(CL_QUEUE_PROPERTIES, 0, 0), &status));
    OBSERVE(clCreateCommandQueueWithProperties(context, device, LIST(CL_QUEUE_PROPERTIES, 2, 0), &status));
}

SCENE(rare_queues)
{
    const cl_properties on_device = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    print_properties(
        clCreateCommandQueueWithProperties(context, device, LIST(CL_QUEUE_PROPERTIES, on_device, 0), NULL));
    for (cl_bool step = 0; step < 4; step++) {
        cl_command_queue_properties old = 99;
        cl_event event;
        OK(clSetCommandQueueProperty(
            queue, step == 3 ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : CL_QUEUE_PROFILING_ENABLE, step % 2,
            &old));
        printf("were %u\n", (unsigned)old);
        print_properties(queue);
        launch(queue, quick, NULL, &event);
        OK(clFinish(queue));
        print_time_queries(event);
    }
}

static void CL_CALLBACK note_context_gone(cl_context gone, void *flag)
{
    (void)gone;
    *(atomic_int *)flag = 1;
}

/* The last command runs only after its queue and context were released, and no call follows it. */
SCENE(destructor)
{
    static atomic_int is_gone;
    cl_context brief = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue last = clCreateCommandQueue(brief, device, 0, NULL);
    cl_mem target = clCreateBuffer(brief, 0, 64, NULL, NULL);
    cl_event gate = clCreateUserEvent(brief, NULL);
    OK(clSetContextDestructorCallback(brief, note_context_gone, &is_gone));
    OK(clEnqueueWriteBuffer(last, target, CL_FALSE, 0, 64, host, 1, &gate, NULL));
    OK(clReleaseMemObject(target));
    OK(clReleaseCommandQueue(last));
    OK(clReleaseContext(brief));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clReleaseEvent(gate));
    printf("the context is %s\n", await_flag(&is_gone) ? "gone" : "still there");
}

static void CL_CALLBACK work_in_callback(cl_event event, cl_int state, void *flag)
{
    (void)event;
    cl_command_queue other = new_queue(0);
    for (int i = 0; i < 300; i++)
        launch(other, quick, NULL, NULL);
    OK(clReleaseCommandQueue(other));
    *(atomic_int *)flag = state == CL_COMPLETE;
}

SCENE(callback)
{
    static atomic_int has_run;
    cl_event gate = clCreateUserEvent(context, NULL), event;
    launch(queue, planted, gate, &event);
    printf("a wrong callback: %d\n", clSetEventCallback(event, 77, work_in_callback, &has_run));
    OK(clSetEventCallback(event, CL_COMPLETE, work_in_callback, &has_run));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    REQUIRE(await_flag(&has_run));
}

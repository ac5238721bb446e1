#include "props.h"

cl_mem zeros(cl_mem_flags flags)
{
    return buffer(flags | CL_MEM_COPY_HOST_PTR, SIZE, (float[COUNT]){0});
}

static cl_event launch_on(cl_command_queue on, cl_kernel what, cl_event first)
{
    cl_event done;
    MUST(clEnqueueNDRangeKernel(on, what, 1, NULL, &(size_t){COUNT}, &(size_t){1}, AFTER(first), &done));
    return done;
}

NAMED cl_event paint_on(cl_command_queue on, cl_mem canvas, cl_event first)
{
    return launch_on(on, painter(canvas, 0), first);
}

cl_event mirror_on(cl_command_queue on, cl_mem in, cl_mem out, cl_event first)
{
    cl_kernel mirror = kernel("mirror");
    MUST(clSetKernelArg(mirror, 0, sizeof in, &in));
    MUST(clSetKernelArg(mirror, 1, sizeof out, &out));
    return launch_on(on, mirror, first);
}

NAMED cl_event read_on(cl_command_queue on, cl_mem from, void *host, cl_event first)
{
    cl_event done;
    MUST(clEnqueueReadBuffer(on, from, CL_FALSE, 0, SIZE, host, AFTER(first), &done));
    return done;
}

cl_event write_on(cl_command_queue on, cl_mem to, const void *host, cl_event first)
{
    cl_event done;
    MUST(clEnqueueWriteBuffer(on, to, CL_FALSE, 0, SIZE, host, AFTER(first), &done));
    return done;
}

cl_event fill_on(cl_command_queue on, cl_mem to, size_t offset, size_t size, cl_event first)
{
    cl_event done;
    MUST(clEnqueueFillBuffer(on, to, &(float){2}, sizeof(float), offset, size, AFTER(first), &done));
    return done;
}

void wait_for(cl_event event)
{
    MUST(clWaitForEvents(1, &event));
}

cl_int state_of(cl_event event)
{
    cl_int state;
    MUST(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    return state;
}

float first_of(cl_mem memory)
{
    float first;
    MUST(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, sizeof first, &first, 0, NULL, NULL));
    return first;
}

/* Jobs that share memory between the host and the device. */
#include "jobs.h"

enum { COUNT = 2048, HALF = COUNT / 2 * sizeof(int) };
static _Alignas(4096) int host[COUNT];

static void bump(cl_mem buffer, size_t count)
{
    cl_kernel kernel = kernel_of("kernel void bump(global int *v) { v[get_global_id(0)]++; }", "bump");
    MUST(!clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    MUST(!clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, SIZES(1), NO_EVENTS) && !clFinish(queue));
    MUST(!clReleaseKernel(kernel));
}

static int *map(cl_mem buffer, cl_map_flags flags, size_t offset, size_t size)
{
    int *pointer = clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, offset, size, NO_EVENTS, NULL);
    MUST(pointer);
    return pointer;
}

static void unmap(cl_mem buffer, void *pointer)
{
    MUST(!clEnqueueUnmapMemObject(queue, buffer, pointer, NO_EVENTS) && !clFinish(queue));
}

static int on_device(cl_mem buffer, size_t index)
{
    int value = -1;
    MUST(!clEnqueueReadBuffer(queue, buffer, CL_TRUE, index * sizeof value, sizeof value, &value, NO_EVENTS));
    return value;
}

void forget_maps(char **words)
{
    cl_mem shared = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof host, host, NULL);
    cl_mem plain = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof host, host, NULL);
    (void)words;
    bump(shared, COUNT);
    host[1] = 7;
    printf("read %d, written %d\n", host[0], on_device(shared, 1));
    int *pointer = map(plain, CL_MAP_WRITE, 0, sizeof host);
    pointer[0] = 5;
    printf("still mapped %d\n", on_device(plain, 0));
    unmap(plain, pointer);
    pointer[0] = 6;
    printf("unmapped %d\n", on_device(plain, 0));
    MUST(!clReleaseMemObject(shared) && !clReleaseMemObject(plain));
}

static void expect_description(cl_mem buffer, const void *pointer, cl_uint maps)
{
    cl_mem_flags flags = 0;
    cl_uint count = 99;
    void *given = NULL;
    MUST(!clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL) &&
         flags & CL_MEM_USE_HOST_PTR && !(flags & CL_MEM_COPY_HOST_PTR));
    MUST(!clGetMemObjectInfo(buffer, CL_MEM_HOST_PTR, sizeof given, &given, NULL) && given == pointer);
    MUST(!clGetMemObjectInfo(buffer, CL_MEM_MAP_COUNT, sizeof count, &count, NULL) && count == maps);
}

static void expect_type(cl_event event, cl_command_type expected)
{
    cl_command_type type = 0;
    MUST(!clWaitForEvents(1, &event) &&
         !clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    MUST(type == expected && !clReleaseEvent(event));
}

/* A mapping behind an event that is not set yet must not hold up the host. */
static void map_without_waiting(cl_mem buffer)
{
    cl_event gate = clCreateUserEvent(context, NULL), mapped, unmapped;
    int *pointer = clEnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_READ, 0, HALF, 1, &gate, &mapped, NULL);
    MUST(pointer == host && !clSetUserEventStatus(gate, CL_COMPLETE) && !clReleaseEvent(gate));
    expect_type(mapped, CL_COMMAND_MAP_BUFFER);
    MUST(pointer[0] == 1);
    expect_description(buffer, host, 1);
    MUST(!clEnqueueUnmapMemObject(queue, buffer, pointer, 0, NULL, &unmapped));
    expect_type(unmapped, CL_COMMAND_UNMAP_MEM_OBJECT);
}

void use_memory_rightly(char **words)
{
    cl_mem whole = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof host, host, NULL);
    (void)words;
    bump(whole, COUNT);
    map_without_waiting(whole);

    /* What is not written through a mapping stays, unless the mapping says that all of it will be. */
    int *pointer = map(whole, CL_MAP_WRITE, HALF, 8);
    MUST(pointer == host + COUNT / 2);
    pointer[1] = 10;
    unmap(whole, pointer);
    MUST(on_device(whole, COUNT / 2) == 1 && on_device(whole, COUNT / 2 + 1) == 10);
    pointer = map(whole, CL_MAP_WRITE_INVALIDATE_REGION, 0, 4);
    pointer[0] = 20;
    unmap(whole, pointer);
    MUST(on_device(whole, 0) == 20);

    for (cl_mem_flags access = 0; access <= CL_MEM_HOST_WRITE_ONLY; access += CL_MEM_HOST_WRITE_ONLY) {
        cl_mem part = clCreateSubBuffer(whole, access, CL_BUFFER_CREATE_TYPE_REGION,
                                        &(cl_buffer_region){HALF, HALF}, NULL);
        expect_description(part, host + COUNT / 2, 0);
        bump(part, 4);
        pointer = map(part, CL_MAP_WRITE, 4, 8);
        MUST(pointer == host + COUNT / 2 + 1);
        pointer[1] = 30;
        unmap(part, pointer);
        MUST(!clReleaseMemObject(part));
    }
    MUST(on_device(whole, COUNT / 2 + 1) == 12 && on_device(whole, COUNT / 2 + 2) == 30);

    /* A buffer that stays mapped serves as the host's side of transfers. */
    cl_mem pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, HALF, NULL, NULL);
    pointer = map(pinned, CL_MAP_READ | CL_MAP_WRITE, 0, HALF);
    MUST(!clEnqueueReadBuffer(queue, whole, CL_TRUE, 0, HALF, pointer, NO_EVENTS) && pointer[0] == 20);
    unmap(pinned, pointer);
    MUST(on_device(pinned, 0) == 20 && !clReleaseMemObject(pinned) && !clReleaseMemObject(whole));
    printf("all right\n");
}

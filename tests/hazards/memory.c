/* What memory holds, and who may change it. */
#include "props.h"

#include <math.h>

SCENE(new_memory_is_read_back)
{
    cl_mem_flags flags;
    cl_mem data = buffer(CL_MEM_READ_WRITE, SIZE, NULL);
    fill_on(queue, data, SIZE / 2, SIZE / 2, NULL);
    printf("new memory holds %s\n", isnan(first_of(data)) ? "a NaN" : "a number");
    MUST(clGetMemObjectInfo(part_of(data, 0, 4), CL_MEM_FLAGS, sizeof flags, &flags, NULL));
    REQUIRE(flags == CL_MEM_READ_WRITE);
}

SCENE(right_memory_is_written_in_each_way)
{
    cl_mem painted = buffer(0, SIZE, NULL), mapped = buffer(0, SIZE, NULL), late = buffer(0, SIZE, NULL);
    paint_on(queue, part_of(painted, 0, SIZE), NULL);
    float *host = clEnqueueMapBuffer(queue, mapped, CL_TRUE, CL_MAP_WRITE, 0, SIZE, 0, NULL, NULL, &status);
    *host = 3;
    MUST(clEnqueueUnmapMemObject(queue, mapped, host, 0, NULL, NULL));
    REQUIRE(first_of(painted) == 1 && first_of(mapped) == 3);
    float result[COUNT];
    cl_event gate = user_event(), fetched = read_on(queue, late, result, gate);
    wait_for(fill_on(new_queue(0), late, 0, SIZE, NULL));
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    wait_for(fetched);
}

SCENE(a_kernel_writes_a_read_only_buffer)
{
    wait_for(paint_on(queue, zeros(CL_MEM_READ_ONLY), NULL));
}

SCENE(right_the_host_rewrites_a_read_only_buffer_after_a_launch)
{
    const float ones[COUNT] = {1};
    cl_mem input = zeros(CL_MEM_READ_ONLY);
    cl_event launched = mirror_on(queue, input, zeros(0), NULL);
    MUST(clFlush(queue));
    wait_for(write_on(new_queue(0), input, ones, launched));
    MUST(clFinish(queue));
}

static void change_svm_between_launches(bool maps)
{
    need_svm();
    float *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0);
    cl_kernel paint = painter(zeros(0), 0);
    MUST(clSetKernelArgSVMPointer(paint, 0, shared));
    MUST(launch(paint, COUNT));
    MUST(clFinish(queue));
    if (maps)
        MUST(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, shared, SIZE, 0, NULL, NULL));
    shared[3] = 9;
    if (maps)
        MUST(clEnqueueSVMUnmap(queue, shared, 0, NULL, NULL));
    MUST(launch(paint, COUNT));
    MUST(launch(paint, COUNT));
    MUST(clFinish(queue));
    clSVMFree(context, shared);
}

SCENE(svm_is_changed_with_no_mapping)
{
    change_svm_between_launches(false);
}

SCENE(right_svm_is_changed_through_a_mapping)
{
    change_svm_between_launches(true);
}

static void change_host_memory(float *host, bool tells_the_buffer)
{
    cl_mem data = buffer(CL_MEM_USE_HOST_PTR, SIZE, host);
    host[0] = 4;
    if (tells_the_buffer)
        write_on(queue, data, host, NULL);
    wait_for(paint_on(queue, data, NULL));
}

SCENE(host_memory_is_changed_with_no_mapping)
{
    static float host[COUNT];
    change_host_memory(host, false);
}

SCENE(right_host_memory_is_changed_and_then_written)
{
    static float host[COUNT];
    change_host_memory(host, true);
}

SCENE(two_buffers_share_host_memory)
{
    static float host[2 * COUNT];
    cl_mem first = buffer(CL_MEM_USE_HOST_PTR, SIZE, host),
           second = buffer(CL_MEM_USE_HOST_PTR, SIZE, host + COUNT - 1);
    paint_on(queue, first, NULL);
    wait_for(paint_on(queue, second, NULL));
}

SCENE(right_buffers_on_one_array_are_only_read_or_take_turns)
{
    static float host[COUNT];
    cl_mem first = buffer(CL_MEM_USE_HOST_PTR, SIZE, host), second = buffer(CL_MEM_USE_HOST_PTR, SIZE, host);
    mirror_on(queue, first, zeros(0), NULL);
    wait_for(mirror_on(queue, second, zeros(0), NULL));
    MUST(clReleaseMemObject(first));
    wait_for(paint_on(queue, second, NULL));
}

static float *filled_svm(void)
{
    need_svm();
    float *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0);
    MUST(clEnqueueSVMMemFill(queue, shared, &(float){2}, sizeof(float), SIZE, 0, NULL, NULL));
    MUST(clFlush(queue));
    nap_ms(100);
    return shared;
}

SCENE(svm_is_freed_with_no_wait)
{
    clSVMFree(context, filled_svm());
}

SCENE(svm_is_freed_on_another_queue)
{
    MUST(clEnqueueSVMFree(new_queue(0), 1, (void *[]){filled_svm()}, NULL, NULL, 0, NULL, NULL));
}

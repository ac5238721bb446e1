/* Correct programs that come close to a mistake. Each must work with and without `check`, and draw no cause.
 */
#include "stage.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static size_t memory_number(cl_mem memory, cl_mem_info name)
{
    cl_ulong number = 0;
    MUST(clGetMemObjectInfo(memory, name, sizeof number, &number, NULL));
    return (size_t)number;
}

static void expect_floats(cl_mem memory, size_t index, float expected)
{
    float found = -1;
    MUST(clEnqueueReadBuffer(queue, memory, CL_TRUE, index * sizeof found, sizeof found, &found, 0, NULL,
                             NULL));
    REQUIRE(found == expected);
}

SCENE(right_queries_show_no_guards)
{
    static float host[3000] = {7};
    const cl_mem_flags flags[] = {CL_MEM_READ_WRITE, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                  CL_MEM_WRITE_ONLY | CL_MEM_ALLOC_HOST_PTR | CL_MEM_HOST_READ_ONLY,
                                  CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
        bool has_host = flags[i] & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR);
        cl_mem whole = buffer(flags[i], sizeof host, has_host ? host : NULL);
        REQUIRE(memory_number(whole, CL_MEM_SIZE) == sizeof host);
        REQUIRE(memory_number(whole, CL_MEM_FLAGS) == flags[i]);
        REQUIRE(memory_number(whole, CL_MEM_OFFSET) == 0);
        REQUIRE(memory_number(whole, CL_MEM_ASSOCIATED_MEMOBJECT) == 0);
        REQUIRE(memory_number(whole, CL_MEM_REFERENCE_COUNT) == 1);
        REQUIRE(memory_number(whole, CL_MEM_HOST_PTR) == (flags[i] & CL_MEM_USE_HOST_PTR ? (size_t)host : 0));
        cl_mem part = part_of(whole, 4096, 100);
        REQUIRE(memory_number(part, CL_MEM_OFFSET) == 4096);
        REQUIRE(memory_number(part, CL_MEM_ASSOCIATED_MEMOBJECT) == (size_t)whole);
        if (has_host)
            expect_floats(whole, 0, 7);
        MUST(clReleaseMemObject(part));
        MUST(clReleaseMemObject(whole));
    }
}

SCENE(right_buffers_are_as_large_as_the_device_allows)
{
    size_t largest = (size_t)device_number(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    const size_t sizes[] = {20 << 20, largest};
    for (size_t i = 0; i < 2; i++) {
        cl_mem memory = buffer(0, sizes[i], NULL);
        REQUIRE(memory_number(memory, CL_MEM_SIZE) == sizes[i]);
        MUST(clReleaseMemObject(memory));
    }
}

SCENE(right_transfers_land_where_they_should)
{
    float host[4] = {1, 2, 3, 4}, five = 5;
    cl_mem from = buffer(0, 8192, NULL), to = buffer(0, 8192, NULL), part = part_of(to, 4096, 4096);
    const size_t origin[] = {0, 0, 0}, second_row[] = {0, 1, 0}, region[] = {8, 2, 1};
    MUST(clEnqueueFillBuffer(queue, from, &five, sizeof five, 0, 8192, 0, NULL, NULL));
    MUST(clEnqueueWriteBufferRect(queue, from, CL_TRUE, second_row, origin, region, 64, 0, 8, 0, host, 0,
                                  NULL, NULL));
    MUST(clEnqueueCopyBuffer(queue, from, part, 0, 0, 4096, 0, NULL, NULL));
    expect_floats(to, 1024, 5);
    expect_floats(to, 1024 + 33, 4);
    MUST(clEnqueueCopyBufferRect(queue, from, to, second_row, origin, region, 64, 0, 8, 0, 0, NULL, NULL));
    MUST(clEnqueueCopyBuffer(queue, to, to, 0, 16, 16, 0, NULL, NULL));
    MUST(clEnqueueMigrateMemObjects(queue, 1, &to, 0, 0, NULL, NULL));
    float *mapped = clEnqueueMapBuffer(queue, to, CL_TRUE, CL_MAP_READ, 16, 16, 0, NULL, NULL, &status);
    REQUIRE(mapped && mapped[0] == 1 && mapped[3] == 4 && memory_number(to, CL_MEM_MAP_COUNT) == 1);
    MUST(clEnqueueUnmapMemObject(queue, to, mapped, 0, NULL, NULL));
    MUST(clFinish(queue));
}

SCENE(right_images_and_buffers_exchange_pixels)
{
    float host[8] = {1, 2, 3, 4, 5, 6, 7, 8}, found[4] = {0};
    const size_t origin[] = {0, 0, 0}, second[] = {1, 0, 0}, two[] = {2, 1, 1}, one[] = {1, 1, 1};
    cl_mem picture = image(2, 1), from = buffer(CL_MEM_COPY_HOST_PTR, sizeof host, host),
           to = buffer(0, 32, NULL);
    MUST(clEnqueueCopyBufferToImage(queue, from, picture, 0, origin, two, 0, NULL, NULL));
    MUST(clEnqueueCopyImageToBuffer(queue, picture, to, origin, two, 0, 0, NULL, NULL));
    expect_floats(to, 7, 8);
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 2, .buffer = to};
    cl_mem view = clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_FLOAT}, &shape, NULL, &status);
    MUST(status);
    REQUIRE(memory_number(view, CL_MEM_ASSOCIATED_MEMOBJECT) == (size_t)to);
    MUST(clEnqueueReadImage(queue, view, CL_TRUE, second, one, 0, 0, found, 0, NULL, NULL));
    REQUIRE(found[0] == 5);
}

SCENE(right_kernels_use_every_byte)
{
    cl_mem hidden = buffer(CL_MEM_HOST_NO_ACCESS, 4004, NULL),
           shown = buffer(CL_MEM_HOST_READ_ONLY, 4004, NULL);
    cl_kernel mirror = kernel("mirror");
    MUST(launch(painter(hidden, 0), 1001));
    MUST(clSetKernelArg(mirror, 0, sizeof hidden, &hidden));
    MUST(clSetKernelArg(mirror, 1, sizeof shown, &shown));
    MUST(launch(mirror, 1001));
    expect_floats(shown, 1000, 1);
}

SCENE(right_kernels_write_neighbouring_parts)
{
    cl_mem whole = buffer(0, 12288, NULL), first = part_of(whole, 0, 4096),
           second = part_of(whole, 4096, 4096);
    cl_kernel mirror = kernel("mirror");
    MUST(launch(painter(first, 0), 1024));
    MUST(clSetKernelArg(mirror, 0, sizeof first, &first));
    MUST(clSetKernelArg(mirror, 1, sizeof second, &second));
    MUST(launch(mirror, 1024));
    expect_floats(whole, 2047, 1);
}

SCENE(right_launches_wait_for_a_user_event)
{
    const cl_command_queue_properties kinds[] = {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE};
    for (size_t i = 0; i < 2; i++) {
        cl_command_queue held = new_queue(kinds[i]);
        cl_event gate = user_event(), done;
        cl_mem canvas = buffer(0, 64, NULL);
        MUST(clEnqueueNDRangeKernel(held, painter(canvas, 0), 1, NULL, &(size_t){16}, &(size_t){1}, 1, &gate,
                                    &done));
        MUST(launch(painter(buffer(0, 64, NULL), 0), 16));
        MUST(clFinish(queue));
        MUST(clSetUserEventStatus(gate, CL_COMPLETE));
        MUST(clWaitForEvents(1, &done));
        expect_floats(canvas, 15, 1);
    }
}

/* Both launches have their guards written before either kernel runs. */
SCENE(right_launches_in_flight_share_a_buffer_at_different_positions)
{
    cl_mem buffers[] = {buffer(0, 64, NULL), buffer(0, 64, NULL)};
    cl_kernel mirror = kernel("mirror");
    cl_event events[3] = {user_event()};
    queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    for (size_t i = 0; i < 2; i++) {
        MUST(clSetKernelArg(mirror, 0, sizeof(cl_mem), &buffers[i]));
        MUST(clSetKernelArg(mirror, 1, sizeof(cl_mem), &buffers[1 - i]));
        MUST(clEnqueueNDRangeKernel(queue, mirror, 1, NULL, &(size_t){16}, &(size_t){1}, 1, &events[i],
                                    &events[i + 1]));
    }
    MUST(clFlush(queue));
    nap_ms(50);
    MUST(clSetUserEventStatus(events[0], CL_COMPLETE));
    MUST(clFinish(queue));
}

SCENE(right_objects_live_on_through_others)
{
    cl_mem whole = buffer(0, 8192, NULL), part = part_of(whole, 4096, 4096), again;
    cl_kernel paint = painter(part, 0);
    cl_program program;
    MUST(clReleaseMemObject(whole));
    MUST(clGetMemObjectInfo(part, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof again, &again, NULL));
    need(clRetainMemObject(again) == CL_SUCCESS); /* Intel's runtime refuses */
    MUST(launch(paint, 1024));
    MUST(clGetKernelInfo(paint, CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
    MUST(clRetainProgram(program));
    MUST(clReleaseKernel(paint));
    MUST(clReleaseMemObject(part));
    expect_floats(again, 2047, 1);
    MUST(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    MUST(clReleaseProgram(program));
    MUST(clReleaseMemObject(again));
    MUST(clReleaseContext(context));
    MUST(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL));
    need(clRetainContext(context) == CL_SUCCESS);
    MUST(clReleaseMemObject(buffer(0, 4, NULL)));
}

static atomic_int calls_back;

static void CL_CALLBACK count_destruction(cl_mem memory, void *unused)
{
    (void)memory, (void)unused;
    calls_back++;
}

static void await_calls_back(int count)
{
    for (int waited = 0; calls_back < count && waited < 2000; waited++)
        nap_ms(1);
    REQUIRE(atomic_exchange(&calls_back, 0) == count);
}

SCENE(right_destructors_run_on_time)
{

    cl_mem whole = buffer(0, 8192, NULL), part = part_of(whole, 0, 64);
    MUST(clSetMemObjectDestructorCallback(whole, count_destruction, NULL));
    MUST(clReleaseMemObject(whole));
    REQUIRE(calls_back == 0);
    MUST(clReleaseMemObject(part));
    await_calls_back(1);
}

SCENE(right_source_is_reused_after_each_kind_of_wait)
{
    static int host[64];
    cl_mem memory = buffer(0, sizeof host, NULL);
    for (int way = 0; way < 4; way++) {
        cl_event done;
        cl_int state = CL_QUEUED, probe;
        MUST(clEnqueueWriteBuffer(queue, memory, CL_FALSE, 0, sizeof host, host, 0, NULL, &done));
        MUST(clFlush(queue));
        if (way == 0)
            MUST(clFinish(queue));
        if (way == 1)
            MUST(clWaitForEvents(1, &done));
        if (way == 2)
            MUST(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, sizeof probe, &probe, 0, NULL, NULL));
        while (way == 3 && state != CL_COMPLETE)
            MUST(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
        host[0]++;
        MUST(clReleaseEvent(done));
    }
    MUST(clFinish(queue));
}

static void CL_CALLBACK free_the_source(cl_event event, cl_int state, void *source)
{
    (void)event, (void)state;
    memset(source, 9, 64);
    free(source);
    calls_back++;
}

SCENE(right_source_is_freed_by_a_callback)
{
    cl_event done;
    void *host = calloc(1, 1 << 20);
    MUST(clEnqueueWriteBuffer(queue, buffer(0, 1 << 20, NULL), CL_FALSE, 0, 1 << 20, host, 0, NULL, &done));
    MUST(clSetEventCallback(done, CL_COMPLETE, free_the_source, host));
    MUST(clFlush(queue));
    await_calls_back(1);
    MUST(clFinish(queue));
}

static void CL_CALLBACK ask_the_event(cl_event event, cl_int state, void *unused)
{
    (void)unused;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    calls_back++;
}

SCENE(right_callback_uses_its_released_event)
{
    cl_event gate = user_event(), done;
    MUST(clEnqueueMarkerWithWaitList(queue, 1, &gate, &done));
    MUST(clSetEventCallback(done, CL_COMPLETE, ask_the_event, NULL));
    MUST(clReleaseEvent(done));
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    MUST(clFinish(queue));
    await_calls_back(1);
}

static void CL_CALLBACK launch_more(cl_event event, cl_int state, void *paint)
{
    (void)event, (void)state;
    MUST(launch(paint, 1));
    MUST(clFlush(queue));
    calls_back++;
}

SCENE(right_callback_launches_a_kernel)
{
    cl_event gate = user_event(), done;
    cl_mem canvas = buffer(0, 4, NULL);
    MUST(clEnqueueMarkerWithWaitList(queue, 1, &gate, &done));
    MUST(clSetEventCallback(done, CL_COMPLETE, launch_more, painter(canvas, 0)));
    MUST(clFlush(queue));
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    await_calls_back(1);
    expect_floats(canvas, 0, 1);
}

SCENE(right_source_is_filled_by_other_commands)
{
    static float host[16];
    cl_mem canvas = buffer(0, sizeof host, NULL), copy = buffer(0, sizeof host, NULL);
    cl_event gate = user_event();
    MUST(launch(painter(canvas, 0), 16));
    MUST(clEnqueueReadBuffer(queue, canvas, CL_FALSE, 0, sizeof host, host, 1, &gate, NULL));
    MUST(clEnqueueWriteBuffer(queue, copy, CL_FALSE, 0, sizeof host, host, 0, NULL, NULL));
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    nap_ms(100);
    MUST(clFinish(queue));
    REQUIRE(host[15] == 1);
    memset(host, 0, sizeof host);
    MUST(clEnqueueWriteBuffer(queue, copy, CL_FALSE, 0, sizeof host, host, 0, NULL, NULL));
    MUST(clEnqueueReadBuffer(queue, canvas, CL_FALSE, 0, sizeof host, host, 0, NULL, NULL));
    MUST(clFlush(queue));
    nap_ms(50);
    MUST(clFinish(queue));
}

SCENE(right_source_is_memory_that_opencl_writes)
{
    static float host[16];
    cl_mem canvas = buffer(CL_MEM_USE_HOST_PTR, sizeof host, host), copy = buffer(0, sizeof host, NULL);
    cl_event gate = user_event();
    MUST(clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL));
    MUST(launch(painter(canvas, 0), 16));
    MUST(clEnqueueWriteBuffer(queue, copy, CL_FALSE, 0, sizeof host, host, 0, NULL, NULL));
    float *mapped =
        clEnqueueMapBuffer(queue, copy, CL_FALSE, CL_MAP_READ, 0, sizeof host, 0, NULL, NULL, &status);
    MUST(clEnqueueWriteBuffer(queue, canvas, CL_FALSE, 0, sizeof host, mapped, 0, NULL, NULL));
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    nap_ms(50);
    MUST(clEnqueueUnmapMemObject(queue, copy, mapped, 0, NULL, NULL));
    MUST(clFinish(queue));
    MUST(clReleaseMemObject(canvas));
}

SCENE(right_bytes_between_the_rows_of_a_write_change)
{
    static char host[4][16];
    const size_t origin[] = {0, 0, 0}, region[] = {8, 4, 1};
    cl_event gate = user_event();
    MUST(clEnqueueWriteBufferRect(queue, buffer(0, 64, NULL), CL_FALSE, origin, origin, region, 0, 0, 16, 0,
                                  host, 1, &gate, NULL));
    host[1][8] = 1;
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    MUST(clFinish(queue));
}

SCENE(right_svm_is_used_and_freed)
{
    need_svm();
    float *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 4000, 64), found = 0;
    void *other = clSVMAlloc(context, CL_MEM_READ_WRITE, 16, 0);
    cl_kernel paint = painter(NULL, 0);
    REQUIRE(shared && other && (size_t)shared % 64 == 0);
    MUST(clSetKernelArgSVMPointer(paint, 0, shared + 16));
    MUST(launch(paint, 984));
    MUST(clEnqueueSVMMemcpy(queue, CL_TRUE, &found, shared + 999, sizeof found, 0, NULL, NULL));
    MUST(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, 4000, 0, NULL, NULL));
    REQUIRE(found == 1 && shared[16] == 1);
    MUST(clEnqueueSVMUnmap(queue, shared, 0, NULL, NULL));
    MUST(clEnqueueSVMFree(queue, 1, &other, NULL, NULL, 0, NULL, NULL));
    MUST(clFinish(queue));
    clSVMFree(context, shared);
}

/* Another copy of a loader, or an extension's function, reaches the driver without passing the checker. */
SCENE(right_handles_come_from_elsewhere)
{
    enum { SLOT_OF_CREATE_USER_EVENT = 84 };
    typedef cl_event (*creator)(cl_context, cl_int *);
    creator *const *tables = (creator *const *)context;
    creator create = tables[(size_t)tables[0][0] == (size_t)0x4F50454E434C3331][SLOT_OF_CREATE_USER_EVENT];
    for (int round = 0; round < 3000; round++) {
        cl_event event = round < 2000 || round % 2 ? user_event() : create(context, &status);
        MUST(clSetUserEventStatus(event, CL_COMPLETE));
        MUST(clWaitForEvents(1, &event));
        MUST(clReleaseEvent(event));
    }
}

/* The checker must not keep a copy of the guards of every launch that the device has yet to reach. */
SCENE(right_launches_run_far_ahead)
{
    cl_mem canvas = buffer(0, 1 << 16, NULL);
    cl_kernel paint = painter(canvas, 0);
    cl_event gate = user_event();
    MUST(clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL));
    for (int i = 0; i < 700; i++) {
        MUST(launch(paint, 1));
        if (i == 600)
            MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    }
    expect_floats(canvas, 0, 1);
}

static void *work_alone(void *paint)
{
    float host[64] = {0};
    for (int round = 0; round < 100; round++) {
        cl_int made;
        cl_mem canvas = clCreateBuffer(context, 0, sizeof host, NULL, &made);
        MUST(made);
        host[63] = 2;
        MUST(clEnqueueWriteBuffer(queue, canvas, CL_FALSE, 0, sizeof host, host, 0, NULL, NULL));
        MUST(clSetKernelArg(paint, 0, sizeof canvas, &canvas));
        MUST(launch(paint, 64));
        MUST(clEnqueueReadBuffer(queue, canvas, round % 2 == 0, 0, sizeof host, host, 0, NULL, NULL));
        MUST(clFinish(queue));
        REQUIRE(host[63] == 1);
        MUST(clReleaseMemObject(canvas));
    }
    return NULL;
}

SCENE(right_threads_share_a_queue)
{
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++)
        REQUIRE(pthread_create(&threads[i], NULL, work_alone, painter(NULL, 0)) == 0);
    for (size_t i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

/* A child has none of the driver's threads, and its parent's objects are not its own to leak. */
SCENE(right_a_forked_child_reports_nothing_of_its_parent)
{
    cl_mem held[30];
    int child_status = -1;
    for (size_t i = 0; i < 30; i++)
        held[i] = buffer(0, 64, NULL);
    MUST(clReleaseMemObject(buffer(0, 64, NULL)));
    pid_t child = fork();
    if (child == 0)
        exit(0);
    REQUIRE(waitpid(child, &child_status, 0) == child && child_status == 0);
    for (size_t i = 0; i < 30; i++)
        MUST(clReleaseMemObject(held[i]));
}

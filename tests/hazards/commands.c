/* The order between commands, flushes, and kernels' arguments. */
#include "props.h"

#include <pthread.h>
#include <sys/resource.h>

static float host[COUNT];

static void finish_both(cl_command_queue other)
{
    MUST(clFlush(other));
    MUST(clFinish(queue));
    MUST(clFinish(other));
}

SCENE(read_on_another_queue)
{
    cl_mem data = zeros(0);
    cl_command_queue other = new_queue(0);
    paint_on(queue, data, NULL);
    read_on(other, data, host, NULL);
    finish_both(other);
}

SCENE(write_while_a_kernel_reads)
{
    cl_mem data = zeros(0);
    queue = new_queue(UNORDERED);
    mirror_on(queue, data, zeros(0), NULL);
    write_on(queue, data, host, NULL);
    MUST(clFinish(queue));
}

SCENE(two_kernels_on_one_buffer)
{
    cl_mem data = zeros(0);
    queue = new_queue(UNORDERED);
    paint_on(queue, data, NULL);
    MUST(clEnqueueMarkerWithWaitList(queue, 0, NULL, NULL));
    mirror_on(queue, data, zeros(0), NULL);
    MUST(clFinish(queue));
}

SCENE(a_part_and_its_whole)
{
    cl_mem whole = buffer(0, 8192, NULL);
    cl_command_queue other = new_queue(0);
    fill_on(queue, whole, 0, 4100, NULL);
    fill_on(other, part_of(whole, 4096, 64), 0, 64, NULL);
    finish_both(other);
}

static void write_columns(cl_command_queue on, cl_mem to, size_t first, size_t count)
{
    MUST(clEnqueueWriteBufferRect(on, to, CL_FALSE, (size_t[]){first, 0, 0}, (size_t[3]){0},
                                  (size_t[]){count, 4, 2}, 16, 128, 0, 0, host, 0, NULL, NULL));
}

SCENE(rectangles_that_cross)
{
    cl_mem data = zeros(0);
    cl_command_queue other = new_queue(0);
    write_columns(queue, data, 0, 9);
    write_columns(other, data, 8, 8);
    finish_both(other);
}

SCENE(a_fill_runs_from_a_gap_into_a_row)
{
    cl_mem data = zeros(0);
    cl_command_queue other = new_queue(0);
    write_columns(queue, data, 0, 8);
    fill_on(other, data, 12, 8, NULL);
    finish_both(other);
}

SCENE(right_rectangles_interleave_and_kernels_share_an_input)
{
    cl_mem data = zeros(0), input = zeros(0);
    cl_command_queue other = new_queue(0);
    write_columns(queue, data, 0, 8);
    write_columns(other, data, 8, 8);
    mirror_on(queue, input, zeros(0), NULL);
    mirror_on(other, input, zeros(0), NULL);
    finish_both(other);
}

/* The first fill is held, and the host lets it go only after the second. */
static void fill_twice_around_a_gate(bool waits)
{
    cl_mem data = zeros(0);
    cl_command_queue other = new_queue(0);
    cl_event gate = user_event();
    MUST(clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL));
    fill_on(queue, data, 0, SIZE, NULL);
    cl_event second = fill_on(other, data, 0, SIZE, NULL);
    if (waits)
        wait_for(second);
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    finish_both(other);
}

SCENE(right_a_later_command_comes_first)
{
    fill_twice_around_a_gate(true);
}

SCENE(a_user_event_is_set_too_soon)
{
    fill_twice_around_a_gate(false);
}

SCENE(right_the_order_runs_through_a_very_long_queue)
{
    cl_mem data = zeros(0);
    cl_command_queue other = new_queue(0);
    cl_event first = fill_on(queue, data, 0, SIZE, NULL);
    MUST(clFlush(queue));
    MUST(clEnqueueMarkerWithWaitList(other, 1, &first, NULL));
    for (int i = 0; i < 4200; i++)
        MUST(clEnqueueMarkerWithWaitList(other, 0, NULL, NULL));
    fill_on(other, data, 0, SIZE, NULL);
    finish_both(other);
}

SCENE(right_a_failed_command_is_awaited)
{
    cl_event gate = user_event(), done = write_on(queue, zeros(0), host, gate);
    MUST(clSetUserEventStatus(gate, -1));
    GIVES(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &done));
    host[0]++;
    MUST(clFinish(queue));
}

SCENE(polling_with_no_flush)
{
    cl_event done = paint_on(queue, zeros(0), NULL);
    for (int polls = 0; polls < 20 && state_of(done) != CL_COMPLETE; polls++)
        nap_ms(1);
    MUST(clFinish(queue));
}

SCENE(right_polls_are_few_or_come_after_a_flush)
{
    cl_event done = paint_on(queue, zeros(0), NULL);
    for (int i = 0; i < 10; i++) {
        state_of(done);
        fill_on(queue, zeros(0), 0, SIZE, NULL);
    }
    MUST(clFlush(queue));
    while (state_of(done) != CL_COMPLETE)
        nap_ms(1);
    MUST(clFinish(queue));
}

SCENE(waiting_for_a_queue_that_is_not_flushed)
{
    cl_mem data = zeros(0);
    cl_command_queue other = new_queue(0);
    read_on(other, data, host, fill_on(queue, data, 0, SIZE, NULL));
    MUST(clFinish(other));
}

static void *set_another_start(void *shared)
{
    MUST(clSetKernelArg(shared, 1, sizeof(cl_long), &(cl_long){1}));
    return NULL;
}

static void set_in_another_thread(cl_kernel shared)
{
    pthread_t thread;
    MUST(pthread_create(&thread, NULL, set_another_start, shared));
    MUST(pthread_join(thread, NULL));
}

SCENE(another_thread_changes_an_argument)
{
    cl_kernel shared = painter(zeros(0), 0);
    set_in_another_thread(shared);
    MUST(launch(shared, 1));
    MUST(clFinish(queue));
}

SCENE(right_threads_take_turns_with_a_kernel)
{
    cl_kernel shared = painter(zeros(0), 0);
    MUST(launch(shared, 1));
    set_in_another_thread(shared);
    MUST(launch(shared, 1));
    MUST(clFinish(queue));
}

SCENE(an_integer_is_given_for_a_float)
{
    const char *source = "kernel void scale(global float *samples, float gain) { *samples *= gain; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    MUST(clBuildProgram(program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
    cl_kernel scale = clCreateKernel(program, "scale", &status);
    MUST(clSetKernelArg(scale, 1, sizeof(float), &(float){3}));
    MUST(clSetKernelArg(scale, 1, sizeof(float), &(float){0}));
    MUST(clSetKernelArg(scale, 1, sizeof(cl_int), &(cl_int){3}));
    MUST(clSetKernelArg(painter(zeros(0), 3), 1, sizeof(cl_long), &(cl_long){3}));
}

static void keep_events(bool waits, bool releases)
{
    for (int i = 0; i < 1300; i++) {
        cl_event done;
        MUST(clEnqueueMarkerWithWaitList(queue, 0, NULL, &done));
        if (waits && i % 100 == 0)
            wait_for(done);
        if (releases)
            MUST(clReleaseEvent(done));
    }
    MUST(clFinish(queue));
}

SCENE(events_pile_up)
{
    keep_events(true, false);
}

SCENE(right_events_are_released_or_still_pending)
{
    keep_events(true, true);
    keep_events(false, false);
}

static long peak_kilobytes_after(int rounds, cl_command_queue other, cl_mem data)
{
    for (int i = 0; i < rounds; i++) {
        cl_event first = fill_on(queue, data, (size_t)i % COUNT * sizeof(float), sizeof(float), NULL);
        MUST(clFlush(queue));
        cl_event second = read_on(other, data, host, first);
        wait_for(second);
        MUST(clReleaseEvent(first));
        MUST(clReleaseEvent(second));
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* The first rounds fill the model's memory of dead events. */
SCENE(right_many_commands_take_no_more_memory)
{
    cl_command_queue other = new_queue(0);
    cl_mem data = zeros(0);
    const long before = peak_kilobytes_after(10000, other, data);
    REQUIRE(peak_kilobytes_after(15000, other, data) < before + 1024);
}

/* These four have had one signature in all versions of cl_khr_command_buffer. */
SCENE(a_command_buffer_races_with_a_write)
{
    cl_platform_id platform;
    MUST(clGetPlatformIDs(1, &platform, NULL));
#define FIND(name) clGetExtensionFunctionAddressForPlatform(platform, name)
    void *(*create)(cl_uint, const cl_command_queue *, void *, cl_int *) = FIND("clCreateCommandBufferKHR");
    cl_int (*record)(void *, void *, void *, cl_kernel, cl_uint, void *, const size_t *, const size_t *,
                     cl_uint, void *, void *, void *) = FIND("clCommandNDRangeKernelKHR");
    cl_int (*finalize)(void *) = FIND("clFinalizeCommandBufferKHR");
    cl_int (*enqueue)(cl_uint, void *, void *, cl_uint, void *, void *) = FIND("clEnqueueCommandBufferKHR");
    need(create != NULL);
    REQUIRE(create && record && finalize && enqueue);
    cl_mem data = zeros(0);
    cl_command_queue other = new_queue(0);
    void *recording = create(1, &queue, NULL, &status);
    MUST(record(recording, NULL, NULL, painter(data, 0), 1, NULL, &(size_t){COUNT}, &(size_t){1}, 0, NULL,
                NULL, NULL));
    MUST(finalize(recording));
    MUST(enqueue(0, NULL, recording, 0, NULL, NULL));
    write_on(queue, data, host, NULL);
    MUST(clFinish(queue));
    MUST(enqueue(0, NULL, recording, 0, NULL, NULL));
    write_on(other, data, host, NULL);
    finish_both(other);
}

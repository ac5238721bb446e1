/* Scenes whose figures the tests know. */
#include "stage.h"

#include <pthread.h>
#ifndef _WIN32
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#endif

static void read_back(size_t bytes)
{
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, host, 0, NULL, NULL));
}

static void launch_many(cl_command_queue on, unsigned long count)
{
    while (count--)
        launch(on, quick, NULL, NULL);
}

/* The host spends its time in three small reads, which wait for the slow kernel. */
SCENE(planted)
{
    OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof host, host, 0, NULL, NULL));
    for (int round = 0; round < 3; round++) {
        launch_many(queue, 20);
        launch(queue, planted, NULL, NULL);
        read_back(16);
    }
}

SCENE(self_timed)
{
    cl_command_queue timed = new_queue(CL_QUEUE_PROFILING_ENABLE);
    unsigned long long total = 0;
    for (int round = 0; round < 5; round++) {
        cl_event event;
        cl_ulong start, end;
        launch(timed, planted, NULL, &event);
        OK(clWaitForEvents(1, &event));
        OK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
        OK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
        OK(clReleaseEvent(event));
        total += end - start;
    }
    printf("own time: %llu\n", total);
}

/* Each way to wait, with pauses in which clocks can drift. */
SCENE(waits)
{
    for (int round = 0; round < 12; round++) {
        cl_event event;
        launch_many(queue, 3);
        launch(queue, round % 4 ? quick : planted, NULL, &event);
        if (round % 3 == 2)
            read_back(64);
        else
            OK(round % 3 ? clFinish(queue) : clWaitForEvents(1, &event));
        OK(clReleaseEvent(event));
        usleep(2000);
    }
}

/* The first command of the queue never runs, and the others pass it. */
SCENE(unordered)
{
    cl_command_queue unordered = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event never = clCreateUserEvent(context, NULL), gate = clCreateUserEvent(context, NULL), events[4];
    launch(unordered, quick, never, NULL);
    for (int i = 0; i < 4; i++)
        launch(unordered, planted, gate, &events[i]);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(4, events));
}

SCENE(failing)
{
    cl_event gate = clCreateUserEvent(context, NULL);
    launch(queue, quick, gate, NULL);
    OK(clSetUserEventStatus(gate, CL_OUT_OF_RESOURCES));
    REQUIRE(clEnqueueNDRangeKernel(queue, planted, 0, NULL, NULL, NULL, 0, NULL, NULL) ==
            CL_INVALID_WORK_DIMENSION);
    clFinish(queue);
}

/* It waits for nothing, and its last command can never run. */
SCENE(abandoned)
{
    launch_many(queue, 5);
    launch(queue, planted, clCreateUserEvent(context, NULL), NULL);
}

SCENE(hung)
{
    play_abandoned();
    printf("hanging\n");
    fflush(stdout);
    clFinish(queue);
}

static void *open_gate_late(void *gate)
{
    usleep(1500000);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

SCENE(long_wait)
{
    pthread_t thread;
    cl_event gate = clCreateUserEvent(context, NULL);
    launch(queue, quick, gate, NULL);
    pthread_create(&thread, NULL, open_gate_late, gate);
    OK(clFinish(queue));
    pthread_join(thread, NULL);
}

SCENE(two_devices)
{
    launch_many(queue, 1);
    launch_many(clCreateCommandQueue(context, other_device, 0, NULL), 2);
    OK(clFinish(queue));
}

SCENE(many_names)
{
    for (int i = 0; i < 9000; i++) {
        char name[32];
        snprintf(name, sizeof name, "kernel_%d", i);
        cl_kernel kernel = new_kernel(program, name);
        launch(queue, kernel, NULL, NULL);
        OK(clReleaseKernel(kernel));
    }
    OK(clFinish(queue));
}

static void *launch_on_own_and_shared_queue(void *unused)
{
    cl_command_queue own = new_queue(0);
    for (int round = 0; round < 50; round++) {
        launch_many(own, 5);
        launch_many(queue, 5);
        OK(clFinish(round % 2 ? queue : own));
    }
    OK(clFinish(own));
    OK(clReleaseCommandQueue(own));
    return unused;
}

SCENE(threads)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, launch_on_own_and_shared_queue, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

SCENE(wasteful)
{
    for (int i = 0; i < 3; i++) {
        cl_program again = new_program();
        OK(clBuildProgram(again, 0, NULL, "-DROUNDS=16", NULL, NULL));
        OK(clReleaseProgram(again));
    }
    for (int i = 0; i < 120; i++) {
        read_back(8);
        usleep(200);
    }
}

/* Beside the stage's buffer, 3 MB are held at the peak. */
SCENE(memory)
{
    cl_mem first = clCreateBuffer(context, 0, 1000000, NULL, NULL);
    OK(clRetainMemObject(first));
    OK(clReleaseMemObject(first));
    OK(clReleaseMemObject(clCreateBuffer(context, 0, 2000000, NULL, NULL)));
    OK(clReleaseMemObject(first));
    OK(clReleaseMemObject(clCreateBuffer(context, 0, 2500000, NULL, NULL)));
}

static void CL_CALLBACK release_program(cl_program built, void *unused)
{
    (void)unused;
    OK(clReleaseProgram(built));
}

/* What only a real driver has. Beside the stage's buffer, 1,065,536 bytes are held at the peak. */
SCENE(variety)
{
    const size_t origin[3] = {0}, region[] = {128, 128, 1};
    const cl_image_desc square = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 128, .image_height = 128};
    cl_mem whole = clCreateBuffer(context, 0, 1000000, NULL, NULL);
    cl_mem part =
        clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 4096}, NULL);
    OK(clReleaseMemObject(whole));
    cl_mem image = clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, &square, NULL, NULL);
    OK(clEnqueueWriteImage(queue, image, CL_TRUE, origin, region, 0, 0, host, 0, NULL, NULL));
    OK(clEnqueueFillBuffer(queue, part, host, 4, 0, 4096, 0, NULL, NULL));
    OK(clEnqueueCopyBuffer(queue, part, buffer, 0, 0, 2000, 0, NULL, NULL));
    OK(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
    void *mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, 500, 0, NULL, NULL, NULL);
    OK(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
    OK(clReleaseMemObject(part));
    void *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 900000, 0);
    if (shared)
        OK(clEnqueueSVMFree(queue, 1, &shared, NULL, NULL, 0, NULL, NULL));
    OK(clFinish(queue));
    clSVMFree(context, clSVMAlloc(context, CL_MEM_READ_WRITE, 900000, 0));

    cl_kernel kernels[2];
    cl_program compiled = new_program();
    OK(clCompileProgram(compiled, 0, NULL, "-DROUNDS=1", 0, NULL, NULL, NULL, NULL));
    cl_program linked = clLinkProgram(context, 0, NULL, NULL, 1, &compiled, NULL, NULL, NULL);
    OK(clCreateKernelsInProgram(linked, 2, kernels, NULL));
    REQUIRE(clBuildProgram(new_program(), 0, NULL, "-DROUNDS=undeclared", NULL, NULL) ==
            CL_BUILD_PROGRAM_FAILURE);
    OK(clBuildProgram(new_program(), 0, NULL, "-DROUNDS=16", release_program, NULL));
}

#ifndef _WIN32

static long peak_kilobytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* It learns that commands have ended by asking, so that the profiler sees no wait. */
static void launch_in_batches(unsigned long count)
{
    for (unsigned long batch = 0; batch < count / 1000; batch++) {
        cl_event last;
        cl_int state = CL_QUEUED;
        launch_many(queue, 999);
        launch(queue, quick, NULL, &last);
        OK(clFlush(queue));
        for (; state != CL_COMPLETE; usleep(state == CL_COMPLETE ? 0 : 200))
            OK(clGetEventInfo(last, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
        OK(clReleaseEvent(last));
    }
}

SCENE(endless)
{
    launch_in_batches(number / 10);
    long early = peak_kilobytes();
    launch_in_batches(number - number / 10);
    printf("growth: %ld kB\n", peak_kilobytes() - early);
}

/* One child exits, one ends as a worker of Python's does, and one does nothing. */
SCENE(forks)
{
    launch_many(queue, 7);
    for (int child = 0; child < 3; child++) {
        int status;
        fflush(stdout);
        if (fork() == 0) {
            if (child < 2) {
                launch(queue, planted, NULL, NULL);
                OK(clFinish(queue));
            }
            (child == 1 ? _exit : exit)(0);
        }
        REQUIRE(wait(&status) > 0 && status == 0);
    }
}

static void *send_signal_soon(void *unused)
{
    usleep(400000);
    kill(getpid(), (int)number);
    return unused;
}

SCENE(killed)
{
    pthread_t thread;
    pthread_create(&thread, NULL, send_signal_soon, NULL);
    play_hung();
}

#endif

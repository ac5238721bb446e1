/* The program that bench/profile_cost.py times. It prints nanoseconds of wall time and of the process's CPU
 * time, for each repetition of one of these: call    clSetKernelArg launch  a launch of a tiny kernel, with
 * clFinish after every hundred own     the same, but the program asks for each event, reads its times after
 * the clFinish and releases it */
#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BATCH = 100 };

static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem buffer;

static void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "cannot %s\n", what);
    exit(1);
}

static void set_argument_batch(void)
{
    for (int i = 0; i < BATCH; i++)
        require(clSetKernelArg(kernel, 0, sizeof buffer, &buffer) == CL_SUCCESS, "set the argument");
}

static void launch_and_finish(cl_event *events)
{
    const size_t one = 1;
    for (int i = 0; i < BATCH; i++)
        require(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL,
                                       events ? &events[i] : NULL) == CL_SUCCESS,
                "launch");
    require(clFinish(queue) == CL_SUCCESS, "finish");
}

static void launch_batch(void)
{
    launch_and_finish(NULL);
}

static void self_timed_batch(void)
{
    cl_event events[BATCH];
    launch_and_finish(events);
    for (int i = 0; i < BATCH; i++) {
        cl_ulong start, end;
        require(clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_START, sizeof start, &start, NULL) ==
                        CL_SUCCESS &&
                    clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_END, sizeof end, &end, NULL) ==
                        CL_SUCCESS,
                "read the times");
        clReleaseEvent(events[i]);
    }
}

static double read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(int argc, char **argv)
{
    require(argc == 3, "start without a kind of work and a count");
    const bool times_itself = strcmp(argv[1], "own") == 0;
    void (*batch)(void) = times_itself                   ? self_timed_batch
                          : strcmp(argv[1], "call") == 0 ? set_argument_batch
                                                         : launch_batch;
    const long batches = strtol(argv[2], NULL, 10) / BATCH;
    const char *source = "kernel void tiny(global int *x) { x[0]++; }";

    cl_platform_id platform;
    cl_device_id device = NULL;
    require(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS &&
                clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS,
            "find a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, times_itself ? CL_QUEUE_PROFILING_ENABLE : 0, NULL);
    buffer = clCreateBuffer(context, 0, sizeof(cl_int), NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    require(clBuildProgram(program, 0, NULL, NULL, NULL, NULL) == CL_SUCCESS, "build");
    kernel = clCreateKernel(program, "tiny", NULL);
    set_argument_batch();
    batch();

    const double wall = read_clock(CLOCK_MONOTONIC), cpu = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    for (long i = 0; i < batches; i++)
        batch();
    const double count = (double)batches * BATCH;
    printf("%.1f %.1f\n", (read_clock(CLOCK_MONOTONIC) - wall) / count,
           (read_clock(CLOCK_PROCESS_CPUTIME_ID) - cpu) / count);
    return 0;
}

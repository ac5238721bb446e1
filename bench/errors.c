/* Times loops of tiny launches through the loader and straight through the driver's own table, in short
 * blocks that take turns in one process, so that the machine's load falls on both alike. bench/errors runs
 * it. */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl_icd.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { PAIRS = 2001, LAUNCHES = 100, WAITED_LAUNCHES = 5 };
enum shape { BATCHED, WITH_ARGUMENTS, WITH_EVENTS, WAITED_FOR, SHAPES };

static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem buffer;

static double now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double time_block(const cl_icd_dispatch *api, enum shape shape)
{
    const size_t one = 1;
    cl_int status = CL_SUCCESS;
    const cl_int count = shape == WAITED_FOR ? WAITED_LAUNCHES : LAUNCHES;
    double start = now_ns();
    for (cl_int i = 0; i < count; i++) {
        cl_event event;
        if (shape == WITH_ARGUMENTS)
            status |= api->clSetKernelArg(kernel, 0, sizeof buffer, &buffer) |
                      api->clSetKernelArg(kernel, 1, sizeof i, &i);
        status |= api->clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL,
                                              shape == WITH_EVENTS ? &event : NULL);
        if (shape == WITH_EVENTS && !status)
            status |= api->clReleaseEvent(event);
        if (shape == WAITED_FOR)
            status |= api->clFinish(queue);
    }
    if (status | api->clFinish(queue)) {
        fputs("a call failed\n", stderr);
        exit(1);
    }
    return (now_ns() - start) / count;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values)
{
    qsort(values, PAIRS, sizeof *values, compare);
    return values[PAIRS / 2];
}

int main(void)
{
    static const char *const names[] = {"launches alone", "two arguments set each time", "an event each time",
                                        "clFinish each time"};
    static double plain[PAIRS], ratios[PAIRS];
    const cl_icd_dispatch loader = {.clSetKernelArg = clSetKernelArg,
                                    .clEnqueueNDRangeKernel = clEnqueueNDRangeKernel,
                                    .clReleaseEvent = clReleaseEvent,
                                    .clFinish = clFinish};
    const char *source = "kernel void tiny(global int *out, int value) { *out = value; }";
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) {
        fputs("there is no OpenCL device\n", stderr);
        return 1;
    }
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    kernel = clCreateKernel(program, "tiny", NULL);
    buffer = clCreateBuffer(context, 0, sizeof(cl_int), NULL, NULL);
    time_block(&loader, WITH_ARGUMENTS);

    const cl_icd_dispatch *driver = *(cl_icd_dispatch **)queue;
    for (enum shape shape = 0; shape < SHAPES; shape++) {
        for (int pair = 0; pair < PAIRS; pair++) {
            double first = time_block(pair % 2 ? driver : &loader, shape),
                   second = time_block(pair % 2 ? &loader : driver, shape);
            plain[pair] = pair % 2 ? first : second;
            ratios[pair] = (pair % 2 ? second : first) / plain[pair];
        }
        printf("| %s | %.1f | %+.1f%% |\n", names[shape], median(plain) / 1000, (median(ratios) - 1) * 100);
    }
    return 0;
}

/* kernels_job FILE KERNEL SIDE LAUNCHES runs one kernel of kernels.cl on SIDE x SIDE elements, on a GPU if
 * there is one. It prints a checksum and these seconds: the build with the first launch, and the quickest and
 * the mean of the other launches. On a CPU they are the process's CPU time, and on a GPU the clock's. */
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#define MUST(status) \
    ((status) == CL_SUCCESS ? (void)0 : (fprintf(stderr, "line %d failed\n", __LINE__), exit(1)))

static clockid_t timer = CLOCK_PROCESS_CPUTIME_ID;

/* The rewriter and a driver's linker are children. */
static double now(void)
{
    struct timespec time;
    struct rusage children = {0};
    clock_gettime(timer, &time);
    if (timer == CLOCK_PROCESS_CPUTIME_ID)
        getrusage(RUSAGE_CHILDREN, &children);
    return (double)(time.tv_sec + children.ru_utime.tv_sec + children.ru_stime.tv_sec) +
           (double)time.tv_nsec / 1e9 + (double)(children.ru_utime.tv_usec + children.ru_stime.tv_usec) / 1e6;
}

static cl_device_id find_device(void)
{
    cl_platform_id platform;
    cl_device_id device;
    MUST(clGetPlatformIDs(1, &platform, NULL));
    MUST(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_device_type type = 0;
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    if (!(type & CL_DEVICE_TYPE_CPU))
        timer = CLOCK_MONOTONIC;
    return device;
}

static cl_kernel build(cl_context context, const char *path, const char *name)
{
    static char text[1 << 14];
    FILE *file = fopen(path, "r");
    MUST(!file || !fread(text, 1, sizeof text - 1, file));
    fclose(file);
    cl_program program = clCreateProgramWithSource(context, 1, (const char *[]){text}, NULL, NULL);
    MUST(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    clReleaseProgram(program);
    return kernel;
}

int main(int count, char **arguments)
{
    MUST(count != 5);
    cl_int side = (cl_int)strtol(arguments[3], NULL, 10);
    size_t elements = (size_t)side * (size_t)side, launches = strtoul(arguments[4], NULL, 10);
    cl_device_id device = find_device();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    float *data = malloc(elements * sizeof *data);
    cl_mem buffers[3];
    for (size_t i = 0; i < elements; i++)
        data[i] = (float)(i % 7);
    for (size_t i = 0; i < 3; i++)
        buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, elements * sizeof *data, data, NULL);

    double start = now(), first = 0, quickest = 1e9, total = 0;
    cl_kernel kernel = build(context, arguments[1], arguments[2]);
    for (cl_uint i = 0; i < 3; i++)
        MUST(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    MUST(clSetKernelArg(kernel, 3, sizeof side, &side));
    cl_uint dimensions = strcmp(arguments[2], "stencil") == 0 || strcmp(arguments[2], "product") == 0 ? 2 : 1;
    size_t global[] = {dimensions == 2 ? (size_t)side : elements, (size_t)side},
           group[] = {dimensions == 2 ? 16 : 256, 16};
    for (size_t i = 0; i < launches; i++) {
        MUST(clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global, group, 0, NULL, NULL));
        MUST(clFinish(queue));
        double end = now(), taken = end - start;
        start = end;
        first = i ? first : taken;
        total += i ? taken : 0;
        quickest = i && taken < quickest ? taken : quickest;
    }

    double sum = 0;
    MUST(clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, elements * sizeof *data, data, 0, NULL, NULL));
    for (size_t i = 0; i < elements; i++)
        sum += data[i];
    printf("%.1f %g %g %g\n", sum, first, quickest, total / (double)(launches - 1));
    free(data);
    for (size_t i = 0; i < 3; i++)
        clReleaseMemObject(buffers[i]);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}

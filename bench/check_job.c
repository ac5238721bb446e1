/* The jobs that check.py times: check_job compute|launches|objects|buffers|svm COUNT. Each prints a result,
 * the CPU seconds of its loop, and its peak memory in KiB before and after that loop. */

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum { BODIES = 4096 };

static const char *source = "kernel void pull(global const float4 *from, global float4 *to, int count) {\n"
                            "    float4 own = from[get_global_id(0)], force = 0;\n"
                            "    for (int i = 0; i < count; i++) {\n"
                            "        float4 apart = from[i] - own;\n"
                            "        float inverse = rsqrt(dot(apart, apart) + 1);\n"
                            "        force += apart * inverse * inverse * inverse;\n"
                            "    }\n"
                            "    to[get_global_id(0)] = own + force * 0.001f;\n"
                            "}\n";

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static void must(cl_int status)
{
    if (status != CL_SUCCESS)
        exit(fprintf(stderr, "check_job: error %d\n", status));
}

static double start_s;
static long start_kib;

static double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static long peak_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void start_loop(void)
{
    start_s = cpu_seconds();
    start_kib = peak_kib();
}

/* Steps of a gravity simulation. The first two are not timed, since drivers compile at a first launch. */
static void simulate(long steps, cl_int count)
{
    static cl_float4 bodies[BODIES];
    cl_int status;
    cl_mem buffers[2];
    size_t items = (size_t)count;
    for (int i = 0; i < BODIES; i++)
        bodies[i] = (cl_float4){{(float)(i % 16), (float)(i % 61), (float)(i % 7), 0}};
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    must(clBuildProgram(program, 1, &device, "-cl-std=CL1.2", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "pull", &status);
    for (int i = 0; i < 2; i++)
        buffers[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, items * sizeof *bodies, bodies, &status);
    must(clSetKernelArg(kernel, 2, sizeof count, &count));
    for (long step = 0; step < steps + 2; step++) {
        if (step == 2) {
            must(clFinish(queue));
            start_loop();
        }
        must(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[step % 2]));
        must(clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffers[1 - step % 2]));
        must(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
        if (step % 100 == 99)
            must(clFinish(queue));
    }
    must(clEnqueueReadBuffer(queue, buffers[steps % 2], CL_TRUE, 0, sizeof *bodies, bodies, 0, NULL, NULL));
    printf("%.3f", bodies[0].s[0]);
}

/* Half are buffers, and half are events. */
static void make_and_release(long count)
{
    cl_int status;
    for (long i = 0; i < count; i += 2) {
        cl_mem buffer = clCreateBuffer(context, 0, 256, NULL, &status);
        cl_event event = clCreateUserEvent(context, &status);
        must(clSetUserEventStatus(event, CL_COMPLETE));
        must(clReleaseEvent(event));
        must(clReleaseMemObject(buffer));
    }
    printf("done");
}

/* All are alive at once, and are freed in the order in which they were made. */
static void keep_alive(long count, int is_svm)
{
    void **all = calloc((size_t)count, sizeof *all);
    for (long i = 0; all && i < count; i++) {
        all[i] = is_svm ? clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0)
                        : clCreateBuffer(context, 0, 64, NULL, NULL);
        must(all[i] ? CL_SUCCESS : CL_OUT_OF_RESOURCES);
    }
    for (long i = 0; all && i < count; i++)
        if (is_svm)
            clSVMFree(context, all[i]);
        else
            must(clReleaseMemObject(all[i]));
    free((void *)all);
    printf("done");
}

int main(int argc, char **argv)
{
    cl_platform_id platform;
    cl_int status;
    if (argc != 3)
        return 2;
    must(clGetPlatformIDs(1, &platform, NULL));
    must(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    queue = clCreateCommandQueue(context, device, 0, &status);
    must(status);
    long count = strtol(argv[2], NULL, 10);
    start_loop();
    if (strcmp(argv[1], "objects") == 0)
        make_and_release(count);
    else if (strcmp(argv[1], "buffers") == 0 || strcmp(argv[1], "svm") == 0)
        keep_alive(count, strcmp(argv[1], "svm") == 0);
    else
        simulate(count, strcmp(argv[1], "compute") == 0 ? BODIES : 4);
    printf(" %f %ld %ld\n", cpu_seconds() - start_s, start_kib, peak_kib());
    return 0;
}

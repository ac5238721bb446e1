/* The jobs that check.py times: check_job compute|launches|objects COUNT. Each prints a result, and then its
 * peak memory in KiB. */

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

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

/* Steps of a gravity simulation. */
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
    for (long step = 0; step < steps; step++) {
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

int main(int argc, char **argv)
{
    cl_platform_id platform;
    cl_int status;
    struct rusage usage;
    if (argc != 3)
        return 2;
    must(clGetPlatformIDs(1, &platform, NULL));
    must(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    queue = clCreateCommandQueue(context, device, 0, &status);
    must(status);
    long count = strtol(argv[2], NULL, 10);
    if (strcmp(argv[1], "objects") == 0)
        make_and_release(count);
    else
        simulate(count, strcmp(argv[1], "compute") == 0 ? BODIES : 4);
    getrusage(RUSAGE_SELF, &usage);
    printf(" %ld\n", usage.ru_maxrss);
    return 0;
}

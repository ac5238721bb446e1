/* The user's program: it computes on each device, and names those that give the right result. The fake driver
 * imitates this very kernel. */
#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>

enum { MOST = 16, COUNT = 64 };

static bool computes(cl_device_id device)
{
    const char *source = "kernel void k(global uint *v) { uint i = get_global_id(0); v[i] = v[i] * 3 + i; }";
    const size_t count = COUNT;
    cl_uint values[COUNT];
    for (cl_uint i = 0; i < COUNT; i++)
        values[i] = i;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 1, &device, "", NULL, NULL) != CL_SUCCESS)
        return false;
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    bool is_right =
        clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer) == CL_SUCCESS &&
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL) == CL_SUCCESS &&
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL) == CL_SUCCESS;
    for (cl_uint i = 0; i < COUNT; i++)
        is_right &= values[i] == i * 4;
    return is_right;
}

int main(void)
{
    cl_platform_id platforms[MOST] = {0};
    int status = 1;
    clGetPlatformIDs(MOST, platforms, NULL);
    for (size_t i = 0; i < MOST && platforms[i]; i++) {
        cl_device_id device;
        char name[256] = "";
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS &&
            computes(device)) {
            printf("computed on %s\n", name);
            status = 0;
        }
    }
    return status;
}

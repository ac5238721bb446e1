/* Lists the platforms, then runs a kernel on the first device and checks its result. */
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 1024, MOST_PLATFORMS = 16 };

static void check(cl_int status, const char *step)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "%s failed with %d; OCL_ICD_DEBUG=errors tells more.\n", step, status);
        exit(1);
    }
}

static void print_loader(void)
{
    enum { ICDL_NAME = 3 };
    typedef cl_int(CL_API_CALL * loader_info)(cl_uint, size_t, void *, size_t *);
    loader_info info =
        (loader_info)clGetExtensionFunctionAddressForPlatform(NULL, "clGetICDLoaderInfoOCLICD");
    char name[128] = "unknown";
    if (info)
        info(ICDL_NAME, sizeof name, name, NULL);
    printf("Loader: %s\n", name);
}

static void square(cl_device_id device, cl_uint *values)
{
    const char *source = "kernel void square(global uint *v) { size_t i = get_global_id(0); v[i] *= v[i]; }";
    const size_t count = COUNT, size = COUNT * sizeof *values;
    cl_int status;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "Making a context");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "Making a queue");
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, values, &status);
    check(status, "Making a buffer");
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(clBuildProgram(program, 1, &device, NULL, NULL, NULL), "Building the kernel");
    cl_kernel kernel = clCreateKernel(program, "square", &status);
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer), "Setting its argument");
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL), "Running it");
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, values, 0, NULL, NULL), "Reading the result");
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

int main(void)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_device_id device;
    cl_uint count, values[COUNT];
    char name[256];
    check(clGetPlatformIDs(MOST_PLATFORMS, platforms, &count), "Listing the platforms");
    print_loader();
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++) {
        check(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL),
              "Naming a platform");
        printf("Platform %u: %s\n", i, name);
    }
    check(clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, &device, NULL), "Finding a device");
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL), "Naming the device");

    for (cl_uint i = 0; i < COUNT; i++)
        values[i] = i;
    square(device, values);
    for (cl_uint i = 0; i < COUNT; i++) {
        if (values[i] != i * i) {
            fprintf(stderr, "Result %u is %u on %s.\n", i, values[i], name);
            return 1;
        }
    }
    printf("All %d results are right on %s.\n", COUNT, name);
    return 0;
}

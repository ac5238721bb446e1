#include "cli/examine/kernel_test.h"

#include "cli/common.h"

enum { COUNT = 64, LONGEST_LOG = 64 * 1024 };

static struct kernel_result failure(const char *outcome, const char *function, cl_int status)
{
    return (struct kernel_result){
        outcome, keep_format("%s returned %s (%d)", function, api_status_name(status), status)};
}

static struct kernel_result build_failure(cl_program program, cl_device_id device, cl_int status)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = allocate(size < LONGEST_LOG ? size + 1 : 1);
    if (size && size < LONGEST_LOG)
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    struct kernel_result result = failure("build-failed", "clBuildProgram", status);
    result.detail =
        keep_format(span_trim(span_of(log)).length ? "%s, with this log:\n%s" : "%s, with an empty log%s",
                    result.detail, log);
    return result;
}

static struct kernel_result run(cl_context context, cl_device_id device, cl_program program)
{
    const size_t count = COUNT;
    cl_uint values[COUNT];
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < COUNT; i++)
        values[i] = i * i + 1;
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    if (!queue)
        return failure("run-failed", "clCreateCommandQueue", status);
    cl_kernel kernel = clCreateKernel(program, "check", &status);
    if (!kernel)
        return failure("run-failed", "clCreateKernel", status);
    cl_mem buffer =
        clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof values, values, &status);
    if (!buffer)
        return failure("run-failed", "clCreateBuffer", status);
    status = clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    if (status != CL_SUCCESS)
        return failure("run-failed", "clSetKernelArg", status);
    status = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL);
    if (status != CL_SUCCESS)
        return failure("run-failed", "clEnqueueNDRangeKernel", status);
    status = clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    if (status != CL_SUCCESS)
        return failure("run-failed", "clEnqueueReadBuffer", status);
    for (cl_uint i = 0; i < COUNT; i++)
        if (values[i] != (i * i + 1) * 3 + i)
            return (struct kernel_result){"wrong-result", keep_format("item %u is %u instead of %u", i,
                                                                      values[i], (i * i + 1) * 3 + i)};
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);
    clReleaseProgram(program);
    clReleaseContext(context);
    return (struct kernel_result){"ok", ""};
}

/* After a failure nothing is released: the driver is in doubt, and the process is about to end. */
struct kernel_result kernel_test(cl_device_id device, void (*begin)(const char *phrase))
{
    const char *source =
        "__kernel void check(__global uint *v) { uint i = get_global_id(0); v[i] = v[i] * 3 + i; }";
    cl_int status = CL_SUCCESS;
    cl_bool has_compiler = CL_TRUE;
    begin("making a context");
    clGetDeviceInfo(device, CL_DEVICE_COMPILER_AVAILABLE, sizeof has_compiler, &has_compiler, NULL);
    if (!has_compiler)
        return (struct kernel_result){"no-compiler", "the device says that it has no compiler"};
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    if (!context)
        return failure("run-failed", "clCreateContext", status);
    begin("building a kernel");
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    if (!program)
        return failure("build-failed", "clCreateProgramWithSource", status);
    status = clBuildProgram(program, 1, &device, "", NULL, NULL);
    if (status != CL_SUCCESS)
        return build_failure(program, device, status);
    begin("running a kernel");
    return run(context, device, program);
}

#include "cli/examine/kernel_test.h"

#include "base/index.h"
#include "cli/common.h"

api_function examined_functions[API_SLOT_COUNT];

enum { COUNT = 64, LONGEST_LOG = 64 * 1024 };

static struct kernel_result failure(const char *outcome, const char *function, cl_int status)
{
    return (struct kernel_result){
        outcome, keep_format("%s returned %s (%d)", function, api_status_name(status), status)};
}

static struct kernel_result build_failure(cl_program program, cl_device_id device, cl_int status)
{
    size_t size = 0;
    CL(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = allocate(size < LONGEST_LOG ? size + 1 : 1);
    if (size && size < LONGEST_LOG)
        CL(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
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
    cl_command_queue queue = CL(clCreateCommandQueue)(context, device, 0, &status);
    if (!queue)
        return failure("run-failed", "clCreateCommandQueue", status);
    cl_kernel kernel = CL(clCreateKernel)(program, "check", &status);
    if (!kernel)
        return failure("run-failed", "clCreateKernel", status);
    cl_mem buffer =
        CL(clCreateBuffer)(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof values, values, &status);
    if (!buffer)
        return failure("run-failed", "clCreateBuffer", status);
    status = CL(clSetKernelArg)(kernel, 0, sizeof(cl_mem), &buffer);
    if (status != CL_SUCCESS)
        return failure("run-failed", "clSetKernelArg", status);
    status = CL(clEnqueueNDRangeKernel)(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL);
    if (status != CL_SUCCESS)
        return failure("run-failed", "clEnqueueNDRangeKernel", status);
    status = CL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    if (status != CL_SUCCESS)
        return failure("run-failed", "clEnqueueReadBuffer", status);
    for (cl_uint i = 0; i < COUNT; i++)
        if (values[i] != (i * i + 1) * 3 + i)
            return (struct kernel_result){"wrong-result", keep_format("item %u is %u instead of %u", i,
                                                                      values[i], (i * i + 1) * 3 + i)};
    CL(clReleaseMemObject)(buffer);
    CL(clReleaseKernel)(kernel);
    CL(clReleaseCommandQueue)(queue);
    CL(clReleaseProgram)(program);
    CL(clReleaseContext)(context);
    return (struct kernel_result){"ok", ""};
}

/* A driver that has cached the kernel does not link it again, and a missing linker would go unseen. So the
 * kernel's text changes with the linker and the compiler that are on PATH. */
static unsigned tools_stamp(void)
{
    static const char *const tools[] = {"ld", "cc"};
    uint64_t hash = HASH_SEED;
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        hash = hash_string(hash, find_program(tools[i]) ? find_program(tools[i]) : "");
    return (unsigned)hash;
}

/* After a failure nothing is released: the driver is in doubt, and the process is about to end. */
struct kernel_result kernel_test(cl_device_id device, void (*begin)(const char *phrase))
{
    const char *source = keep_format("__kernel void check(__global uint *v) { uint i = get_global_id(0); "
                                     "v[i] = i < %uu ? v[i] * 3 + i : 0; }",
                                     COUNT + tools_stamp() % (1U << 30));
    cl_int status = CL_SUCCESS;
    cl_bool has_compiler = CL_TRUE;
    begin("making a context");
    CL(clGetDeviceInfo)(device, CL_DEVICE_COMPILER_AVAILABLE, sizeof has_compiler, &has_compiler, NULL);
    if (!has_compiler)
        return (struct kernel_result){"no-compiler", "the device says that it has no compiler"};
    cl_context context = CL(clCreateContext)(NULL, 1, &device, NULL, NULL, &status);
    if (!context)
        return failure("run-failed", "clCreateContext", status);
    begin("building a kernel");
    cl_program program = CL(clCreateProgramWithSource)(context, 1, &source, NULL, &status);
    if (!program)
        return failure("build-failed", "clCreateProgramWithSource", status);
    status = CL(clBuildProgram)(program, 1, &device, "", NULL, NULL);
    if (status != CL_SUCCESS)
        return build_failure(program, device, status);
    begin("running a kernel");
    return run(context, device, program);
}

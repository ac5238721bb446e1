/* Programs that use unified shared memory and command buffers, rightly and wrongly, on the first platform. */
#include "../client/client.h"

enum { ITEMS = 1000, BYTES = ITEMS * sizeof(cl_int) };

static struct session session;
static cl_program program;
static cl_kernel kernel;

static void *find(const char *name)
{
    void *function = clGetExtensionFunctionAddressForPlatform(session.platform, name);
    CHECK(function);
    return function;
}

#define EXTENSION(name) ((api_##name)find(#name))

static void begin(void)
{
    const char *source = "kernel void add(global int *v) { v[get_global_id(0)] += 7; }";
    session = open_session(platform_at(0));
    program = clCreateProgramWithSource(session.context, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    CHECK(kernel = clCreateKernel(program, "add", NULL));
}

static void end(void)
{
    OK(clReleaseKernel(kernel));
    OK(clReleaseProgram(program));
    close_session(session);
}

static void launch(size_t items)
{
    OK(clEnqueueNDRangeKernel(session.queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    OK(clFinish(session.queue));
}

static cl_int *allocate(size_t size, cl_uint alignment)
{
    return EXTENSION(clSharedMemAllocINTEL)(session.context, session.device, NULL, size, alignment, NULL);
}

static cl_int copy(void *to, const void *from, size_t size)
{
    return EXTENSION(clEnqueueMemcpyINTEL)(session.queue, CL_TRUE, to, from, size, 0, NULL, NULL);
}

SCENARIO(usm)
{
    begin();
    const cl_int one = 1;
    cl_int *values = allocate(BYTES, 0), copied[ITEMS];
    void *earlier = clSVMAlloc(session.context, CL_MEM_READ_WRITE, BYTES, 0), *start = NULL;
    size_t size = 0;
    /* An argument that was freed does no harm once it is replaced. */
    OK(clSetKernelArgSVMPointer(kernel, 0, earlier));
    clSVMFree(session.context, earlier);
    OK(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 0, values + ITEMS / 2));
    OK(EXTENSION(clEnqueueMemFillINTEL)(session.queue, values, &one, sizeof one, BYTES, 0, NULL, NULL));
    launch(ITEMS / 2);
    OK(copy(copied, values, BYTES));
    CHECK(copied[0] == 1 && copied[ITEMS - 1] == 8 && values[ITEMS / 2] == 8);

    api_clGetMemAllocInfoINTEL describe = EXTENSION(clGetMemAllocInfoINTEL);
    OK(describe(session.context, values + 1, API_CL_MEM_ALLOC_SIZE_INTEL, sizeof size, &size, NULL));
    OK(describe(session.context, values + 1, API_CL_MEM_ALLOC_BASE_PTR_INTEL, sizeof start, (void *)&start,
                NULL));
    CHECK(size == BYTES && start == values);
    OK(describe(session.context, NULL, API_CL_MEM_ALLOC_SIZE_INTEL, sizeof size, &size, NULL));
    OK(EXTENSION(clMemFreeINTEL)(session.context, NULL));
    OK(EXTENSION(clMemBlockingFreeINTEL)(session.context, values));
    end();
}

SCENARIO(usm_mistakes)
{
    begin();
    cl_int *values = allocate(BYTES, 0);
    CHECK(!allocate(BYTES, 24) && !allocate(0, 0));
    EXTENSION(clDeviceMemAllocINTEL)(session.context, session.device, NULL, BYTES, 0, NULL);
    copy(values, values + 1, 8);
    if (*arguments) /* real drivers need not notice this one */
        copy((cl_int[ITEMS + 1]){0}, values, BYTES + 4);
    EXTENSION(clMemFreeINTEL)(session.context, values + 2);
    OK(EXTENSION(clMemFreeINTEL)(session.context, values));
    EXTENSION(clMemFreeINTEL)(session.context, values);
    EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 0, values);
    end();
}

/* Drivers do not notice these, so they are only for `check`. */
SCENARIO(usm_overruns)
{
    static cl_int large[2 * ITEMS];
    begin();
    cl_int *values = allocate(BYTES, 0);
    CHECK(copy(values + 1, large, BYTES) == CL_INVALID_VALUE);
    OK(copy(values, large, BYTES));
    OK(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 0, values));
    launch(ITEMS + 24);
    OK(EXTENSION(clMemFreeINTEL)(session.context, values));
    end();
}

static bool has_old_command_buffers(void)
{
    cl_name_version list[256] = {0};
    OK(clGetDeviceInfo(session.device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof list, list, NULL));
    for (const cl_name_version *item = list; item < list + 256; item++)
        if (strcmp(item->name, "cl_khr_command_buffer") == 0)
            return item->version < CL_MAKE_VERSION(0, 9, 5);
    return false;
}

static cl_int record_fill(api_command_buffer commands, cl_mem buffer, size_t size, cl_uint *point)
{
    const cl_int one = 1;
    void *fill = find("clCommandFillBufferKHR");
    return has_old_command_buffers()
               ? ((api_clCommandFillBufferKHR_0_9_0)fill)(commands, NULL, buffer, &one, sizeof one, 0, size,
                                                          0, NULL, point, NULL)
               : ((api_clCommandFillBufferKHR)fill)(commands, NULL, NULL, buffer, &one, sizeof one, 0, size,
                                                    0, NULL, point, NULL);
}

static cl_int record_launch(api_command_buffer commands, cl_uint count, const cl_uint *points,
                            api_mutable_command *handle)
{
    const size_t items = ITEMS;
    return EXTENSION(clCommandNDRangeKernelKHR)(commands, NULL, NULL, kernel, 1, NULL, &items, NULL, count,
                                                points, NULL, handle);
}

static cl_mem buffer_as_argument(void)
{
    cl_mem buffer = clCreateBuffer(session.context, 0, BYTES, NULL, NULL);
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    return buffer;
}

SCENARIO(command_buffer)
{
    begin();
    cl_mem buffer = buffer_as_argument();
    api_command_buffer commands = EXTENSION(clCreateCommandBufferKHR)(1, &session.queue, NULL, NULL);
    cl_uint filled;
    cl_int values[ITEMS];
    cl_event event;
    OK(record_fill(commands, buffer, BYTES, &filled));
    OK(record_launch(commands, 1, &filled, NULL));
    OK(EXTENSION(clFinalizeCommandBufferKHR)(commands));
    OK(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, commands, 0, NULL, &event));
    OK(clWaitForEvents(1, &event));
    OK(clEnqueueReadBuffer(session.queue, buffer, CL_TRUE, 0, BYTES, values, 0, NULL, NULL));
    CHECK(values[0] == 8 && values[ITEMS - 1] == 8);
    OK(clReleaseEvent(event));
    OK(EXTENSION(clReleaseCommandBufferKHR)(commands));
    OK(clReleaseMemObject(buffer));
    end();
}

/* The driver keeps a command buffer's queue for it. */
SCENARIO(command_buffer_alone)
{
    begin();
    cl_mem buffer = buffer_as_argument();
    cl_command_queue queue = clCreateCommandQueue(session.context, session.device, 0, NULL);
    api_command_buffer commands = EXTENSION(clCreateCommandBufferKHR)(1, &queue, NULL, NULL);
    cl_event event;
    OK(record_fill(commands, buffer, BYTES, NULL));
    OK(EXTENSION(clFinalizeCommandBufferKHR)(commands));
    OK(clReleaseCommandQueue(queue));
    OK(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, commands, 0, NULL, &event));
    OK(clWaitForEvents(1, &event));
    OK(clReleaseEvent(event));
    OK(EXTENSION(clReleaseCommandBufferKHR)(commands));
    OK(clReleaseMemObject(buffer));
    end();
}

SCENARIO(command_buffer_mistakes)
{
    begin();
    cl_mem buffer = buffer_as_argument();
    cl_command_queue queues[] = {
        clCreateCommandQueue(session.context, session.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL),
        session.queue};
    api_command_buffer commands = EXTENSION(clCreateCommandBufferKHR)(1, &session.queue, NULL, NULL);
    api_clEnqueueCommandBufferKHR enqueue = EXTENSION(clEnqueueCommandBufferKHR);
    api_mutable_command handle;
    const cl_uint invented = 99;
    record_fill(commands, buffer, BYTES + 4, NULL);
    /* pocl 3.1 crashes on these two. `check` refuses the first, and the scenario's argument says that it is
     * on. */
    if (*arguments || !has_old_command_buffers())
        record_launch(commands, 1, NULL, NULL);
    if (!has_old_command_buffers())
        record_launch(commands, 1, &invented, NULL);
    record_launch(commands, 0, NULL, &handle);
    enqueue(0, NULL, commands, 0, NULL, NULL);
    OK(record_fill(commands, buffer, BYTES, NULL));
    OK(EXTENSION(clFinalizeCommandBufferKHR)(commands));
    record_launch(commands, 0, NULL, NULL);
    enqueue(2, queues, commands, 0, NULL, NULL);
    enqueue(1, queues, commands, 0, NULL, NULL);
    OK(clFinish(queues[0]));
    OK(EXTENSION(clReleaseCommandBufferKHR)(commands));
    OK(clReleaseCommandQueue(queues[0]));
    OK(clReleaseMemObject(buffer));
    end();
}

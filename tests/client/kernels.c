/* Scenarios for a real driver, with checked results. */
#include "client.h"

#include <stdatomic.h>

enum { COUNT = 1024 };
static const size_t count = COUNT;
static const char scale_source[] =
    "kernel void scale(global uint *v, uint k) { size_t i = get_global_id(0); v[i] = v[i] * k + (uint)i; }";

/* On the first platform whose name starts with `wanted`, which may be NULL. */
static struct session open_real_session(const char *wanted)
{
    cl_uint index = 0;
    while (wanted && strncmp(platform_name(platform_at(index)), wanted, strlen(wanted)) != 0)
        index++;
    struct session session = open_session(platform_at(index));
    Dl_info driver = {.dli_fname = "no ICD"};
    if (session.platform != PLAIN_PLATFORM)
        CHECK(dladdr((*(void ***)session.platform)[SLOT_clGetPlatformInfo], &driver));
    printf("driver: %s\n", driver.dli_fname);
    return session;
}

static cl_program from_source(struct session session, const char *source)
{
    cl_program program = clCreateProgramWithSource(session.context, 1, &source, NULL, NULL);
    CHECK(program);
    return program;
}

static cl_kernel kernel_of(cl_program program, const char *name)
{
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    CHECK(kernel);
    OK(clReleaseProgram(program));
    return kernel;
}

static cl_kernel build(struct session session, const char *source, const char *name)
{
    cl_program program = from_source(session, source);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return kernel_of(program, name);
}

static void fill(cl_uint *values)
{
    for (cl_uint i = 0; i < COUNT; i++)
        values[i] = i * i;
}

static void check_scaled(const cl_uint *values)
{
    for (cl_uint i = 0; i < COUNT; i++)
        CHECK(values[i] == i * i * 5 + i);
}

static void launch(struct session session, cl_kernel kernel, cl_event wait, cl_event *done)
{
    const cl_uint factor = 5;
    OK(clSetKernelArg(kernel, 1, sizeof factor, &factor));
    OK(clEnqueueNDRangeKernel(session.queue, kernel, 1, NULL, &count, NULL, wait ? 1 : 0, wait ? &wait : NULL,
                              done));
    OK(clReleaseKernel(kernel));
}

static cl_mem give_buffer(struct session session, cl_kernel kernel)
{
    cl_uint values[COUNT];
    fill(values);
    cl_mem buffer = clCreateBuffer(session.context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    return buffer;
}

static void check_buffer(struct session session, cl_mem buffer)
{
    cl_uint *values = clEnqueueMapBuffer(session.queue, buffer, CL_TRUE, CL_MAP_READ, 0,
                                         COUNT * sizeof *values, 0, NULL, NULL, NULL);
    CHECK(values);
    check_scaled(values);
    OK(clEnqueueUnmapMemObject(session.queue, buffer, values, 0, NULL, NULL));
    OK(clReleaseMemObject(buffer));
    close_session(session);
}

SCENARIO(buffers)
{
    struct session session = open_real_session(arguments[0]);
    cl_kernel kernel = build(session, scale_source, "scale");
    cl_mem buffer = give_buffer(session, kernel);
    launch(session, kernel, NULL, NULL);
    check_buffer(session, buffer);
}

static void CL_CALLBACK note_completion(cl_event event, cl_int status, void *seen)
{
    (void)event;
    *(atomic_int *)seen = status;
}

SCENARIO(events)
{
    static atomic_int seen = CL_QUEUED;
    struct session session = open_real_session(arguments[0]);
    cl_kernel kernel = build(session, scale_source, "scale");
    cl_mem buffer = give_buffer(session, kernel);
    cl_event gate = clCreateUserEvent(session.context, NULL), done;
    launch(session, kernel, gate, &done);
    OK(clSetEventCallback(done, CL_COMPLETE, note_completion, &seen));
    CHECK(seen == CL_QUEUED);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &done));
    while (seen != CL_COMPLETE)
        usleep(1000);
    OK(clReleaseEvent(gate));
    OK(clReleaseEvent(done));
    check_buffer(session, buffer);
}

SCENARIO(svm)
{
    struct session session = open_real_session(arguments[0]);
    cl_kernel kernel = build(session, scale_source, "scale");
    cl_uint values[COUNT], *shared = clSVMAlloc(session.context, CL_MEM_READ_WRITE, sizeof values, 0);
    fill(values);
    OK(clEnqueueSVMMemcpy(session.queue, CL_TRUE, shared, values, sizeof values, 0, NULL, NULL));
    OK(clSetKernelArgSVMPointer(kernel, 0, shared));
    launch(session, kernel, NULL, NULL);
    OK(clEnqueueSVMMemcpy(session.queue, CL_TRUE, values, shared, sizeof values, 0, NULL, NULL));
    check_scaled(values);
    clSVMFree(session.context, shared);
    close_session(session);
}

SCENARIO(compile_and_link)
{
    struct session session = open_real_session(arguments[0]);
    cl_program parts[] = {
        from_source(session, "uint blend(uint v, uint k, uint i) { return v * k + i; }"),
        from_source(session, "uint blend(uint, uint, uint); kernel void scale(global uint *v, uint k) "
                             "{ uint i = get_global_id(0); v[i] = blend(v[i], k, i); }")};
    for (size_t i = 0; i < 2; i++)
        OK(clCompileProgram(parts[i], 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel =
        kernel_of(clLinkProgram(session.context, 0, NULL, NULL, 2, parts, NULL, NULL, NULL), "scale");
    cl_mem buffer = give_buffer(session, kernel);
    launch(session, kernel, NULL, NULL);
    OK(clReleaseProgram(parts[0]));
    OK(clReleaseProgram(parts[1]));
    check_buffer(session, buffer);
}

SCENARIO(images)
{
    enum { SIDE = 8 };
    struct session session = open_real_session(arguments[0]);
    cl_kernel kernel = build(session,
                             "kernel void flip(read_only image2d_t in, write_only image2d_t out) {"
                             " int x = get_global_id(0), y = get_global_id(1);"
                             " write_imageui(out, (int2)(y, x), read_imageui(in, (int2)(x, y)) + 1); }",
                             "flip");
    const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT32};
    const cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = SIDE, .image_height = SIDE};
    const size_t origin[3] = {0}, region[3] = {SIDE, SIDE, 1};
    cl_uint in[SIDE][SIDE][4], out[SIDE][SIDE][4];
    for (cl_uint i = 0; i < SIDE * SIDE * 4; i++)
        in[i / (SIDE * 4)][i / 4 % SIDE][i % 4] = i;
    cl_mem images[] = {
        clCreateImage(session.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &shape, in, NULL),
        clCreateImage(session.context, CL_MEM_WRITE_ONLY, &format, &shape, NULL, NULL)};
    for (cl_uint i = 0; i < 2; i++)
        OK(clSetKernelArg(kernel, i, sizeof(cl_mem), &images[i]));
    OK(clEnqueueNDRangeKernel(session.queue, kernel, 2, NULL, region, NULL, 0, NULL, NULL));
    OK(clEnqueueReadImage(session.queue, images[1], CL_TRUE, origin, region, 0, 0, out, 0, NULL, NULL));
    for (cl_uint i = 0; i < SIDE * SIDE * 4; i++)
        CHECK(out[i / 4 % SIDE][i / (SIDE * 4)][i % 4] == i + 1);
    OK(clReleaseMemObject(images[0]));
    OK(clReleaseMemObject(images[1]));
    OK(clReleaseKernel(kernel));
    close_session(session);
}

SCENARIO(mistakes)
{
    struct session session = open_real_session(arguments[0]);
    const cl_ulong too_wide = 5;
    cl_program broken = from_source(session, "kernel void broken(void) { undeclared_name = 1; }");
    CHECK(clCompileProgram(broken, 0, NULL, "-DWIDTH=4", 0, NULL, NULL, NULL, NULL) != CL_SUCCESS);
    CHECK(!clLinkProgram(session.context, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    cl_program program = from_source(session, scale_source);
    OK(clBuildProgram(program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
    cl_kernel kernel = kernel_of(program, "scale");
    CHECK(clSetKernelArg(kernel, 1, sizeof too_wide, &too_wide) == CL_INVALID_ARG_SIZE);
    CHECK(clSetKernelArg(kernel, 2, sizeof too_wide, &too_wide) == CL_INVALID_ARG_INDEX);
    CHECK(clEnqueueNDRangeKernel(session.queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL) ==
          CL_INVALID_KERNEL_ARGS);
    OK(clReleaseKernel(kernel));
    OK(clReleaseProgram(broken));
    close_session(session);
}

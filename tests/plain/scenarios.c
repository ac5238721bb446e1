#include "../client/client.h"

/* What a plain library lacks, and handles that no ICD could have. */
SCENARIO(plain_handles)
{
    cl_int status = 0;
    const cl_context_properties stranger[] = {CL_CONTEXT_PLATFORM, 0x7ffe0000, 0};
    struct session session = open_session(platform_at(0));
    CHECK(session.platform == PLAIN_PLATFORM && (uintptr_t)session.queue < 100);
    CHECK(!clCreateFromGLBuffer(session.context, 0, 1, &status) && status == CL_INVALID_OPERATION);
    CHECK(clEnqueueAcquireGLObjects(session.queue, 0, NULL, 0, NULL, NULL) == CL_INVALID_OPERATION);
    CHECK(clEnqueueAcquireGLObjects(NULL, 0, NULL, 0, NULL, NULL) == CL_INVALID_COMMAND_QUEUE);
    CHECK(clFinish(NULL) == CL_INVALID_COMMAND_QUEUE);
    CHECK(clFinish((cl_command_queue)0x7ffe0000) == CL_INVALID_COMMAND_QUEUE);
    CHECK(!clCreateContextFromType(stranger, CL_DEVICE_TYPE_ALL, NULL, NULL, &status) &&
          status == CL_INVALID_PLATFORM);
    CHECK(!clGetExtensionFunctionAddressForPlatform(session.platform, "clNoSuchFunction"));
    cl_event event = clCreateUserEvent(session.context, NULL);
    OK(clSetUserEventStatus(event, CL_COMPLETE));
    OK(clWaitForEvents(1, &event));
    OK(clReleaseEvent(event));
    close_session(session);
}

/* A kernel is given a number that equals the handle of a released buffer. */
SCENARIO(number_like_a_handle)
{
    const char *source = "kernel void put(global size_t *out, ulong value) { *out = value; }";
    struct session session = open_session(platform_at(0));
    cl_program program = clCreateProgramWithSource(session.context, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "put", NULL);
    cl_mem buffers[3];
    for (size_t i = 0; i < 3; i++)
        buffers[i] = clCreateBuffer(session.context, 0, sizeof(cl_ulong), NULL, NULL);
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[0]));
    OK(clReleaseMemObject(buffers[1]));
    for (size_t i = 1; i < 3; i++) {
        cl_ulong number = (uintptr_t)buffers[i], result = 0;
        OK(clSetKernelArg(kernel, 1, sizeof number, &number));
        if (i == 2)
            OK(clReleaseMemObject(buffers[i]));
        OK(clEnqueueTask(session.queue, kernel, 0, NULL, NULL));
        OK(clEnqueueReadBuffer(session.queue, buffers[0], CL_TRUE, 0, sizeof result, &result, 0, NULL, NULL));
        CHECK(result == number);
    }
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[1]) == CL_INVALID_MEM_OBJECT);
}

/* The job from which the reports of this folder were made. */
#include "../../client/client.h"

/* Launches a kernel of 2^20 work-items. With an argument, it then uses a buffer that it has released. */
SCENARIO(released_job)
{
    enum { LAUNCHES = 3 };
    const char *source = "kernel void stored() {}";
    const size_t size = 1 << 20;
    char bytes[64] = {0};
    struct session session = open_session(platform_at(0));
    cl_program program = clCreateProgramWithSource(session.context, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "stored", NULL);
    cl_mem buffer = clCreateBuffer(session.context, CL_MEM_READ_WRITE, sizeof bytes, NULL, NULL);
    OK(clEnqueueWriteBuffer(session.queue, buffer, CL_TRUE, 0, sizeof bytes, bytes, 0, NULL, NULL));
    for (int i = 0; i < LAUNCHES; i++)
        OK(clEnqueueNDRangeKernel(session.queue, kernel, 1, NULL, &size, NULL, 0, NULL, NULL));
    OK(clFinish(session.queue));
    OK(clReleaseMemObject(buffer));
    if (*arguments)
        CHECK(clRetainMemObject(buffer) == CL_INVALID_MEM_OBJECT);
    OK(clReleaseKernel(kernel));
    OK(clReleaseProgram(program));
    close_session(session);
}

/* simulated OPTIONS SOURCE...: builds each source, and launches its kernel `k` on 16 work-items in one group.
 * The arguments are two buffers of 16 and 8 integers. */
#include <CL/cl.h>

int main(int argc, char **argv)
{
    cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
    cl_device_id device;
    if (clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), (void *)&device, NULL) !=
        CL_SUCCESS)
        return 3;
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    int zeros[16] = {0};
    cl_mem buffers[] = {clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, NULL),
                        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros / 2, zeros, NULL)};
    for (int i = 2; i < argc; i++) {
        const char *source = argv[i];
        const size_t size = 16;
        cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
        cl_kernel kernel = clBuildProgram(program, 0, NULL, argv[1], NULL, NULL) == CL_SUCCESS
                               ? clCreateKernel(program, "k", NULL)
                               : NULL;
        if (!kernel)
            continue;
        for (cl_uint index = 0; index < 2; index++)
            clSetKernelArg(kernel, index, sizeof(cl_mem), (const void *)&buffers[index]);
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &size, 0, NULL, NULL);
    }
    return clFinish(queue) != CL_SUCCESS;
}

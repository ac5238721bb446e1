/* Scenes with the functions of extensions. They declare those themselves, since older headers lack them. */
#include "stage.h"

static void *look_up(const char *name)
{
    cl_platform_id platform;
    OK(clGetPlatformIDs(1, &platform, NULL));
    void *function = clGetExtensionFunctionAddressForPlatform(platform, name);
    if (!function) {
        printf("the driver lacks %s\n", name);
        exit(0);
    }
    return function;
}

#define LOOK_UP(type, name, ...) \
    type(CL_API_CALL *name)(__VA_ARGS__) = (type(CL_API_CALL *)(__VA_ARGS__))look_up(#name)

/* Beside the stage's buffer, 3 MB are held at the peak. */
SCENE(unified_memory)
{
    LOOK_UP(void *, clHostMemAllocINTEL, cl_context, const cl_properties *, size_t, cl_uint, cl_int *);
    LOOK_UP(cl_int, clMemFreeINTEL, cl_context, void *);
    LOOK_UP(cl_int, clEnqueueMemcpyINTEL, cl_command_queue, cl_bool, void *, const void *, size_t, cl_uint,
            const cl_event *, cl_event *);
    void *from = clHostMemAllocINTEL(context, NULL, 1000000, 0, NULL);
    for (int i = 0; i < 2; i++) {
        void *to = clHostMemAllocINTEL(context, NULL, 2000000, 0, NULL);
        OK(clEnqueueMemcpyINTEL(queue, CL_TRUE, to, from, 1000000, 0, NULL, NULL));
        OK(clMemFreeINTEL(context, to));
    }
}

/* With NUMBER, the second run waits for an event. */
SCENE(command_buffer)
{
    LOOK_UP(void *, clCreateCommandBufferKHR, cl_uint, const cl_command_queue *, const cl_properties *,
            cl_int *);
    LOOK_UP(cl_int, clCommandNDRangeKernelKHR, void *, cl_command_queue, const cl_properties *, cl_kernel,
            cl_uint, const size_t *, const size_t *, const size_t *, cl_uint, const cl_uint *, cl_uint *,
            void *);
    LOOK_UP(cl_int, clFinalizeCommandBufferKHR, void *);
    LOOK_UP(cl_int, clEnqueueCommandBufferKHR, cl_uint, cl_command_queue *, void *, cl_uint, const cl_event *,
            cl_event *);
    const size_t items[] = {QUICK_ITEMS, PLANTED_ITEMS};
    void *recording = clCreateCommandBufferKHR(1, &queue, NULL, NULL);
    for (int i = 0; i < 3; i++)
        OK(clCommandNDRangeKernelKHR(recording, NULL, NULL, i == 1 ? planted : quick, 1, NULL, &items[i == 1],
                                     NULL, 0, NULL, NULL, NULL));
    OK(clFinalizeCommandBufferKHR(recording));
    cl_event first;
    OK(clEnqueueCommandBufferKHR(0, NULL, recording, 0, NULL, &first));
    OK(clFinish(queue));
    OK(clEnqueueCommandBufferKHR(0, NULL, recording, number > 0, number ? &first : NULL, NULL));
    OK(clFinish(queue));
}

/* Runs of several calls, whose logs test_causes.c reads. */
#include "breaker.h"

static void hidden_arguments(void)
{
    char options[100] = "", name[100];
    const double gain = 2;
    referee->hides_arguments = true;
    cl_kernel kernel = new_kernel("rescale");
    printf("builds before: %u\n", referee->builds);
    MUST(clSetKernelArg(kernel, 1, sizeof gain, &gain) == CL_INVALID_ARG_SIZE);
    MUST(clEnqueueTask(queue, kernel, NO_EVENTS) == CL_INVALID_KERNEL_ARGS);
    MUST(clGetKernelArgInfo(kernel, 1, CL_KERNEL_ARG_NAME, sizeof name, name, NULL) ==
         CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    MUST(!clGetProgramBuildInfo(common_program(), device, CL_PROGRAM_BUILD_OPTIONS, sizeof options, options,
                                NULL));
    printf("builds after: %u, options: %s\n", referee->builds, options);
}

static void CL_CALLBACK release_program(cl_program program, void *data)
{
    printf("called back with %s\n", data ? (const char *)data : "nothing");
    MUST(!clReleaseProgram(program));
}

static void releasing_callback(void)
{
    printf("status: %d\n",
           clBuildProgram(new_program("kernel void k() { oops }"), 0, NULL, NULL, release_program, "mine"));
}

static void late_callback(void)
{
    cl_program faulty = new_program("kernel void k() { oops }"), sound = new_program("kernel void k() {}");
    referee->defers_builds = true;
    MUST(!clBuildProgram(faulty, 0, NULL, "-DLATE", release_program, "the first"));
    referee->build_notify(faulty, referee->build_data);
    MUST(!clBuildProgram(sound, 0, NULL, NULL, release_program, "the second"));
    referee->build_notify(sound, referee->build_data);
    referee->build_notify(new_program(""), NULL);
    referee->build_notify(new_program(""), referee->build_data);
    referee->defers_builds = false;
    /* More than the tools keep. */
    for (int i = 0; i < 300; i++)
        MUST(clBuildProgram(NULL, 0, NULL, NULL, release_program, NULL) == CL_INVALID_PROGRAM);
}

static void CL_CALLBACK print_message(const char *message, const void *details, size_t size, void *data)
{
    printf("%s hears %s, with %.*s\n", data ? (const char *)data : "nobody", message, (int)size,
           (const char *)details);
}

static void driver_messages(void)
{
    referee->context_notify("to a context without a callback\n", NULL, 0, referee->context_data);
    MUST(clCreateContext(NULL, 1, &device, print_message, "the program", NULL));
    referee->context_notify("a fault", "details", 7, referee->context_data);
    referee->context_notify("no user_data", "", 0, NULL);
}

static void floods(void)
{
    cl_device_id none;
    cl_mem buffer = new_buffer(context, 0, 64);
    for (cl_uint i = 0; i < 500; i++)
        MUST(clGetDeviceInfo(device, 0x7000 + i, sizeof host, host, NULL) == CL_INVALID_VALUE);
    MUST(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 1, &none, NULL) == CL_DEVICE_NOT_FOUND);
    for (volatile size_t i = 0; i < 250; i++)
        MUST(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 65, host, NO_EVENTS) == CL_INVALID_VALUE);
    for (volatile size_t i = 0; i < 50; i++)
        MUST(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 100 + i, host, NO_EVENTS) == CL_INVALID_VALUE);
}

/* Only the commands after the last one that the program saw end are in flight. */
static void late_error(void)
{
    cl_mem buffer = new_buffer(context, 0, 64);
    cl_event seen;
    MUST(!clEnqueueFillBuffer(queue, buffer, host, 1, 0, 64, NO_EVENTS));
    MUST(!clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, host, NO_EVENTS));
    MUST(!clEnqueueMarkerWithWaitList(queue, 0, NULL, &seen));
    for (volatile int i = 0; i < 100; i++)
        MUST(!clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 4, host, NO_EVENTS));
    MUST(!clEnqueueTask(queue, new_kernel("idle"), NO_EVENTS) && !clWaitForEvents(1, &seen));
    referee->is_armed = true, referee->slot = SLOT_clFinish, referee->status = CL_INVALID_COMMAND_QUEUE;
    MUST(clFinish(queue) && !clFinish(queue));
}

static void revived_buffer(void)
{
    cl_mem whole = new_buffer(context, 0, 4321), again;
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 16}, NULL);
    MUST(!clReleaseMemObject(whole) &&
         !clGetMemObjectInfo(part, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof again, &again, NULL));
    MUST(!clRetainMemObject(again) && !clReleaseMemObject(part));
}

static void odd_arguments(void)
{
    const unsigned char *junk = (const unsigned char *)"not a binary";
    const cl_image_desc description = {
        .image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = 4, .image_row_pitch = 3};
    cl_event event;
    cl_int verdict = 0;
    MUST(!clEnqueueMarkerWithWaitList(queue, 0, NULL, &event));
    cl_event first = event;
    MUST(!clEnqueueMarkerWithWaitList(queue, 1, &event, &event) && event != first &&
         !clWaitForEvents(1, &event));
    referee->is_armed = true, referee->slot = SLOT_clSetKernelExecInfo, referee->status = CL_SUCCESS;
    MUST(!clSetKernelExecInfo(new_kernel("idle"), 0, 1, (void *)0x7770));
    clCreateContext(
        (cl_context_properties[]){0x2030, 1, CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0}, 1,
        &device, NULL, NULL, NULL);
    clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_FLOAT}, &description, NULL, NULL);
    clCreateProgramWithBinary(context, 1, &device, SIZES(12), &junk, &verdict, NULL);
    referee->is_armed = true, referee->slot = SLOT_clFlush, referee->status = -1121;
    clFlush(queue);
    clGetDeviceInfo(device, 0x12BB, 0, NULL, NULL);
}

/* Each call is at the very limit of a rule, and on its right side. The launches do not reach the driver. */
static void at_the_limits(void)
{
    cl_mem buffer = new_buffer(context, 0, 4800), image = new_image(0, CL_UNORM_INT8, 40, 30, 0);
    cl_kernel idle = new_kernel("idle"), tiled = new_kernel("tiled");
    size_t group;
    cl_ulong local;
    MUST(!clEnqueueFillBuffer(queue, buffer, host, 1, 0, 4800, NO_EVENTS));
    MUST(!clEnqueueFillImage(queue, image, host, SIZES(0), SIZES(40, 30, 1), NO_EVENTS));
    MUST(!clEnqueueReadBuffer(queue, buffer, CL_TRUE, 4000, 800, host, NO_EVENTS));
    MUST(!clEnqueueCopyBuffer(queue, buffer, buffer, 100, 0, 100, NO_EVENTS));
    MUST(!clEnqueueCopyBuffer(queue, buffer, buffer, 0, 100, 100, NO_EVENTS));
    MUST(!clEnqueueCopyBufferRect(queue, buffer, buffer, SIZES(0), SIZES(50), SIZES(50, 48, 1), 100, 0, 100,
                                  0, NO_EVENTS));
    MUST(!clEnqueueFillBuffer(queue, buffer, host, 128, 128, 128, NO_EVENTS));
    MUST(!clEnqueueReadImage(queue, image, CL_TRUE, SIZES(0, 29), SIZES(40, 1, 1), 160, 0, host, NO_EVENTS));
    MUST(!clEnqueueCopyImage(queue, image, image, SIZES(0), SIZES(20), SIZES(20, 30, 1), NO_EVENTS));
    MUST(!clEnqueueCopyImageToBuffer(queue, image, buffer, SIZES(0), SIZES(40, 30, 1), 0, NO_EVENTS));
    MUST(!clSetKernelArg(new_kernel("rescale"), 2, sizeof(cl_float3), host));
    MUST(!clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof group, &group, NULL));
    MUST(!clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof local, &local, NULL));
    MUST(!clSetKernelArg(tiled, 0, (size_t)local, NULL) && !clSetKernelArg(tiled, 1, sizeof(cl_mem), NULL));
    MUST(!clFinish(queue));
    for (int i = 0; i < 2; i++) {
        referee->is_armed = true, referee->slot = SLOT_clEnqueueNDRangeKernel, referee->status = CL_SUCCESS;
        MUST(!clEnqueueNDRangeKernel(queue, i ? tiled : idle, 1, NULL, &group, &group, NO_EVENTS));
    }
    _Exit(0); /* without the report of leaks */
}

/* The referee accepts the call, as a driver with the extension would. It must have got that far. */
#define ACCEPTED(function, ...)                                                               \
    (referee->is_armed = true, referee->slot = SLOT_##function, referee->status = CL_SUCCESS, \
     (void)function(__VA_ARGS__), MUST(!referee->is_armed))

static void valid_by_extensions(void)
{
    enum { UNRESTRICTED_SIZE_INTEL = 1 << 23, ANDROID_HARDWARE_BUFFER = 0x2070, BICUBIC_QCOM = 0x411C };
    const cl_mem_properties android[] = {ANDROID_HARDWARE_BUFFER, 1, 0};
    const cl_image_desc plane = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                 .buffer = new_image(0, CL_FLOAT, 4, 4, 0)};
    cl_mem solid = new_image(0, CL_FLOAT, 4, 4, 4);
    cl_kernel idle = new_kernel("idle");
    ACCEPTED(clCreateImageWithProperties, context, android, 0, NULL, NULL, NULL, NULL);
    ACCEPTED(clCreateBufferWithProperties, context, android, 0, 0, NULL, NULL);
    ACCEPTED(clCreateBuffer, context, UNRESTRICTED_SIZE_INTEL, SIZE_MAX / 2, NULL, NULL);
    ACCEPTED(clCreateImage, context, 0, &(cl_image_format){CL_R, CL_UNORM_INT8}, &plane, NULL, NULL);
    ACCEPTED(clCreateSampler, context, CL_TRUE, CL_ADDRESS_CLAMP, BICUBIC_QCOM, NULL);
    PRETEND(CL_IMAGE_NUM_MIP_LEVELS, cl_uint, 2);
    ACCEPTED(clEnqueueCopyImage, queue, solid, solid, (size_t[]){0, 0, 0, 0}, (size_t[]){0, 0, 0, 1},
             SIZES(2, 2, 2), NO_EVENTS);
    PRETEND(
        CL_PROGRAM_BUILD_OPTIONS, struct { char text[64]; }, "-D N=1 -cl-arm-non-uniform-work-group-size");
    ACCEPTED(clEnqueueNDRangeKernel, queue, idle, 1, NULL, SIZES(10), SIZES(4), NO_EVENTS);
    _Exit(0);
}

static void clone_and_failed_release(void)
{
    cl_kernel tiled = new_kernel("tiled");
    cl_event event = clCreateUserEvent(context, NULL);
    MUST(!clSetKernelArg(tiled, 0, 4, NULL) && clEnqueueTask(queue, clCloneKernel(tiled, NULL), NO_EVENTS));
    referee->is_armed = true, referee->slot = SLOT_clReleaseEvent, referee->status = CL_OUT_OF_HOST_MEMORY;
    MUST(clReleaseEvent(event));
}

bool tell_story(const char *name)
{
    static const struct {
        const char *name;
        void (*tell)(void);
    } stories[] = {{"hidden_arguments", hidden_arguments},
                   {"releasing_callback", releasing_callback},
                   {"late_callback", late_callback},
                   {"driver_messages", driver_messages},
                   {"floods", floods},
                   {"late_error", late_error},
                   {"revived_buffer", revived_buffer},
                   {"odd_arguments", odd_arguments},
                   {"at_the_limits", at_the_limits},
                   {"valid_by_extensions", valid_by_extensions},
                   {"clone_and_failed_release", clone_and_failed_release}};
    for (size_t i = 0; i < sizeof stories / sizeof *stories; i++) {
        if (strcmp(name, stories[i].name) == 0) {
            stories[i].tell();
            return true;
        }
    }
    return false;
}

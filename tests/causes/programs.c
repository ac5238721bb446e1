/* Mistakes with programs, arguments and launches. */
#include "breaker.h"

#define LAUNCH(kernel, dimensions, global, local) \
    clEnqueueNDRangeKernel, queue, kernel, dimensions, NULL, global, local, NO_EVENTS

static void CL_CALLBACK native(void *arguments)
{
    (void)arguments;
}

static void new_programs(void)
{
    const unsigned char *junk = (const unsigned char *)"not a binary";
    CERTAIN("missing-code", "strings[1] is NULL", CL_INVALID_VALUE, clCreateProgramWithSource, context, 2,
            (const char *[]){"", NULL}, NULL, NULL);
    CERTAIN("missing-code", "lengths[0] is 0", CL_INVALID_VALUE, clCreateProgramWithBinary, context, 1,
            &device, SIZES(0), &junk, NULL, NULL);
    REFUSED("invalid-binary", "the 12 bytes of binaries[0]", CL_INVALID_BINARY, clCreateProgramWithBinary,
            context, 1, &device, SIZES(12), &junk, NULL, NULL);
    REFUSED("intermediate-language", "do not start as a SPIR-V", CL_INVALID_VALUE, clCreateProgramWithIL,
            context, junk, 12, NULL);
    PRETEND(CL_DEVICE_IL_VERSION, char, 0);
    REFUSED("intermediate-language", "CL_DEVICE_IL_VERSION is empty", CL_INVALID_OPERATION,
            clCreateProgramWithIL, context, junk, 12, NULL);
    REFUSED("built-in-kernel", "kernel_names is \\\"nonesuch", CL_INVALID_VALUE,
            clCreateProgramWithBuiltInKernels, context, 1, &device, "nonesuch", NULL);
}

static void builds(void)
{
    cl_program fresh = new_program("kernel void k() {}"), built = common_program(),
               faulty = new_program("kernel void k() { oops; }");
    cl_kernel kernel = new_kernel("idle");
    CERTAIN("program-not-built", "call clBuildProgram first", CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel,
            fresh, "k", NULL);
    REFUSED("origin-of-program", "made by clCreateProgramWithSource", CL_INVALID_PROGRAM,
            clSetProgramSpecializationConstant, fresh, 1, 4, host);
    REFUSED("specialization-constant", "the id 9", CL_INVALID_SPEC_ID, clSetProgramSpecializationConstant,
            fresh, 9, 4, host);
    REFUSED("link-input", "which is not compiled", CL_INVALID_OPERATION, clLinkProgram, context, 0, NULL,
            NULL, 1, &fresh, NULL, NULL, NULL);
    REFUSED("no-compiler", "no compiler", CL_COMPILER_NOT_AVAILABLE, clBuildProgram, fresh, 0, NULL, NULL,
            NULL, NULL);
    REFUSED("build-options", "the options \\\"-fnonsense", CL_INVALID_BUILD_OPTIONS, clBuildProgram, fresh, 0,
            NULL, "-fnonsense", NULL, NULL);
    CERTAIN("program-has-kernels", "such as kernel#1 \\\"idle", CL_INVALID_OPERATION, clBuildProgram, built,
            0, NULL, NULL, NULL, NULL);
    PRETEND(CL_PROGRAM_BUILD_STATUS, cl_build_status, CL_BUILD_IN_PROGRESS);
    REFUSED("build-in-progress", "still being built", CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, built,
            "idle", NULL);
    PRETEND(CL_PROGRAM_BINARY_TYPE, cl_program_binary_type, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    REFUSED("program-not-built", "call clLinkProgram", CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, built,
            "idle", NULL);
    REFUSED("program-not-built", "has succeeded for device", CL_INVALID_PROGRAM_EXECUTABLE, clEnqueueTask,
            queue, kernel, NO_EVENTS);
    MUST(clBuildProgram(faulty, 0, NULL, NULL, NULL, NULL));
    REFUSED("build-failed", "'oops'", CL_BUILD_PROGRAM_FAILURE, clBuildProgram, faulty, 0, NULL, NULL, NULL,
            NULL);
    REFUSED("program-not-built", "'oops'", CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, faulty, "k", NULL);
    PRETEND(
        CL_PROGRAM_BUILD_LOG, struct { char text[40]; }, "Error(s) while linking: \nno f\nmore");
    REFUSED("build-failed", ": Error(s) while linking: no f\"", CL_BUILD_PROGRAM_FAILURE, clBuildProgram,
            faulty, 0, NULL, NULL, NULL, NULL);
    REFUSED("kernel-name", "no kernel named \\\"re_scale\\\"; its kernels are ", CL_INVALID_KERNEL_NAME,
            clCreateKernel, built, "re_scale", NULL);
    REFUSED("kernel-name", "no kernel named \\\"__test__", CL_INVALID_KERNEL_NAME, clCreateKernel, built,
            "__test__", NULL);
    REFUSED("driver-refused", "a reason of its own", CL_INVALID_KERNEL_NAME, clCreateKernel, built, "idle",
            NULL);
    REFUSED("kernel-definition", "idle", CL_INVALID_KERNEL_DEFINITION, clCreateKernel, built, "idle", NULL);
    REFUSED("no-room-for-kernels", "has 5 kernels, but num_kernels gives room for 2", CL_INVALID_VALUE,
            clCreateKernelsInProgram, built, 2, (void *)host, NULL);
    REFUSED("no-argument-information", "-cl-kernel-arg-info", CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
            clGetKernelArgInfo, new_kernel("tiled"), 0, CL_KERNEL_ARG_NAME, 99, host, NULL);
    PRETEND(CL_CONTEXT_DEVICES, struct { cl_device_id two[2]; }, {device, device});
    REFUSED("device-needed", "has 2 devices", CL_INVALID_DEVICE, clGetKernelWorkGroupInfo, kernel, NULL,
            CL_KERNEL_WORK_GROUP_SIZE, 8, host, NULL);
}

static void arguments(void)
{
    cl_kernel rescale = new_kernel("rescale"), tiled = new_kernel("tiled"), blur = new_kernel("blur");
    cl_mem buffer = new_buffer(context, 0, 64), stranger = new_buffer(other_context, 0, 64),
           gone = new_buffer(context, 0, 64);
    cl_mem written = new_image(CL_MEM_WRITE_ONLY, CL_FLOAT, 4, 4, 0), solid = new_image(0, CL_FLOAT, 4, 4, 4);
    void *pointer = host;
    CERTAIN("argument-index", "kernel \\\"rescale\\\" has 4 arguments", CL_INVALID_ARG_INDEX, clSetKernelArg,
            rescale, 4, 4, host);
    CERTAIN("argument-size", "`float gain`, and was given 8 bytes where that type has 4", CL_INVALID_ARG_SIZE,
            clSetKernelArg, rescale, 1, 8, host);
    CERTAIN("argument-size", "given 12 bytes where that type has 16", CL_INVALID_ARG_SIZE, clSetKernelArg,
            rescale, 2, 12, host);
    REFUSED("argument-size", "`triple parts`, was given 5 bytes", CL_INVALID_ARG_SIZE, clSetKernelArg,
            rescale, 3, 5, host);
    CERTAIN("argument-size", "`global float* samples`, takes the handle of a buffer", CL_INVALID_ARG_SIZE,
            clSetKernelArg, rescale, 0, 64, &buffer);
    CERTAIN("local-argument", "`local int* tile`, is local memory, which takes only a size",
            CL_INVALID_ARG_VALUE, clSetKernelArg, tiled, 0, 4, host);
    REFUSED("local-argument", "a size of 0", CL_INVALID_ARG_SIZE, clSetKernelArg, tiled, 0, 0, NULL);
    REFUSED("local-argument", "was given 999999999 bytes of local memory", CL_INVALID_ARG_SIZE,
            clSetKernelArg, tiled, 0, 999999999, NULL);
    CERTAIN("argument-null", "`float gain`, takes a plain value", CL_INVALID_ARG_VALUE, clSetKernelArg,
            rescale, 1, 4, NULL);
    CERTAIN("argument-kind", "takes an image, but was given mem#", CL_INVALID_MEM_OBJECT, clSetKernelArg,
            blur, 0, sizeof buffer, &buffer);
    REFUSED("argument-kind", "not an SVM pointer", CL_INVALID_ARG_VALUE, clSetKernelArgSVMPointer, rescale, 1,
            NULL);
    CERTAIN("argument-of-other-context", "belongs to context#1, but the kernel belongs to context#2",
            CL_INVALID_MEM_OBJECT, clSetKernelArg, rescale, 0, sizeof stranger, &stranger);
    CERTAIN("image-argument", "is read_only, but", CL_INVALID_ARG_VALUE, clSetKernelArg, blur, 0,
            sizeof written, &written);
    CERTAIN("image-argument", "which is an image3d_t", CL_INVALID_MEM_OBJECT, clSetKernelArg, blur, 0,
            sizeof solid, &solid);
    REFUSED("argument-not-an-object", "not the handle of any object", CL_INVALID_MEM_OBJECT, clSetKernelArg,
            rescale, 0, sizeof pointer, &pointer);
    REFUSED("argument-not-an-object", "must be the address of the variable", CL_INVALID_MEM_OBJECT,
            clSetKernelArg, rescale, 0, sizeof buffer, buffer);
    REFUSED("execution-setting", "0x7 is not a setting", CL_INVALID_VALUE, clSetKernelExecInfo, rescale, 7, 4,
            host);
    REFUSED("execution-setting", "param_value_size is 3", CL_INVALID_VALUE, clSetKernelExecInfo, rescale,
            CL_KERNEL_EXEC_INFO_SVM_PTRS, 3, host);

    cl_kernel half_set = new_kernel("tiled");
    MUST(!clSetKernelArg(half_set, 1, sizeof gone, &gone));
    REFUSED("argument-not-set", "argument 0 of tiled, `local int* tile`, was never set",
            CL_INVALID_KERNEL_ARGS, LAUNCH(half_set, 1, SIZES(8), NULL));
    MUST(!clSetKernelArg(half_set, 0, 999999999, NULL));
    CERTAIN("local-memory", "`local int* tile`, takes 999999999", CL_OUT_OF_RESOURCES,
            LAUNCH(half_set, 1, SIZES(8), NULL));
    MUST(!clSetKernelArg(half_set, 0, 64, NULL));
    PRETEND(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, cl_ulong, 63);
    CERTAIN("argument-too-large", "at most 63 (CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)", CL_OUT_OF_RESOURCES,
            LAUNCH(half_set, 1, SIZES(8), NULL));
    PRETEND(CL_DEVICE_MAX_CONSTANT_ARGS, cl_uint, 0);
    REFUSED("too-many-arguments", "tiled has 1 constant arguments, and the device allows at most 0",
            CL_OUT_OF_RESOURCES, LAUNCH(half_set, 1, SIZES(8), NULL));
    clReleaseMemObject(gone);
    REFUSED("argument-released", "`constant int* table`, is mem#", CL_INVALID_KERNEL_ARGS,
            LAUNCH(half_set, 1, SIZES(8), NULL));
    REFUSED("argument-not-an-object", "already released", CL_INVALID_MEM_OBJECT, clSetKernelArg, rescale, 0,
            sizeof gone, &gone);
}

static void launches(void)
{
    cl_kernel idle = new_kernel("idle"), fixed = new_kernel("fixed");
    CERTAIN("work-dimensions", "work_dim is 4, and must be from 1 to 3", CL_INVALID_WORK_DIMENSION,
            LAUNCH(idle, 4, (size_t *)host, NULL));
    REFUSED("global-size", "global_work_size is NULL", CL_INVALID_GLOBAL_WORK_SIZE,
            LAUNCH(idle, 1, NULL, NULL));
    REFUSED("global-size", "global_work_size[1] is 0", CL_INVALID_GLOBAL_WORK_SIZE,
            LAUNCH(idle, 2, SIZES(4, 0), NULL));
    REFUSED("global-size", "more than the device's size_t", CL_INVALID_GLOBAL_OFFSET, clEnqueueNDRangeKernel,
            queue, idle, 1, SIZES(SIZE_MAX), SIZES(4), NULL, NO_EVENTS);
    CERTAIN("required-work-group", "48 x 1 x 1 (reqd_work_group_size), but was launched with 32",
            CL_INVALID_WORK_GROUP_SIZE, LAUNCH(fixed, 1, SIZES(96), SIZES(32)));
    CERTAIN("work-group-too-large", "512 x 512 has 262144 work-items", CL_INVALID_WORK_GROUP_SIZE,
            LAUNCH(idle, 2, SIZES(512, 512), SIZES(512, 512)));
    PRETEND(CL_DEVICE_MAX_WORK_ITEM_SIZES, struct { size_t three[3]; }, {64, 64, 4});
    CERTAIN("work-group-side", "local_work_size[2] is 8, and the device allows at most 4",
            CL_INVALID_WORK_ITEM_SIZE, LAUNCH(idle, 3, SIZES(1, 1, 8), SIZES(1, 1, 8)));
    CERTAIN("work-group-side", "local_work_size[0] is 0", CL_INVALID_WORK_GROUP_SIZE,
            LAUNCH(idle, 1, SIZES(8), SIZES(0)));
    CERTAIN("work-group-does-not-divide",
            "is 1001, which is not a multiple of local_work_size[0], 64; the next one is 1024",
            CL_INVALID_WORK_GROUP_SIZE, LAUNCH(idle, 1, SIZES(1001), SIZES(64)));
    PRETEND(CL_DEVICE_EXECUTION_CAPABILITIES, cl_ulong, CL_EXEC_KERNEL);
    CERTAIN("native-kernel", "CL_EXEC_NATIVE_KERNEL", CL_INVALID_OPERATION, clEnqueueNativeKernel, queue,
            native, NULL, 0, 0, NULL, NULL, NO_EVENTS);
    MUST(!clEnqueueTask(queue, idle, NO_EVENTS));
    REFUSED("earlier-command", "kernel \\\"idle\\\"", CL_INVALID_COMMAND_QUEUE, clFinish, queue);
    MUST(!clFinish(queue));
    REFUSED("driver-refused", "a reason of its own", CL_INVALID_COMMAND_QUEUE, clFinish, queue);
}

void break_program_rules(void)
{
    new_programs();
    builds();
    arguments();
    launches();
}

/* Scenes (see ../check/stage.h) that launch the kernels of this folder. */
#include "../check/stage.h"

enum { COUNT = 16 };

static cl_program from_text(const char *text)
{
    cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, &status);
    MUST(status);
    return program;
}

static cl_program built(const char *path)
{
    static char text[1 << 14];
    FILE *file = fopen(path, "r");
    REQUIRE(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    cl_program program = from_text(text);
    MUST(clBuildProgram(program, 1, &device, "-w -I " KERNELS, NULL, NULL));
    return program;
}

static cl_kernel kernel_of(cl_program program, const char *name)
{
    cl_kernel made = clCreateKernel(program, name, &status);
    MUST(status);
    MUST(clReleaseProgram(program));
    return made;
}

static cl_mem counting(cl_mem_flags flags)
{
    cl_int numbers[COUNT];
    for (cl_int i = 0; i < COUNT; i++)
        numbers[i] = i;
    return buffer(flags | CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers);
}

static void print(cl_mem memory)
{
    cl_int numbers[COUNT];
    MUST(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, sizeof numbers, numbers, 0, NULL, NULL));
    for (size_t i = 0; i < COUNT; i++)
        printf("%d%c", numbers[i], i + 1 < COUNT ? ' ' : '\n');
}

/* Runs the kernel `run` of the file that KERNEL_FILE names, in KERNEL_GROUPS groups of KERNEL_GROUP_SIZE, or
 * one of 4. */
SCENE(file)
{
    const char *groups = getenv("KERNEL_GROUPS"), *name = getenv("KERNEL_NAME");
    cl_kernel run = kernel_of(built(getenv("KERNEL_FILE")), name ? name : "run");
    cl_mem a = counting(0),
           b = getenv("KERNEL_BLANK") ? buffer(0, COUNT * sizeof(cl_int), NULL) : counting(0);
    const char *size = getenv("KERNEL_GROUP_SIZE");
    size_t group = size ? strtoul(size, NULL, 10) : 4,
           items = group * (groups ? strtoul(groups, NULL, 10) : 1);
    MUST(clSetKernelArg(run, 0, sizeof a, &a));
    MUST(clSetKernelArg(run, 1, sizeof b, &b));
    MUST(clSetKernelArg(run, 2, 8 * sizeof(cl_int), NULL));
    MUST(clSetKernelArg(run, 3, sizeof(cl_int), &(cl_int){COUNT}));
    MUST(clEnqueueNDRangeKernel(queue, run, 1, NULL, &items, &group, 0, NULL, NULL));
    print(a);
    print(b);
}

static cl_kernel copier(cl_program program, cl_mem from, cl_mem to, cl_int at)
{
    cl_kernel run = kernel_of(program ? program : built(KERNELS "host.cl"), "run");
    MUST(clSetKernelArg(run, 0, sizeof from, &from));
    MUST(clSetKernelArg(run, 1, sizeof to, &to));
    MUST(clSetKernelArg(run, 2, sizeof at, &at));
    return run;
}

static void run_once(cl_kernel run)
{
    MUST(launch(run, 1));
    MUST(clFinish(queue));
}

SCENE(in_bounds)
{
    cl_mem to = counting(0);
    run_once(copier(NULL, counting(0), to, 5));
    print(to);
}

SCENE(kinds_of_memory)
{
    cl_mem from = counting(0), whole = buffer(0, 4096, NULL), part = part_of(whole, 0, 8);
    cl_kernel run = copier(NULL, from, part, 2);
    run_once(run);
    MUST(clSetKernelArg(run, 1, sizeof(cl_mem), NULL));
    run_once(run);
    if (device_number(CL_DEVICE_SVM_CAPABILITIES)) {
        cl_int *shared = clSVMAlloc(context, 0, COUNT * sizeof *shared, 0);
        MUST(clSetKernelArgSVMPointer(run, 1, shared + 4));
        MUST(clSetKernelArg(run, 2, sizeof(cl_int), &(cl_int){-4}));
        run_once(run);
        MUST(clSetKernelArg(run, 2, sizeof(cl_int), &(cl_int){12}));
        run_once(run);
        /* This leaves the part, and stays in the SVM that the whole lies on. */
        part = part_of(buffer(CL_MEM_USE_HOST_PTR, COUNT * sizeof *shared, shared), 0, 8);
        MUST(clSetKernelArg(run, 1, sizeof part, &part));
        run_once(run);
        puts("has SVM");
    }
}

SCENE(flags_swapped)
{
    cl_mem to = counting(CL_MEM_READ_ONLY);
    run_once(copier(NULL, counting(CL_MEM_WRITE_ONLY), to, 3));
    print(to);
}

SCENE(past_the_edge)
{
    cl_mem picture = image(8, 4);
    cl_kernel draw = kernel_of(built(KERNELS "host.cl"), "draw");
    MUST(clSetKernelArg(draw, 0, sizeof picture, &picture));
    MUST(clSetKernelArg(draw, 1, 2 * sizeof(cl_int), (cl_int[]){8, 0}));
    run_once(draw);
    clSetKernelArg(draw, 1, 5, (cl_int[]){0, 0});
}

/* The first launch waits for the host, which first waits for the second. */
SCENE(held_up)
{
    cl_command_queue queues[] = {new_queue(CL_QUEUE_PROFILING_ENABLE), new_queue(CL_QUEUE_PROFILING_ENABLE)};
    cl_kernel first = copier(NULL, counting(0), counting(0), 1),
              second = copier(NULL, counting(0), counting(0), -1);
    cl_event gate = user_event(), events[2];
    size_t one = 1;
    MUST(clEnqueueNDRangeKernel(queues[0], first, 1, NULL, &one, &one, 1, &gate, &events[0]));
    MUST(clEnqueueNDRangeKernel(queues[1], second, 1, NULL, &one, &one, 0, NULL, &events[1]));
    MUST(clWaitForEvents(1, &events[1]));
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    MUST(clWaitForEvents(1, &events[0]));

    cl_command_type type = 0;
    cl_uint count = 0;
    cl_ulong end = 0;
    MUST(clGetEventInfo(events[0], CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    MUST(clGetEventProfilingInfo(events[0], CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    MUST(clGetKernelInfo(first, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    REQUIRE(type == CL_COMMAND_NDRANGE_KERNEL && end && count == 3);
}

/* Each launch has other buffers, so the batches fill up. Only one launch is wrong. */
SCENE(many_launches)
{
    cl_kernel run = copier(NULL, counting(0), counting(0), 15);
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < 200; i++) {
            cl_mem to = buffer(0, round && i == 150 ? 60 : 64, NULL);
            MUST(clSetKernelArg(run, 1, sizeof to, &to));
            MUST(launch(run, 1));
            MUST(clReleaseMemObject(to));
        }
        MUST(clFinish(queue));
        if (device_number(CL_DEVICE_QUEUE_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
            queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    }
}

SCENE(never_awaited)
{
    cl_kernel run = copier(NULL, counting(0), counting(0), 1);
    cl_event gate = user_event();
    MUST(clEnqueueNDRangeKernel(queue, run, 1, NULL, &(size_t){1}, &(size_t){1}, 1, &gate, NULL));
}

SCENE(linked)
{
    static const char *const sources[] = {
        "#include \"cell.h\"\nvoid put(global cell *to, int at)\n{\n    to[at].value = 1;\n}\n",
        "#include \"cell.h\"\nkernel void run(global int *from, global cell *to, int at) { put(to, at); }\n"};
    cl_program header =
        from_text("typedef struct { int value; } cell;\nvoid put(global cell *to, int at);\n");
    cl_program parts[2];
    for (size_t i = 0; i < 2; i++) {
        parts[i] = from_text(sources[i]);
        MUST(
            clCompileProgram(parts[i], 1, &device, NULL, 1, &header, (const char *[]){"cell.h"}, NULL, NULL));
    }
    cl_program whole = clLinkProgram(context, 1, &device, NULL, 2, parts, NULL, NULL, &status);
    MUST(status);
    run_once(copier(whole, counting(0), counting(0), COUNT));
}

SCENE(save_binary)
{
    cl_program program = built(KERNELS "host.cl");
    size_t size = 0;
    MUST(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    MUST(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    FILE *file = fopen(getenv("KERNEL_FILE"), "wb");
    REQUIRE(file && fwrite(binary, 1, size, file) == size && fclose(file) == 0);
    free(binary);
}

SCENE(load_binary)
{
    static unsigned char binary[1 << 22];
    FILE *file = fopen(getenv("KERNEL_FILE"), "rb");
    REQUIRE(file);
    size_t size = fread(binary, 1, sizeof binary, file);
    fclose(file);
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &size,
                                                   (const unsigned char *[]){binary}, NULL, &status);
    MUST(status);
    MUST(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    run_once(copier(program, counting(CL_MEM_WRITE_ONLY), counting(0), 0));
}

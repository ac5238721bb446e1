#include "jobs.h"

cl_context context;
cl_command_queue queue;
static cl_platform_id platform;
static cl_device_id device;
static char text[1 << 14];

static cl_program program_of(const char *source)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    MUST(program);
    return program;
}

cl_kernel kernel_of(const char *source, const char *name)
{
    cl_program program = program_of(source);
    MUST(!clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    MUST(kernel && !clReleaseProgram(program));
    return kernel;
}

static unsigned long long number(cl_device_info name)
{
    cl_ulong value = 0; /* These jobs do not run on big-endian machines. */
    MUST(!clGetDeviceInfo(device, name, sizeof value, &value, NULL));
    return value;
}

static const char *string(cl_device_info name)
{
    size_t size = 0;
    MUST(!clGetDeviceInfo(device, name, 0, NULL, &size) && !clGetDeviceInfo(device, name, size, text, NULL));
    MUST(strlen(text) + 1 == size);
    return text;
}

static void print_names(const char *title, cl_device_info name)
{
    cl_name_version items[128];
    size_t size = 0;
    MUST(!clGetDeviceInfo(device, name, sizeof items, items, &size));
    printf("%s:", title);
    for (size_t i = 0; i < size / sizeof *items; i++)
        printf(" %s/%u", items[i].name, (unsigned)CL_VERSION_MAJOR(items[i].version));
    printf("\n");
}

static void ask(char **words)
{
    size_t sides[3];
    cl_uint gpus = 0, cpus = 0;
    (void)words;
    MUST(!clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, NULL));
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 0, NULL, &gpus);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 0, NULL, &cpus);
    printf("type %llu, gpus %u, cpus %u\n", number(CL_DEVICE_TYPE) & ~1ULL, gpus, cpus);
    printf("group %llu, sides %zu %zu %zu\n", number(CL_DEVICE_MAX_WORK_GROUP_SIZE), sides[0], sides[1],
           sides[2]);
    printf("local %llu\nconstant %llu\n", number(CL_DEVICE_LOCAL_MEM_SIZE),
           number(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE));
    printf("alignment %llu\narguments %llu\n", number(CL_DEVICE_MEM_BASE_ADDR_ALIGN),
           number(CL_DEVICE_MAX_PARAMETER_SIZE));
    printf("fp64 %d %d\n", !!number(CL_DEVICE_DOUBLE_FP_CONFIG),
           !!number(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE));
    printf("images %llu %d\nsvm %llu\n", number(CL_DEVICE_IMAGE_SUPPORT),
           !!number(CL_DEVICE_IMAGE2D_MAX_WIDTH), number(CL_DEVICE_SVM_CAPABILITIES));
    printf("device %.10s\n", string(CL_DEVICE_VERSION));
    printf("driver %s\n", string(CL_DRIVER_VERSION));
    printf("extensions: %s\n", string(CL_DEVICE_EXTENSIONS));
    print_names("versioned", CL_DEVICE_EXTENSIONS_WITH_VERSION);
    print_names("features", CL_DEVICE_OPENCL_C_FEATURES);
    print_names("languages", CL_DEVICE_OPENCL_C_ALL_VERSIONS);
    MUST(!clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof text, text, NULL));
    printf("platform %.10s\n", text);
}

static const char shared_source[] =
    "kernel void stage(local float *tile, constant int *table) { tile[get_local_id(0)] = table[0]; }\n"
    "kernel void widest(global int *size) { *size = get_local_size(0) * get_local_size(1); }\n"
    "kernel __attribute__((reqd_work_group_size(512, 1, 1))) void fixed() {}\n"
    "#define THREE(n) constant int *a##n, constant int *b##n, constant int *c##n\n"
    "kernel void nine(THREE(1), THREE(2), THREE(3)) {}\n";

static void launch(const char *title, cl_kernel kernel, cl_uint dimensions, const size_t *global,
                   const size_t *local)
{
    printf("%s %d\n", title,
           clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global, local, NO_EVENTS));
    MUST(!clFinish(queue));
}

/* Each call is one step past a limit of some profile. */
static void exceed(char **words)
{
    cl_int status;
    cl_kernel stage = kernel_of(shared_source, "stage"), fixed = kernel_of(shared_source, "fixed"),
              nine = kernel_of(shared_source, "nine");
    cl_mem small = clCreateBuffer(context, 0, 8192, NULL, NULL),
           large = clCreateBuffer(context, 0, 65537, NULL, NULL);
    (void)words;
    MUST(!clSetKernelArg(stage, 0, 2048, NULL) && !clSetKernelArg(stage, 1, sizeof small, &small));
    launch("group", stage, 1, SIZES(257), SIZES(257));
    launch("required", fixed, 1, SIZES(512), NULL);
    launch("side", stage, 3, SIZES(1, 1, 65), SIZES(1, 1, 65));
    MUST(!clSetKernelArg(stage, 0, 32769, NULL));
    launch("local", stage, 1, SIZES(1), SIZES(1));
    MUST(!clSetKernelArg(stage, 0, 4, NULL) && !clSetKernelArg(stage, 1, sizeof large, &large));
    launch("constant", stage, 1, SIZES(1), SIZES(1));
    for (cl_uint i = 0; i < 9; i++)
        MUST(!clSetKernelArg(nine, i, sizeof small, &small));
    launch("nine", nine, 1, SIZES(1), SIZES(1));
    clCreateSubBuffer(small, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){128, 4}, &status);
    printf("sub-buffer %d\n", status);
    clCreateBuffer(context, 0, (128 << 20) + 1, NULL, &status);
    printf("buffer %d\n", status);
    clCreateImage2D(context, 0, &(cl_image_format){CL_RGBA, CL_FLOAT}, 4, 4, 0, NULL, &status);
    printf("image %d\n", status);
    clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status);
    printf("queue %d\n", status);
    clCreateCommandQueueWithProperties(context, device, NULL, &status);
    printf("newer %d\n", status);
    printf("fine %d\n", !!clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 64, 0));
    _Exit(0); /* without the report of leaks */
}

/* It uses all that the device says it has, and leaves one launch's groups to the driver. */
static void adapt(char **words)
{
    cl_kernel stage = kernel_of(shared_source, "stage"), widest = kernel_of(shared_source, "widest");
    cl_mem table = clCreateBuffer(context, 0, (size_t)number(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE), NULL, NULL);
    size_t group = 0;
    int size = 0;
    (void)words;
    MUST(!clEnqueueFillBuffer(queue, table, &size, sizeof size, 0, 64, NO_EVENTS));
    MUST(!clGetKernelWorkGroupInfo(stage, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof group, &group, NULL));
    MUST(!clSetKernelArg(stage, 0, (size_t)number(CL_DEVICE_LOCAL_MEM_SIZE), NULL) &&
         !clSetKernelArg(stage, 1, sizeof table, &table));
    launch("asked", stage, 1, &group, &group);
    MUST(!clSetKernelArg(widest, 0, sizeof table, &table));
    launch("open", widest, 2, SIZES(600, 64), NULL);
    MUST(!clEnqueueReadBuffer(queue, table, CL_TRUE, 0, sizeof size, &size, NO_EVENTS));
    printf("told %zu, got %d\n", group, size);
    MUST(!clReleaseKernel(stage) && !clReleaseKernel(widest) && !clReleaseMemObject(table));
}

static void CL_CALLBACK on_built(cl_program program, void *data)
{
    (void)program, (void)data;
    printf("called back\n");
}

/* The words are the source, the options, and perhaps the content of the header "given.h". */
static void build(char **words)
{
    cl_program program = program_of(words[0]), header = words[2] ? program_of(words[2]) : NULL;
    cl_int status = header ? clCompileProgram(program, 0, NULL, words[1], 1, &header,
                                              &(const char *){"given.h"}, NULL, NULL)
                           : clBuildProgram(program, 0, NULL, words[1], on_built, NULL);
    cl_build_status state = CL_BUILD_NONE;
    MUST(!clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof state, &state, NULL));
    printf("status %d, state %d\n", status, state);
    MUST(!clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof text, text, NULL) && !strcmp(text, words[0]));
    MUST(!clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, sizeof text, text, NULL) &&
         !strcmp(text, words[1]));
    MUST(!clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL));
    printf("log: %s\n", text);
    if (!status && !header && !clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof text, text, NULL))
        printf("kernels: %s\n", text);
    MUST(!clReleaseProgram(program) && (!header || !clReleaseProgram(header)));
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(char **words);
    } jobs[] = {{"ask", ask},     {"exceed", exceed},           {"adapt", adapt},
                {"build", build}, {"forget_maps", forget_maps}, {"use_memory_rightly", use_memory_rightly}};
    setvbuf(stdout, NULL, _IOLBF, 0);
    MUST(count >= 2 && !clGetPlatformIDs(1, &platform, NULL) &&
         !clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    size_t i = 0;
    while (i < sizeof jobs / sizeof *jobs && strcmp(jobs[i].name, arguments[1]) != 0)
        i++;
    MUST(queue && i < sizeof jobs / sizeof *jobs);
    jobs[i].run(arguments + 2);
    MUST(!clReleaseCommandQueue(queue) && !clReleaseContext(context));
    return 0;
}

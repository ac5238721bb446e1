#include "stage.h"

cl_device_id device, other_device;
cl_context context;
cl_command_queue queue;
cl_mem buffer;
cl_program program;
cl_kernel quick, planted;
char host[BUFFER_BYTES];
unsigned long number;

static struct scene {
    const char *name;
    void (*play)(void);
} scenes[64];
static size_t scene_count;

void add_scene(const char *name, void (*play)(void))
{
    scenes[scene_count++] = (struct scene){name, play};
}

void require_at(bool holds, const char *what, int line)
{
    if (holds)
        return;
    fprintf(stderr, "line %d: %s does not hold\n", line, what);
    exit(3);
}

cl_program new_program(void)
{
    const char *source[] = {"kernel void quick(global float *x) { x[get_global_id(0)] += 1; }\n",
                            "kernel void planted(global float *x) {\n"
                            "    float v = x[get_global_id(0) % 1024];\n"
                            "    for (int i = 0; i < ROUNDS; i++) v = v * v - 0.5f;\n"
                            "    if (v == 0.25f) x[0] = v;\n"
                            "}\n"};
    cl_program made = clCreateProgramWithSource(context, 2, source, NULL, NULL);
    REQUIRE(made);
    return made;
}

cl_kernel new_kernel(cl_program from, const char *name)
{
    cl_kernel kernel = clCreateKernel(from, name, NULL);
    OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    return kernel;
}

cl_command_queue new_queue(cl_command_queue_properties properties)
{
    cl_command_queue made = clCreateCommandQueue(context, device, properties, NULL);
    REQUIRE(made);
    return made;
}

void launch(cl_command_queue on, cl_kernel kernel, cl_event gate, cl_event *event)
{
    const size_t row[] = {QUICK_ITEMS}, square[] = {2048, PLANTED_ITEMS / 2048}, group[] = {16, 4};
    bool is_planted = kernel == planted;
    OK(clEnqueueNDRangeKernel(on, kernel, is_planted ? 2 : 1, NULL, is_planted ? square : row,
                              is_planted ? group : NULL, gate != NULL, gate ? &gate : NULL, event));
}

bool await_flag(atomic_int *flag)
{
    for (int naps = 0; !*flag && naps < 5000; naps++)
        usleep(1000);
    return *flag;
}

static void set_stage(void)
{
    cl_platform_id platform;
    cl_device_id devices[2] = {NULL, NULL};
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL));
    device = devices[0], other_device = devices[1];
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = new_queue(0);
    buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof host, host, NULL);
    program = new_program();
    const char *options =
        getenv("PROFILED_OPTIONS"); /* on a GPU, the planted kernel needs more rounds to be slow */
    OK(clBuildProgram(program, 0, NULL, options ? options : "-DROUNDS=16", NULL, NULL));
    quick = new_kernel(program, "quick");
    planted = new_kernel(program, "planted");
}

int main(int argc, char **argv)
{
    const struct scene *scene = scenes;
    while (argc > 1 && scene->name && strcmp(scene->name, argv[1]) != 0)
        scene++;
    REQUIRE(argc > 1 && scene->name);
    number = argc > 2 ? strtoul(argv[2], NULL, 10) : 0;
    set_stage();
    scene->play();
    printf("the scene has ended\n");
    return 0;
}

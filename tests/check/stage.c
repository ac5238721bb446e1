/* checked SCENE... plays each scene in a context of its own. Without an argument it lists them. */
#include "stage.h"

#include <setjmp.h>
#include <time.h>

enum { FAILED = 3 };

cl_device_id device;
cl_context context;
cl_command_queue queue;
cl_int status;

static const char *source =
    "kernel void paint(global float *canvas, long from) { canvas[from + (long)get_global_id(0)] = 1; }\n"
    "kernel void mirror(global const int *in, global int *out) { out[get_global_id(0)] = "
    "in[get_global_id(0)]; }\n"
    "kernel void tiled(local int *tile) { tile[get_local_id(0)] = 1; }\n"
    "kernel void spin(volatile global int *stop) { while (!*stop); }\n"
    "kernel void sample(read_only image2d_t picture, sampler_t how, global float4 *out)\n"
    "{ *out = read_imagef(picture, how, (int2)(0, 0)); }\n";

static struct {
    const char *name;
    void (*play)(void);
} scenes[200];
static size_t scene_count;
static jmp_buf after_scene;

void add_scene(const char *name, void (*play)(void))
{
    scenes[scene_count].name = name;
    scenes[scene_count++].play = play;
}

void give_up(const char *what, int line)
{
    fprintf(stderr, "line %d: not so: %s\n", line, what);
    exit(FAILED);
}

void need(bool has_it)
{
    if (!has_it)
        longjmp(after_scene, 1);
}

void need_svm(void)
{
    need(device_number(CL_DEVICE_SVM_CAPABILITIES) != 0);
}

cl_ulong device_number(cl_device_info name)
{
    cl_ulong number = 0;
    clGetDeviceInfo(device, name, sizeof number, &number, NULL);
    return number;
}

cl_command_queue new_queue(cl_command_queue_properties properties)
{
    need((device_number(CL_DEVICE_QUEUE_PROPERTIES) & properties) == properties);
    cl_command_queue made = clCreateCommandQueue(context, device, properties, &status);
    MUST(status);
    return made;
}

cl_mem buffer(cl_mem_flags flags, size_t size, void *host)
{
    cl_mem made = clCreateBuffer(context, flags, size, host, &status);
    MUST(status);
    return made;
}

cl_mem part_of(cl_mem whole, size_t origin, size_t size)
{
    cl_mem made =
        clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){origin, size}, &status);
    MUST(status);
    return made;
}

cl_mem image(size_t width, size_t height)
{
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
    need(device_number(CL_DEVICE_IMAGE_SUPPORT) != 0);
    cl_mem made = clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_FLOAT}, &shape, NULL, &status);
    MUST(status);
    return made;
}

cl_event user_event(void)
{
    cl_event made = clCreateUserEvent(context, &status);
    MUST(status);
    return made;
}

cl_kernel kernel(const char *name)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    MUST(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    cl_kernel made = clCreateKernel(program, name, &status);
    MUST(status);
    MUST(clReleaseProgram(program));
    return made;
}

cl_kernel painter(cl_mem canvas, cl_long from)
{
    cl_kernel made = kernel("paint");
    MUST(clSetKernelArg(made, 0, sizeof canvas, &canvas));
    MUST(clSetKernelArg(made, 1, sizeof from, &from));
    return made;
}

/* One size of work-group, so that pocl compiles each kernel once. */
cl_int launch(cl_kernel what, size_t items)
{
    return clEnqueueNDRangeKernel(queue, what, 1, NULL, &items, &(size_t){1}, 0, NULL, NULL);
}

void nap_ms(long milliseconds)
{
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
}

static void play(void (*scene)(void))
{
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    MUST(status);
    queue = new_queue(0);
    if (setjmp(after_scene))
        fputs("the device cannot play this scene\n", stderr);
    else
        scene();
}

int main(int argc, char **argv)
{
    cl_platform_id platform;
    for (size_t i = 0; argc < 2 && i < scene_count; i++)
        puts(scenes[i].name);
    for (char **name = argv + 1; *name; name++) {
        size_t i = 0;
        while (i < scene_count && strcmp(*name, scenes[i].name) != 0)
            i++;
        REQUIRE(i < scene_count);
        MUST(clGetPlatformIDs(1, &platform, NULL));
        MUST(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
        fprintf(stderr, "scene %s\n", *name);
        play(scenes[i].play);
    }
    return 0;
}

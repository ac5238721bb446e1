/* The modes are `strict` and `lax`, for what the referee plays; a number, to make only that mistake and leave
 * the answer to the real driver; and the names in stories.c. */
#include "breaker.h"

#include <dlfcn.h>

struct referee *referee;
cl_platform_id platform;
cl_device_id device;
cl_context context, other_context;
cl_command_queue queue;
char host[1 << 16];

static const char *mode;
static FILE *log_file;
static unsigned long mistakes, made, wrong;

bool begin_mistake(enum api_slot slot, cl_int status, bool is_certain)
{
    bool is_strict = strcmp(mode, "strict") == 0, is_lax = strcmp(mode, "lax") == 0;
    mistakes++;
    if (is_lax ? !is_certain : !is_strict && (strtoul(mode, NULL, 10) != mistakes || referee->query)) {
        referee->query = 0;
        return false;
    }
    referee->is_armed = is_strict || is_lax;
    referee->slot = slot;
    referee->status = is_lax ? CL_SUCCESS : status;
    fseek(log_file, 0, SEEK_END);
    return true;
}

void end_mistake(const char *rule, const char *words, const char *file, int line)
{
    static char said[1 << 16];
    char member[100];
    said[fread(said, 1, sizeof said - 1, log_file)] = '\0';
    snprintf(member, sizeof member, "\"rule\":\"%s\"", rule);
    const char *cause = strstr(said, "\"event\":\"cause\"");
    bool is_right = cause && strstr(cause, member) && strstr(cause, words);
    if (is_right)
        printf("right: %s\n", rule);
    else
        printf("wrong: %s:%d: no %s with \"%s\" in: %.900s\n", file, line, rule, words, cause ? cause : said);
    made++;
    wrong += !is_right;
    referee->is_armed = false;
    referee->query = 0;
    if (strtoul(mode, NULL, 10))
        _Exit(!is_right);
}

cl_mem new_buffer(cl_context owner, cl_mem_flags flags, size_t size)
{
    cl_mem buffer = clCreateBuffer(owner, flags, size, NULL, NULL);
    MUST(buffer);
    return buffer;
}

cl_mem new_image(cl_mem_flags flags, cl_channel_type type, size_t width, size_t height, size_t depth)
{
    const cl_image_desc description = {.image_type = depth ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D,
                                       .image_width = width,
                                       .image_height = height,
                                       .image_depth = depth};
    cl_mem image = clCreateImage(context, flags, &(cl_image_format){CL_RGBA, type}, &description, NULL, NULL);
    MUST(image);
    return image;
}

cl_program new_program(const char *source)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    MUST(program);
    return program;
}

cl_program common_program(void)
{
    static cl_program program;
    if (!program) {
        program = new_program(
            "#define REAL float\n"
            "typedef struct { int a, b, c; } triple;\n"
            "kernel void rescale(global REAL *samples, REAL gain, float3 shift, triple parts) {}\n"
            "kernel void tiled(local int *tile, constant int *table) { tile[get_local_id(0)] = table[0]; }\n"
            "kernel void blur(read_only image2d_t picture, sampler_t how) {}\n"
            "kernel __attribute__((reqd_work_group_size(48, 1, 1))) void fixed() {}\n"
            "kernel void idle() {}\n");
        MUST(clBuildProgram(program, 0, NULL, referee->hides_arguments ? "-DHIDDEN" : NULL, NULL, NULL) ==
             CL_SUCCESS);
    }
    return program;
}

cl_kernel new_kernel(const char *name)
{
    cl_kernel kernel = clCreateKernel(common_program(), name, NULL);
    MUST(kernel);
    return kernel;
}

static void open_device(void)
{
    MUST(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS);
    MUST(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS);
    other_context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    const char *layer = getenv("REFEREE");
    referee = dlsym(dlopen(layer, RTLD_NOW), "referee");
    MUST(queue && referee);
}

int main(int count, char **arguments)
{
    MUST(count == 2);
    mode = arguments[1];
    setvbuf(stdout, NULL, _IOLBF, 0);
    open_device();
    if (tell_story(mode))
        return 0;
    const char *path = getenv("OCL_ICD_DEBUG_FILE");
    MUST(path && (log_file = fopen(path, "r")));
    break_other_rules();
    break_memory_rules();
    break_program_rules();
    printf("%lu mistakes of %lu, %lu wrong\n", made, mistakes, wrong);
    return wrong != 0;
}

/* generate SEED STEPS [threads=N] [drop=N] [without=FEATURE,...]
 *
 * Runs a valid program on the first device, and prints hashes of all that it reads. With drop=N it leaves out
 * the first needed wait after N others, says "dropped a wait", and ends. */
#include "generate.h"

#include <pthread.h>
#include <unistd.h>

enum { MOST_THREADS = 8, FAILED = 3 };

cl_context context;
size_t alignment;

static const char *source = "kernel void blend(global uint *sum, global const uint *terms, uint count)\n"
                            "{ size_t i = get_global_id(0); sum[i] = sum[i] * 31 + terms[i % count]; }\n"
                            "kernel void stir(global uint *data, local uint *tile, uint salt)\n"
                            "{ size_t i = get_global_id(0); *tile = data[i]; data[i] = *tile * 3 + salt; }\n";
/* In the order of enum feature. */
static const char *const feature_names[] = {"parts",         "pictures",    "views",     "svm",
                                            "frees",         "user-events", "callbacks", "unordered",
                                            "host-pointers", "rectangles"};
static cl_device_id device;
static cl_program built;
static unsigned long step_count;

void give_up(const char *call, cl_int status)
{
    fprintf(stderr, "generate: %s gives %d\n", call, status);
    _exit(FAILED);
}

unsigned pick(struct program *program, size_t limit)
{
    uint64_t mixed = program->random += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ mixed >> 31) * 0xBF58476D1CE4E5B9U;
    return (unsigned)((mixed >> 32) % limit);
}

static cl_ulong device_number(cl_device_info name)
{
    cl_ulong number = 0;
    cl_uint narrow = 0;
    const bool is_narrow = name == CL_DEVICE_IMAGE_SUPPORT || name == CL_DEVICE_MEM_BASE_ADDR_ALIGN;
    clGetDeviceInfo(device, name, is_narrow ? sizeof narrow : sizeof number,
                    is_narrow ? (void *)&narrow : &number, NULL);
    return number + narrow;
}

static unsigned possible_features(const char *without)
{
    char version[256] = "";
    MUST(clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof version, version, NULL));
    unsigned features = ~0U;
    for (unsigned i = 0; i < sizeof feature_names / sizeof *feature_names; i++)
        features &= strstr(without, feature_names[i]) ? ~(1U << i) : ~0U;
    if (!device_number(CL_DEVICE_IMAGE_SUPPORT))
        features &= ~(unsigned)(IMAGES | IMAGES_OF_BUFFERS);
    if (version[strlen("OpenCL ")] < '2' || !device_number(CL_DEVICE_SVM_CAPABILITIES))
        features &= ~(unsigned)SVM;
    if (!(device_number(CL_DEVICE_QUEUE_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        features &= ~(unsigned)UNORDERED_QUEUES;
    return features;
}

static void *run(void *data)
{
    struct program *program = data;
    cl_int status;
    program->queue_count = 1 + pick(program, MOST_QUEUES);
    for (unsigned i = 0; i < program->queue_count; i++) {
        program->is_unordered[i] = pick(program, 2) && program->features & UNORDERED_QUEUES;
        const cl_command_queue_properties flags =
            (program->is_unordered[i] ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0U) |
            (pick(program, 3) ? 0U : CL_QUEUE_PROFILING_ENABLE);
        program->queues[i] = clCreateCommandQueue(context, device, flags, &status);
        MUST(status);
    }
    program->blend = clCreateKernel(built, "blend", &status);
    MUST(status);
    program->stir = clCreateKernel(built, "stir", &status);
    MUST(status);
    make_memories(program);
    for (unsigned long i = 0; i < step_count && !program->has_dropped; i++)
        if (program->command_count < MOST_COMMANDS - 4 * MOST_WAITS)
            take_step(program);
    finish_all(program);
    free_memories(program);
    while (program->callbacks_due)
        usleep(100);
    if (program->has_dropped)
        fputs("dropped a wait\n", program->out);
    MUST(clReleaseKernel(program->blend));
    MUST(clReleaseKernel(program->stir));
    for (unsigned i = 0; i < program->queue_count; i++)
        MUST(clReleaseCommandQueue(program->queues[i]));
    return NULL;
}

static const char *option(char **words, const char *start, const char *otherwise)
{
    for (; *words; words++)
        if (strncmp(*words, start, strlen(start)) == 0)
            return *words + strlen(start);
    return otherwise;
}

static void set_up(void)
{
    cl_platform_id platform;
    cl_int status;
    MUST(clGetPlatformIDs(1, &platform, NULL));
    MUST(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    MUST(status);
    built = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    MUST(status);
    MUST(clBuildProgram(built, 1, &device, NULL, NULL, NULL));
    alignment = (size_t)device_number(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8 / sizeof(cl_uint);
}

int main(int argc, char **argv)
{
    static struct program programs[MOST_THREADS];
    pthread_t threads[MOST_THREADS];
    char *texts[MOST_THREADS];
    size_t sizes[MOST_THREADS];
    const unsigned long thread_count = strtoul(option(argv, "threads=", "1"), NULL, 10);
    if (argc < 3 || thread_count > MOST_THREADS)
        give_up("the command line", CL_INVALID_VALUE);
    step_count = strtoul(argv[2], NULL, 10);
    set_up();
    for (unsigned i = 0; i < thread_count; i++) {
        struct program *program = &programs[i];
        program->random = strtoull(argv[1], NULL, 10) * 1000003 + i;
        program->features = pick(program, 1 << 16);
        program->features |= pick(program, 1 << 16);
        program->features &= possible_features(option(argv, "without=", ""));
        program->waits_before_drop = strtol(option(argv, "drop=", "-1"), NULL, 10);
        program->out = open_memstream(&texts[i], &sizes[i]);
        MUST(pthread_create(&threads[i], NULL, run, program));
    }
    for (unsigned i = 0; i < thread_count; i++) {
        pthread_join(threads[i], NULL);
        fclose(programs[i].out);
        fputs(texts[i], stdout);
        free(texts[i]);
    }
    MUST(clReleaseProgram(built));
    MUST(clReleaseContext(context));
    puts("the program has ended");
    return 0;
}

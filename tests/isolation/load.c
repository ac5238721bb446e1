/* load THREADS SECONDS PLATFORMS: for real drivers. Each thread builds and runs a new kernel on every
 * platform, with callbacks, and checks the result. Threads come and go, and the process forks, until the time
 * is up. */
#include <CL/cl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST = 16, COUNT = 64, PATIENCE_S = 300 };

static cl_device_id devices[MOST];
static cl_uint platform_count;
static atomic_uint kernels, callbacks;

#define CHECK(condition) ((condition) ? (void)0 : give_up(__LINE__, #condition))

static void give_up(int line, const char *condition)
{
    fprintf(stderr, "FAILED at line %d: %s\n", line, condition);
    _exit(1);
}

/* This crashes on a thread that the program's C library does not know. */
static void note_callback(atomic_uint *seen)
{
    char text[32];
    snprintf(text, sizeof text, "%.1f", strtod(" 2.5", NULL));
    CHECK(strcmp(text, "2.5") == 0);
    callbacks++;
    ++*seen;
}

static void CL_CALLBACK on_built(cl_program program, void *seen)
{
    (void)program;
    note_callback(seen);
}

static void CL_CALLBACK on_done(cl_event event, cl_int state, void *seen)
{
    (void)event, (void)state;
    note_callback(seen);
}

static void await(const atomic_uint *seen, unsigned count)
{
    while (*seen < count)
        usleep(1000);
}

static void compute(cl_device_id device)
{
    const size_t count = COUNT;
    const unsigned factor = ++kernels;
    atomic_uint seen = 0;
    cl_uint values[COUNT] = {0};
    cl_event done;
    char text[200];
    const char *source = text;
    snprintf(text, sizeof text,
             "kernel void k(global uint *v) { v[get_global_id(0)] = get_global_id(0) * %uu; }", factor);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CHECK(clBuildProgram(program, 1, &device, "", on_built, &seen) == CL_SUCCESS);
    await(&seen, 1);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof values, NULL, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer) == CL_SUCCESS);
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, &done) == CL_SUCCESS);
    CHECK(clSetEventCallback(done, CL_COMPLETE, on_done, &seen) == CL_SUCCESS);
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL) == CL_SUCCESS);
    await(&seen, 2);
    for (cl_uint i = 0; i < COUNT; i++)
        CHECK(values[i] == i * factor);
    CHECK(!clReleaseEvent(done) && !clReleaseMemObject(buffer) && !clReleaseKernel(kernel) &&
          !clReleaseProgram(program) && !clReleaseCommandQueue(queue) && !clReleaseContext(context));
}

/* Oclgrind gives wrong results when two threads run kernels at once, whether or not it is isolated. */
static void *compute_on_all(void *first)
{
    static pthread_mutex_t oclgrinds_turn = PTHREAD_MUTEX_INITIALIZER;
    for (size_t i = 0; i < platform_count; i++) {
        cl_device_id device = devices[((size_t)first + i) % platform_count];
        char name[256] = "";
        clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
        if (strstr(name, "Oclgrind"))
            pthread_mutex_lock(&oclgrinds_turn);
        compute(device);
        if (strstr(name, "Oclgrind"))
            pthread_mutex_unlock(&oclgrinds_turn);
    }
    return NULL;
}

/* Rusticl's exit handlers fail in a child, isolated or not, so LOAD_CHILD_EXITS chooses whether they run. */
static void fork_child(void)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_S / 10);
        free(strdup("the heap is usable"));
        (getenv("LOAD_CHILD_EXITS") ? exit : _exit)(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(int argc, char **argv)
{
    pthread_t threads[MOST];
    cl_platform_id platforms[MOST];
    struct rusage usage;
    CHECK(argc == 4 && clGetExtensionFunctionAddress("clGetDiscoveryRecordCLUTCH"));
    size_t thread_count = strtoul(argv[1], NULL, 10);
    time_t end = time(NULL) + strtol(argv[2], NULL, 10);
    CHECK(clGetPlatformIDs(MOST, platforms, &platform_count) == CL_SUCCESS);
    CHECK(platform_count == strtoul(argv[3], NULL, 10) && thread_count <= MOST);
    /* pocl answers that it has no device while another thread is starting its devices. */
    for (cl_uint i = 0; i < platform_count; i++)
        CHECK(clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &devices[i], NULL) == CL_SUCCESS);
    do {
        alarm(PATIENCE_S);
        for (size_t i = 0; i < thread_count; i++)
            CHECK(pthread_create(&threads[i], NULL, compute_on_all, (void *)i) == 0);
        for (size_t i = 0; i < thread_count; i++) {
            fork_child();
            CHECK(pthread_join(threads[i], NULL) == 0);
        }
    } while (time(NULL) < end);
    getrusage(RUSAGE_SELF, &usage);
    printf("%u kernels were right on %u platforms, with %u callbacks, in %ld MiB\n", kernels, platform_count,
           callbacks, usage.ru_maxrss / 1024);
    return 0;
}

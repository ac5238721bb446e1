/* Scenarios for the tracer, on the fake driver. */
#include "client.h"

#ifdef __linux__
#include "api/layer.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

static cl_kernel make_kernel(struct session session, const char *name, const char *options)
{
    const char *source = "kernel void saxpy() {}XXXX";
    const size_t length = strlen(source) - 4;
    cl_program program = clCreateProgramWithSource(session.context, 1, &source, &length, NULL);
    clBuildProgram(program, 1, &session.device, options, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    OK(clReleaseProgram(program));
    return kernel;
}

__attribute__((noinline)) static cl_mem make_leak(cl_context context)
{
    cl_mem volatile leak =
        clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR, 4096, NULL, NULL);
    return leak;
}

static void use_images(struct session session, cl_mem buffer)
{
    const size_t origin[3] = {0}, region[3] = {4, 2, 1};
    const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    const cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE2D_ARRAY,
                                       .image_width = 4,
                                       .image_height = 2,
                                       .image_array_size = 3};
    const cl_buffer_region part = {16, 32};
    char pixels[32] = "";
    cl_mem image = clCreateImage(session.context, 0, &format, &description, NULL, NULL);
    OK(clEnqueueWriteImage(session.queue, image, CL_TRUE, origin, region, 0, 0, pixels, 0, NULL, NULL));
    OK(clReleaseMemObject(image));
    OK(clReleaseMemObject(clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &part, NULL)));
}

/* work [KERNEL-NAME [OPTIONS]] */
SCENARIO(work)
{
    static cl_mem volatile leak;
    struct session session = open_session(platform_at(0));
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    const cl_device_partition_property partition[] = {CL_DEVICE_PARTITION_EQUALLY, 2, 0};
    const size_t global[2] = {8, 2};
    cl_uint values[16] = {0}, factor = 7;
    cl_event event;
    cl_device_type type;
    OK(clGetDeviceInfo(session.device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    device_string(session.device, CL_DEVICE_NAME);
    clCreateSubDevices(session.device, partition, 0, NULL, &factor);
    OK(clReleaseCommandQueue(
        clCreateCommandQueueWithProperties(session.context, session.device, properties, NULL)));
    cl_kernel kernel =
        make_kernel(session, arguments[0] ? arguments[0] : "saxpy", arguments[0] ? arguments[1] : NULL);
    cl_mem buffer = clCreateBuffer(session.context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    leak = make_leak(session.context);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    clSetKernelArg(kernel, 1, sizeof factor, &factor);
    OK(clEnqueueNDRangeKernel(session.queue, kernel, 2, NULL, global, NULL, 0, NULL, &event));
    OK(clEnqueueNDRangeKernel(session.queue, kernel, 1, NULL, global, NULL, 1, &event, NULL));
    OK(clEnqueueReadBuffer(session.queue, buffer, CL_TRUE, 0, 32, values, 0, NULL, NULL));
    use_images(session, buffer);
    clSVMFree(session.context, clSVMAlloc(session.context, CL_MEM_READ_WRITE, 100, 0));
    OK(clRetainMemObject(leak));
    OK(clReleaseMemObject(leak));
    OK(clReleaseEvent(event));
    OK(clReleaseMemObject(buffer));
    OK(clReleaseKernel(clCloneKernel(kernel, NULL)));
    OK(clReleaseKernel(kernel));
    close_session(session);
    printf("result: %u\n", values[1]);
}

/* Calls that fail before anything would read their pointers. */
SCENARIO(wild_pointers)
{
    void *wild = (void *)0x7770;
    CHECK(clEnqueueNDRangeKernel(NULL, wild, 3, wild, wild, wild, UINT32_MAX, wild, wild) ==
          CL_INVALID_COMMAND_QUEUE);
    CHECK(!clCreateKernel(NULL, wild, NULL));
    CHECK(!clCreateProgramWithSource(NULL, 2, wild, wild, NULL));
    CHECK(!clCreateImage(NULL, 0, wild, wild, wild, NULL));
    CHECK(!clCreateCommandQueueWithProperties(NULL, wild, wild, NULL));
    CHECK(!clSVMAlloc(NULL, 0, 1, 0));
    CHECK(clSetKernelArg(NULL, 0, SIZE_MAX, wild) == CL_INVALID_KERNEL);
    CHECK(clGetDeviceInfo(NULL, CL_DEVICE_NAME, 100, wild, wild) == CL_INVALID_DEVICE);
}

/* many_objects COUNT: holds that many at once, and then releases them. */
SCENARIO(many_objects)
{
    struct session session = open_session(platform_at(0));
    size_t count = strtoul(arguments[0], NULL, 10);
    cl_event *events = calloc(count, sizeof(cl_event));
    for (size_t i = 0; i < count; i++)
        events[i] = clCreateUserEvent(session.context, NULL);
    OK(clWaitForEvents((cl_uint)count, events));
    for (size_t i = 0; i < count; i++)
        OK(clReleaseEvent(events[i]));
    free(events);
    close_session(session);
}

SCENARIO(failed_release)
{
    CHECK(clReleaseKernel(make_kernel(open_session(platform_at(0)), "saxpy", NULL)) == CL_OUT_OF_RESOURCES);
}

#ifdef __linux__
static void *call_for_ever(void *unused)
{
    for (cl_uint count; clGetPlatformIDs(0, NULL, &count) == CL_SUCCESS;)
        continue;
    return unused;
}

static void leave(int signal_number)
{
    dup2(STDOUT_FILENO, STDERR_FILENO);
    exit(signal_number != SIGALRM); /* NOLINT(bugprone-signal-handler): this is what programs do */
}

/* exit_while_logging handler|thread: the log fills a pipe that nobody reads, so its lock is held at the exit.
 */
SCENARIO(exit_while_logging)
{
    int ends[2];
    pthread_t thread;
    CHECK(pipe(ends) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
    platform_at(0);
    if (strcmp(arguments[0], "thread") == 0) {
        CHECK(pthread_create(&thread, NULL, call_for_ever, NULL) == 0 && pthread_detach(thread) == 0);
        usleep(200000);
        leave(SIGALRM);
    }
    signal(SIGALRM, leave);
    ualarm(200000, 0);
    call_for_ever(NULL);
}

/* As when a signal handler calls exit while its thread is inside malloc. It needs failing_malloc. */
SCENARIO(exit_inside_malloc)
{
    char name[128] = "";
    struct session session = open_session(platform_at(0));
    for (int i = 0; i < 300; i++)
        make_kernel(session, memset(name, '"', sizeof name - 1), NULL);
    for (volatile int i = 0; i < 3; i++) /* from one place, and so not unrolled */
        clFinish(NULL);
    *(bool *)fake_loader_function("heap_is_locked") = true;
}

/* daemon [child]: closes all descriptors, and opens a file of its own under their numbers. */
SCENARIO(daemon)
{
    enum { LAST = 260 };
    int status;
    platform_at(0);
    fflush(stdout);
    if (arguments[0] && fork()) {
        CHECK(wait(&status) > 0 && status == 0);
        return;
    }
    for (int file = 3; file <= LAST; file++)
        close(file);
    for (int file = 3; file <= LAST; file++)
        CHECK(open("own", O_WRONLY | O_CREAT | O_APPEND, 0600) == file);
    CHECK(chdir("elsewhere") == 0 && clFinish(NULL) == CL_INVALID_COMMAND_QUEUE);
    for (int file = 3; file <= LAST; file++)
        CHECK(write(file, "x", 1) == 1);
}

static void *fail_until_stopped(void *is_stopped)
{
    while (!*(_Atomic bool *)is_stopped)
        clFinish(NULL);
    return NULL;
}

SCENARIO(fork_beside_failures)
{
    _Atomic bool is_stopped = false;
    pthread_t thread;
    int status;
    platform_at(0);
    CHECK(pthread_create(&thread, NULL, fail_until_stopped, (void *)&is_stopped) == 0);
    for (int i = 0; i < 100; i++) {
        if (!fork()) {
            alarm(20);
            _exit(!dlopen(arguments[0], RTLD_NOW) || clFlush(NULL) != CL_INVALID_COMMAND_QUEUE);
        }
        CHECK(wait(&status) > 0 && status == 0);
    }
    is_stopped = true;
    pthread_join(thread, NULL);
}

/* The program's own file must be read for its symbols once, and not at each failure. */
SCENARIO(reads_of_failures)
{
    unsigned long reads[3] = {0};
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 200; i++)
            clFinish(NULL);
        char text[512] = "";
        int file = open("/proc/self/io", O_RDONLY);
        if (file < 0 || read(file, text, sizeof text - 1) <= 0 || close(file))
            return;
        reads[round] = strtoul(strstr(text, "syscr: ") + strlen("syscr: "), NULL, 10);
    }
    printf("reads: %s\n", reads[2] - reads[1] < 100 ? "few" : "many");
}

static cl_int CL_API_CALL refuse_query(void *object, cl_uint name, size_t room, void *out, size_t *size)
{
    (void)object, (void)name, (void)room, (void)out, (void)size;
    return CL_OUT_OF_HOST_MEMORY;
}

/* old_loader LIBRARY: plays a loader whose table ends after clGetPlatformInfo. */
SCENARIO(old_loader)
{
    const api_function below[] = {NULL, (api_function)refuse_query}, *table;
    void *library = dlopen(arguments[0], RTLD_NOW);
    char name[32];
    cl_uint count = 0;
    CHECK(library);
    layer_info describe = (layer_info)dlsym(library, "clGetLayerInfo");
    layer_init start = (layer_init)dlsym(library, "clInitLayer");
    CHECK(describe(LAYER_NAME, 2, name, NULL) == CL_INVALID_VALUE);
    OK(describe(LAYER_NAME, sizeof name, name, &(size_t){0}));
    OK(start(2, below, &count, &table));
    CHECK(count == 2 && start(2, below, &count, &table) == CL_INVALID_OPERATION);
    CHECK(((api_clGetPlatformInfo)table[1])(NULL, CL_PLATFORM_NAME, 0, NULL, NULL) == CL_OUT_OF_HOST_MEMORY);
    CHECK(((api_clFinish)table[SLOT_clFinish])((void *)8) == CL_INVALID_OPERATION);
    OK(((layer_deinit)dlsym(library, "clDeinitLayer"))());
    printf("layer: %s\n", name);
}
#endif

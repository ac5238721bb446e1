/* Hosts that are in some state of their own when they make their first call. */
#include "../client/client.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

SCENARIO(keeps_its_processors)
{
    cpu_set_t before, after;
    CHECK(sched_getaffinity(0, sizeof before, &before) == 0);
    list_platforms();
    CHECK(sched_getaffinity(0, sizeof after, &after) == 0 && CPU_EQUAL(&before, &after));
}

static pthread_mutex_t host_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_holding;

/* Holds a lock until the file "starting" appears, which the driver makes only in the host itself. */
static void *hold(void *is_stderr)
{
    is_stderr ? flockfile(stderr) : (void)pthread_mutex_lock(&host_lock);
    is_holding = true;
    while (access("starting", F_OK) != 0)
        usleep(1000);
    is_stderr ? funlockfile(stderr) : (void)pthread_mutex_unlock(&host_lock);
    return NULL;
}

/* holds_a_lock stderr|own */
SCENARIO(holds_a_lock)
{
    pthread_t thread;
    char text[64];
    snprintf(text, sizeof text, "%ld %p", (long)getpid(), (void *)&host_lock);
    CHECK(setenv("FAKE_HOST", text, 1) == 0);
    CHECK(pthread_create(&thread, NULL, hold, strcmp(arguments[0], "stderr") == 0 ? &thread : NULL) == 0);
    while (!is_holding)
        usleep(1000);
    list_platforms();
    pthread_join(thread, NULL);
}

static void *first_call(void *unused)
{
    cl_uint count;
    clGetPlatformIDs(0, NULL, &count);
    return unused;
}

/* The second thread stands for one that holds a lock which the first needs, and so must not wait for ever. */
SCENARIO(gives_up_waiting)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, first_call, NULL) == 0);
    while (access("starting", F_OK) != 0)
        usleep(1000);
    list_platforms();
    pthread_join(thread, NULL);
    list_platforms();
}

static void print_devices(const char *title, cl_device_type type)
{
    cl_device_id devices[8];
    cl_uint count = 0;
    clGetDeviceIDs(NULL, type, 8, devices, &count);
    printf("%s:", title);
    for (cl_uint i = 0; i < count; i++)
        printf(" %s", device_string(devices[i], CL_DEVICE_NAME));
    printf("\n");
}

SCENARIO(devices_by_type)
{
    cl_int status;
    print_devices("default", CL_DEVICE_TYPE_DEFAULT);
    print_devices("all", CL_DEVICE_TYPE_ALL);
    print_devices("custom", CL_DEVICE_TYPE_CUSTOM);
    cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU, NULL, NULL, &status);
    printf("context: %d\n", status);
    if (context)
        OK(clReleaseContext(context));
}

/* The measurements behind run.py. Each prints nanoseconds.
 *
 *   measure start LOADER                     the first clGetPlatformIDs, then its count and peak KiB
 *   measure open DRIVER...                   what that must do with any loader: open and ask each
 *   measure call LOADER INDEX COUNT [direct] a call, as the mean of a short and a long argument list
 *   measure query LOADER COUNT               clGetDeviceInfo, for real drivers */
#include "api/api.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void require(bool condition)
{
    if (!condition)
        exit(1);
}

static void *open_library(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY);
    require(library);
    return library;
}

#define FUNCTION(library, name) ((api_##name)dlsym(library, #name))

/* valgrind counts the instructions of this function, by its name. */
__attribute__((noinline)) static void measure_start(void *loader)
{
    api_clGetPlatformIDs list = FUNCTION(loader, clGetPlatformIDs);
    cl_uint count = 0;
    struct rusage usage;
    double began = now();
    list(0, NULL, &count);
    double taken = now() - began;
    getrusage(RUSAGE_SELF, &usage);
    printf("%.0f %u %ld\n", taken, count, usage.ru_maxrss);
}

static void measure_open(char **drivers)
{
    cl_uint count;
    open_library(NULL); /* the first dlopen has costs of its own, which the others paid for the loader */
    double began = now();
    for (; *drivers; drivers++) {
        void *list =
            FUNCTION(open_library(*drivers), clGetExtensionFunctionAddress)("clIcdGetPlatformIDsKHR");
        ((api_clGetPlatformIDs)list)(0, NULL, &count);
    }
    printf("%.0f\n", now() - began);
}

static void measure_call(void *loader, unsigned long index, long count, bool is_direct)
{
    cl_platform_id platforms[4] = {0};
    require(index < 4 && FUNCTION(loader, clGetPlatformIDs)(4, platforms, NULL) == CL_SUCCESS &&
            platforms[index]);
    void *object = platforms[index];
    const api_function *table = ((struct api_object *)object)->dispatch;
    api_clSetKernelArg set =
        is_direct ? (api_clSetKernelArg)table[SLOT_clSetKernelArg] : FUNCTION(loader, clSetKernelArg);
    api_clEnqueueNDRangeKernel launch = is_direct
                                            ? (api_clEnqueueNDRangeKernel)table[SLOT_clEnqueueNDRangeKernel]
                                            : FUNCTION(loader, clEnqueueNDRangeKernel);
    const size_t size = 64;
    cl_int statuses = 0;
    double began = now();
    for (long i = 0; i < count; i += 2)
        statuses |=
            set(object, 0, sizeof size, &size) | launch(object, object, 1, NULL, &size, NULL, 0, NULL, NULL);
    require(statuses == CL_SUCCESS);
    printf("%.3f\n", (now() - began) / (double)count);
}

static void measure_query(void *loader, long count)
{
    api_clGetDeviceInfo query = FUNCTION(loader, clGetDeviceInfo);
    cl_platform_id platform;
    cl_device_id device;
    cl_device_type type;
    require(FUNCTION(loader, clGetPlatformIDs)(1, &platform, NULL) == CL_SUCCESS &&
            FUNCTION(loader, clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS);
    double began = now();
    for (long i = 0; i < count; i++)
        require(query(device, CL_DEVICE_TYPE, sizeof type, &type, NULL) == CL_SUCCESS);
    printf("%.3f\n", (now() - began) / (double)count);
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "start") == 0)
        measure_start(open_library(argv[2]));
    else if (argc >= 3 && strcmp(argv[1], "open") == 0)
        measure_open(argv + 2);
    else if (argc >= 5 && strcmp(argv[1], "call") == 0)
        measure_call(open_library(argv[2]), strtoul(argv[3], NULL, 10), strtol(argv[4], NULL, 10), argc > 5);
    else if (argc == 4 && strcmp(argv[1], "query") == 0)
        measure_query(open_library(argv[2]), strtol(argv[3], NULL, 10));
    else
        return 2;
    return 0;
}

/* working_devices LOADER: prints the loader's name, and each device on which a queue works. Any loader will
 * do. */
#include "api/api.h"

#include <dlfcn.h>
#include <stdio.h>

enum { MOST = 64, LOADER_NAME = 3 };

static void *loader;
#define CALL(name) ((api_##name)dlsym(loader, #name))

static void print_if_it_works(cl_device_id device)
{
    char name[256];
    cl_context context = CALL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = context ? CALL(clCreateCommandQueue)(context, device, 0, NULL) : NULL;
    if (queue && CALL(clFinish)(queue) == CL_SUCCESS &&
        CALL(clGetDeviceInfo)(device, CL_DEVICE_NAME, sizeof name, name, NULL) == CL_SUCCESS)
        printf("device: %s\n", name);
}

int main(int argc, char **argv)
{
    typedef cl_int (*loader_info)(cl_uint, size_t, void *, size_t *);
    cl_platform_id platforms[MOST] = {0};
    char name[256] = "";
    if (argc != 2 || !(loader = dlopen(argv[1], RTLD_LAZY | RTLD_GLOBAL)))
        return 2;
    CALL(clGetPlatformIDs)(MOST, platforms, NULL);
    loader_info info = (loader_info)CALL(clGetExtensionFunctionAddress)("clGetICDLoaderInfoOCLICD");
    if (info) /* ocl-icd hands the question to a driver without a suffix. */
        info(LOADER_NAME, sizeof name, name, NULL);
    printf("loader: %s\n", name);
    for (size_t p = 0; p < MOST && platforms[p]; p++) {
        cl_device_id devices[MOST] = {0};
        CALL(clGetDeviceIDs)(platforms[p], CL_DEVICE_TYPE_ALL, MOST, devices, NULL);
        for (size_t d = 0; d < MOST && devices[d]; d++)
            print_if_it_works(devices[d]);
    }
    return 0;
}

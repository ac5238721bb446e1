/* Scenarios that any system can play, on fake drivers. */
#include "client.h"

#include <pthread.h>

SCENARIO(list)
{
    list_platforms();
}

SCENARIO(nothing)
{
}

static void print_records(void)
{
    clGetDiscoveryRecordCLUTCH_fn get =
        (clGetDiscoveryRecordCLUTCH_fn)clGetExtensionFunctionAddress(CLUTCH_GET_RECORD_NAME);
    const clutch_record *record;
    CHECK(get);
    for (cl_uint i = 0; (record = get(i)); i++) {
        CHECK(record->size == sizeof *record && *record->reason);
        printf("%s=%s%s: %s\n", *record->name ? record->name : record->path, record->verdict_name,
               record->is_problem ? "!" : "", record->reason);
    }
}

SCENARIO(report)
{
    list_platforms();
    print_records();
}

SCENARIO(defaults)
{
    cl_device_id device;
    printf("default: %s\n", platform_name(NULL));
    cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_DEFAULT, NULL, NULL, NULL);
    OK(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, NULL));
    printf("context: %s\n", device_string(device, CL_DEVICE_NAME));
    OK(clReleaseContext(context));
    OK(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL));
    printf("device: %s\n", device_string(device, CL_DEVICE_NAME));
}

SCENARIO(devices)
{
    cl_platform_id platforms[8];
    cl_device_id devices[8];
    cl_uint platform_count = 0, count;
    clGetPlatformIDs(8, platforms, &platform_count);
    printf("devices:");
    for (cl_uint p = 0; p < platform_count; p++) {
        OK(clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 8, devices, &count));
        for (cl_uint d = 0; d < count; d++)
            printf(" %s", device_string(devices[d], CL_DEVICE_NAME));
    }
    printf("\n");
}

SCENARIO(only_cpus_are_visible)
{
    cl_device_id device;
    cl_uint count = 9;
    cl_int status;
    CHECK(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_GPU, 1, &device, &count) == CL_DEVICE_NOT_FOUND && count == 0);
    CHECK(!clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU, NULL, NULL, &status) &&
          status == CL_DEVICE_NOT_FOUND);
    CHECK(clGetDeviceIDs(NULL, 1 << 20, 1, &device, NULL) == CL_INVALID_DEVICE_TYPE);
    CHECK(clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, 0, &device, NULL) == CL_INVALID_VALUE);
}

SCENARIO(bad_arguments)
{
    cl_platform_id platforms[2] = {0};
    cl_uint count = 0;
    cl_int status;
    CHECK(clGetPlatformIDs(0, platforms, &count) == CL_INVALID_VALUE);
    CHECK(clGetPlatformIDs(1, NULL, NULL) == CL_INVALID_VALUE);
    OK(clGetPlatformIDs(1, platforms, &count));
    CHECK(platforms[0] && !platforms[1] && count == 2);
    struct session session = open_session(platforms[0]);
    const cl_context_properties strangers[] = {0, 0x7770, (cl_context_properties)&count,
                                               (cl_context_properties)session.device};
    for (size_t i = 0; i < sizeof strangers / sizeof *strangers; i++) {
        const cl_context_properties properties[] = {CL_CONTEXT_INTEROP_USER_SYNC, 0, CL_CONTEXT_PLATFORM,
                                                    strangers[i], 0};
        CHECK(!clCreateContext(properties, 1, &session.device, NULL, NULL, &status) &&
              status == CL_INVALID_PLATFORM);
        CHECK(!clCreateContextFromType(properties, CL_DEVICE_TYPE_ALL, NULL, NULL, &status) &&
              status == CL_INVALID_PLATFORM);
    }
    CHECK(!clCreateContext(NULL, 0, NULL, NULL, NULL, &status) && status == CL_INVALID_VALUE);
    CHECK(clWaitForEvents(0, NULL) == CL_INVALID_VALUE);
    OK(clUnloadCompiler());
    close_session(session);
}

SCENARIO(extensions)
{
    const char *(*who)(void) = (const char *(*)(void))clGetExtensionFunctionAddress(arguments[0]);
    printf("by suffix: %s\n", who ? who() : "none");
    who = (const char *(*)(void))clGetExtensionFunctionAddressForPlatform(platform_at(1), "clWhoAmI");
    printf("by platform: %s\n", who ? who() : "none");
    CHECK(!clGetExtensionFunctionAddress(NULL) && !clGetExtensionFunctionAddress("clIcdGetPlatformIDsKHR"));
    CHECK(!clGetExtensionFunctionAddressForPlatform(NULL, NULL) &&
          !clGetExtensionFunctionAddressForPlatform(NULL, "clX"));

    typedef cl_int(CL_API_CALL * info)(cl_uint, size_t, void *, size_t *);
    info loader_info = (info)clGetExtensionFunctionAddress("clGetICDLoaderInfoOCLICD");
    char text[64];
    size_t size;
    OK(loader_info(3, sizeof text, text, &size));
    CHECK(strcmp(text, "Clutch") == 0 && size == sizeof "Clutch");
    OK(loader_info(1, sizeof text, text, NULL));
    CHECK(strcmp(text, "OpenCL 3.1") == 0);
    CHECK(loader_info(5, 0, NULL, NULL) == CL_INVALID_VALUE &&
          loader_info(1, 2, text, NULL) == CL_INVALID_VALUE);
}

/* slots [PLATFORM]: the status of a few calls that drivers often lack. */
SCENARIO(slots)
{
    struct session session =
        open_session(platform_at(arguments[0] ? (cl_uint)strtoul(arguments[0], NULL, 10) : 0));
    cl_int status;
    size_t size = 1;
    cl_command_queue queue =
        clCreateCommandQueueWithProperties(session.context, session.device, NULL, &status);
    printf("flush=%d queue=%d", clFlush(session.queue), status);
    printf(" retain=%d",
           ((api_clRetainDeviceEXT)clGetExtensionFunctionAddress("clRetainDeviceEXT"))(session.device));
    api_clGetKernelSuggestedLocalWorkSize suggest =
        (api_clGetKernelSuggestedLocalWorkSize)fake_loader_function("clGetKernelSuggestedLocalWorkSize");
    printf(" suggest=%d\n", suggest(session.queue, NULL, 1, NULL, &size, &size));
    CHECK(queue ? clReleaseCommandQueue(queue) == CL_SUCCESS : status != CL_SUCCESS);
    close_session(session);
}

SCENARIO(route)
{
    struct session session = open_session(platform_at(0));
    printf("route: %s\n", device_string(session.device, CL_DEVICE_VENDOR));
    OK(clFlush(session.queue));
    close_session(session);
}

SCENARIO(invented_handles)
{
    printf("invented: %d %d\n", clFinish((cl_command_queue)0xBAD00), clFinish(NULL));
}

SCENARIO(add)
{
    clAddDriverCLUTCH_fn add = (clAddDriverCLUTCH_fn)clGetExtensionFunctionAddress(CLUTCH_ADD_DRIVER_NAME);
    cl_platform_id first = NULL;
    clGetPlatformIDs(1, &first, NULL);
    CHECK(add && add(NULL, NULL) == CL_INVALID_VALUE);
    for (; *arguments; arguments++) {
        const clutch_record *record;
        cl_int status = add(*arguments, &record);
        printf("added: %d %s\n", status, record->verdict_name);
    }
    CHECK(!first || first == platform_at(0));
    list_platforms();
    cl_uint count = 0;
    OK(clGetPlatformIDs(0, NULL, &count));
    struct session last = open_session(platform_at(first && count > 1));
    printf("flush=%d\n", clFlush(last.queue));
    close_session(last);
}

static void *race(void *expected)
{
    cl_uint count = 0;
    OK(clGetPlatformIDs(0, NULL, &count));
    CHECK(count == *(cl_uint *)expected);
    for (int i = 0; i < 10; i++)
        close_session(open_session(platform_at(count - 1)));
    return NULL;
}

SCENARIO(race)
{
    pthread_t threads[16];
    cl_uint expected = (cl_uint)strtoul(arguments[0], NULL, 10);
    for (size_t i = 0; i < 16; i++)
        CHECK(pthread_create(&threads[i], NULL, race, &expected) == 0);
    for (size_t i = 0; i < 16; i++)
        pthread_join(threads[i], NULL);
    list_platforms();
}

static struct session kept;

static void call_during_exit(void)
{
    if (!kept.queue)
        return;
    close_session(kept);
    kept = open_session(platform_at(0));
    printf("late call\n");
    fflush(stdout);
}

__attribute__((destructor)) static void call_from_destructor(void)
{
    call_during_exit();
}

SCENARIO(late_calls)
{
    atexit(call_during_exit);
    kept = open_session(platform_at(0));
}

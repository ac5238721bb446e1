/* A fake layer. It puts "NAME>" before CL_DEVICE_VENDOR, so that a call's route shows, answers
 * clFinish on invented handles itself, and prints its init and deinit. Options:
 *
 *   name=TEXT  fault=version|info|init|no-table|crash|build  slots=N  reenter=1  timed=1 */
#include "fake.h"

#include <sys/time.h>

enum { API_VERSION = 0x4240, NAME = 0x4241, LONGER_TABLE = 400, FIRST_REAL_ADDRESS = 0x100000 };

static const api_function *next;
static api_function table[LONGER_TABLE];

static cl_int CL_API_CALL device_info(cl_device_id device, cl_uint query, size_t room, void *out,
                                      size_t *size_out)
{
    api_clGetDeviceInfo below = (api_clGetDeviceInfo)next[SLOT_clGetDeviceInfo];
    char route[256];
    if (query != CL_DEVICE_VENDOR)
        return below(device, query, room, out, size_out);
    size_t used = (size_t)snprintf(route, sizeof route, "%s>", fake_option("name"));
    cl_int status = below(device, query, sizeof route - used, route + used, NULL);
    return status ? status : fake_answer(route, strlen(route) + 1, room, out, size_out);
}

static double last_finish_ms;

static double now_ms(void)
{
    struct timeval now;
    gettimeofday(&now, NULL);
    return (double)now.tv_sec * 1e3 + (double)now.tv_usec / 1e3;
}

static cl_int CL_API_CALL finish(cl_command_queue queue)
{
    if (*fake_option("timed"))
        last_finish_ms = now_ms();
    return (uintptr_t)queue < FIRST_REAL_ADDRESS ? CL_INVALID_QUEUE_PROPERTIES
                                                 : ((api_clFinish)next[SLOT_clFinish])(queue);
}

static cl_uint count_platforms(api_clGetPlatformIDs list)
{
    cl_uint count = 0;
    list(0, NULL, &count);
    return count;
}

static cl_int initialise(const char *style, cl_uint offered, const api_function *target, cl_uint *count,
                         const api_function **own)
{
    if (fake_option_is("fault", "crash"))
        abort();
    if (offered < API_SLOT_COUNT || fake_option_is("fault", "init"))
        return CL_INVALID_VALUE;
    next = target;
    if (*fake_option("reenter"))
        printf("%s sees %u and %u\n", fake_option("name"), count_platforms((api_clGetPlatformIDs)next[0]),
               count_platforms((api_clGetPlatformIDs)fake_loader_function("clGetPlatformIDs")));
    table[SLOT_clGetDeviceInfo] = (api_function)device_info;
    if (fake_option_is("fault", "build"))
        table[SLOT_clBuildProgram] = abort;
    table[SLOT_clFinish] = (api_function)finish;
    table[SLOT_clFlush] = (api_function)fake_loader_function("clFlush"); /* would loop if it were kept */
    *count = *fake_option("slots") ? (cl_uint)strtoul(fake_option("slots"), NULL, 10) : API_SLOT_COUNT;
    for (size_t slot = *count < API_SLOT_COUNT ? *count : API_SLOT_COUNT; slot < LONGER_TABLE; slot++)
        table[slot] = abort;
    *own = fake_option_is("fault", "no-table") ? NULL : table;
    printf("%s init %s\n", fake_option("name"), style);
    return CL_SUCCESS;
}

FAKE_EXPORT cl_int CL_API_CALL clGetLayerInfo(cl_uint query, size_t room, void *out, size_t *size_out)
{
    fake_read_options();
    const cl_uint version = fake_option_is("fault", "version") ? 200 : 100;
    if (query == NAME)
        return fake_answer(fake_option("name"), strlen(fake_option("name")) + 1, room, out, size_out);
    return query == API_VERSION && !fake_option_is("fault", "info")
               ? fake_answer(&version, sizeof version, room, out, size_out)
               : CL_INVALID_VALUE;
}

FAKE_EXPORT cl_int CL_API_CALL clInitLayer(cl_uint offered, const api_function *target, cl_uint *count,
                                           const api_function **own)
{
    return initialise("old", offered, target, count, own);
}

#ifndef OLD_STYLE
FAKE_EXPORT cl_int CL_API_CALL clInitLayerWithProperties(cl_uint offered, const api_function *target,
                                                         cl_uint *count, const api_function **own,
                                                         const cl_properties *properties)
{
    return properties && *properties ? CL_INVALID_PROPERTY : initialise("new", offered, target, count, own);
}

FAKE_EXPORT cl_int CL_API_CALL clDeinitLayer(void)
{
    if (*fake_option("timed"))
        printf("quiet for 20 ms: %s\n", now_ms() - last_finish_ms >= 20 ? "yes" : "no");
    printf("%s deinit with %u\n", fake_option("name"), count_platforms((api_clGetPlatformIDs)next[0]));
    fflush(stdout);
    return CL_SUCCESS;
}
#endif

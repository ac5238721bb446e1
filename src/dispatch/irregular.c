/* The functions whose first argument does not simply select the driver. */
#include "base/keep.h"
#include "discover/listing.h"
#include "discover/visible.h"
#include "dispatch/dispatch.h"

#include <stdlib.h>

enum { MOST_PROPERTY_WORDS = 64 };

cl_int CL_API_CALL checked_clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms,
                                            cl_uint *num_platforms)
{
    if (platforms ? !num_entries : !num_platforms)
        return CL_INVALID_VALUE;
    cl_uint count = (cl_uint)dispatch_host.discovery->listed.count;
    void *const *listed = dispatch_host.discovery->listed.items;
    for (cl_uint i = 0; platforms && i < count && i < num_entries; i++)
        platforms[i] = ((const struct platform *)listed[i])->handle;
    if (num_platforms)
        *num_platforms = count;
    return count ? CL_SUCCESS : keep_ran_out() ? CL_OUT_OF_HOST_MEMORY : CL_PLATFORM_NOT_FOUND_KHR;
}

static const struct platform *known_platform(const void *handle)
{
    return index_find_address(&dispatch_host.discovery->platform_by_handle, handle);
}

static const struct platform *filtered_platform(cl_platform_id handle)
{
    return visible_is_on() ? known_platform(handle) : NULL;
}

cl_int CL_API_CALL checked_clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type,
                                          cl_uint num_entries, cl_device_id *devices, cl_uint *num_devices)
{
    platform = platform ? platform : listing_default(dispatch_host.discovery);
    const struct platform *filtered = filtered_platform(platform);
    /* While a driver's devices are being chosen, it may ask for them itself. */
    if (filtered && filtered->visible_devices.count)
        return visible_device_ids(filtered, device_type, num_entries, devices, num_devices);
    api_clGetDeviceIDs function = (api_clGetDeviceIDs)dispatch_resolve(platform, SLOT_clGetDeviceIDs);
    return function ? function(platform, device_type, num_entries, devices, num_devices)
                    : CL_INVALID_PLATFORM;
}

/* A platform in a property list is only an integer, and programs expect CL_INVALID_PLATFORM for a
 * bad one. One that we do not know may still be another loader's. */
static bool is_platform(const void *handle)
{
    const api_function *entries;
    api_function start[SLOT_clGetPlatformInfo + 1];
    struct os_module module;
    if (known_platform(handle))
        return true;
    return !dispatch_host.discovery->sole_table && os_read_memory((void *)&entries, handle, sizeof entries) &&
           !index_find_address(&dispatch_host.discovery->table_by_slots, entries) &&
           os_read_memory(start, entries, sizeof start) &&
           ((uintptr_t)start[0] == API_ICD2_TAG ||
            os_module_at((void *)start[SLOT_clGetPlatformInfo], &module));
}

/* Whether the list names a platform. `*platform` is then that, or NULL if it is none. */
static bool names_platform(const cl_context_properties *properties, cl_platform_id *platform)
{
    for (; properties && properties[0]; properties += 2) {
        if (properties[0] == CL_CONTEXT_PLATFORM) {
            *platform = is_platform((void *)properties[1]) ? (cl_platform_id)properties[1] : NULL;
            return true;
        }
    }
    return false;
}

cl_context CL_API_CALL checked_clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                                               const cl_device_id *devices, api_context_notify pfn_notify,
                                               void *user_data, cl_int *errcode_ret)
{
    cl_platform_id platform = NULL;
    if (names_platform(properties, &platform) && !platform)
        return api_no_object(CL_INVALID_PLATFORM, errcode_ret);
    if (!num_devices || !devices)
        return api_no_object(CL_INVALID_VALUE, errcode_ret);
    const void *selector = platform && devices[0] ? (const void *)platform : devices[0];
    api_clCreateContext function = (api_clCreateContext)dispatch_resolve(selector, SLOT_clCreateContext);
    return function ? function(properties, num_devices, devices, pfn_notify, user_data, errcode_ret)
                    : api_no_object(CL_INVALID_DEVICE, errcode_ret);
}

static cl_context create_on_visible(const struct platform *platform, const cl_context_properties *properties,
                                    cl_device_type type, api_context_notify notify, void *user_data,
                                    cl_int *errcode_ret)
{
    cl_uint room = (cl_uint)platform->visible_devices.count, count = 0;
    cl_device_id *devices = calloc(room + 1, sizeof(cl_device_id));
    cl_int status =
        devices ? visible_device_ids(platform, type, room + 1, devices, &count) : CL_OUT_OF_HOST_MEMORY;
    /* A context made from a type leaves out the devices that are not available, and fails only if all are. */
    cl_uint usable = 0;
    for (cl_uint i = 0; status == CL_SUCCESS && i < count; i++)
        if (visible_is_available(platform, devices[i]))
            devices[usable++] = devices[i];
    if (status == CL_SUCCESS && !usable)
        status = CL_DEVICE_NOT_AVAILABLE;
    cl_context context = status == CL_SUCCESS ? checked_clCreateContext(properties, usable, devices, notify,
                                                                        user_data, errcode_ret)
                                              : api_no_object(status, errcode_ret);
    free(devices);
    return context;
}

static cl_context create_naming_platform(api_clCreateContextFromType function, cl_platform_id platform,
                                         const cl_context_properties *properties, cl_device_type type,
                                         api_context_notify notify, void *user_data, cl_int *errcode_ret)
{
    cl_context_properties completed[MOST_PROPERTY_WORDS] = {CL_CONTEXT_PLATFORM,
                                                            (cl_context_properties)platform};
    for (size_t i = 0; properties && properties[i]; i += 2) {
        if (i + 4 >= COUNT_OF(completed))
            return api_no_object(CL_INVALID_PROPERTY, errcode_ret);
        memcpy(&completed[i + 2], &properties[i], 2 * sizeof *properties);
    }
    return function(completed, type, notify, user_data, errcode_ret);
}

cl_context CL_API_CALL checked_clCreateContextFromType(const cl_context_properties *properties,
                                                       cl_device_type device_type,
                                                       api_context_notify pfn_notify, void *user_data,
                                                       cl_int *errcode_ret)
{
    cl_platform_id handle = listing_default(dispatch_host.discovery);
    bool is_named = names_platform(properties, &handle);
    api_clCreateContextFromType function =
        (api_clCreateContextFromType)dispatch_resolve(handle, SLOT_clCreateContextFromType);
    if (!function)
        return api_no_object(CL_INVALID_PLATFORM, errcode_ret);
    const struct platform *platform = known_platform(handle);
    if (filtered_platform(handle))
        return create_on_visible(platform, properties, device_type, pfn_notify, user_data, errcode_ret);
    if (is_named)
        return function(properties, device_type, pfn_notify, user_data, errcode_ret);

    /* A context reports the properties that it was given, so the platform is added only for a driver
     * that would take another of its own, or that will not choose at all (NVIDIA's). */
    if (platform->driver->handles[0] == handle) {
        cl_int status = CL_SUCCESS;
        cl_context context = function(properties, device_type, pfn_notify, user_data, &status);
        if (errcode_ret)
            *errcode_ret = status;
        if (context || status != CL_INVALID_PLATFORM)
            return context;
    }
    return create_naming_platform(function, handle, properties, device_type, pfn_notify, user_data,
                                  errcode_ret);
}

cl_int CL_API_CALL checked_clGetGLContextInfoKHR(const cl_context_properties *properties, cl_uint param_name,
                                                 size_t param_value_size, void *param_value,
                                                 size_t *param_value_size_ret)
{
    cl_platform_id platform = listing_default(dispatch_host.discovery);
    names_platform(properties, &platform);
    api_clGetGLContextInfoKHR function =
        (api_clGetGLContextInfoKHR)dispatch_resolve(platform, SLOT_clGetGLContextInfoKHR);
    return function ? function(properties, param_name, param_value_size, param_value, param_value_size_ret)
                    : CL_INVALID_PLATFORM;
}

/* cl_khr_icd makes this do nothing, since nothing selects a driver. */
cl_int CL_API_CALL checked_clUnloadCompiler(void)
{
    return CL_SUCCESS;
}

cl_int CL_API_CALL checked_clWaitForEvents(cl_uint num_events, const cl_event *event_list)
{
    if (!num_events || !event_list)
        return CL_INVALID_VALUE;
    api_function function = gates_pass(&inner_gates, event_list[0], SLOT_clWaitForEvents);
    if (!function)
        function = dispatch_resolve(event_list[0], SLOT_clWaitForEvents);
    return function ? ((api_clWaitForEvents)function)(num_events, event_list) : CL_INVALID_EVENT;
}

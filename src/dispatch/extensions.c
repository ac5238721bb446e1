/* Finding functions by name. */
#include "base/span.h"
#include "discover/listing.h"
#include "dispatch/dispatch.h"
#include "dispatch/stubs.h"

static unsigned extension_slot(const char *name)
{
    unsigned slot = 0;
    while (slot < API_SLOT_COUNT &&
           (api_rows[slot].linkage == LINKAGE_CORE || strcmp(api_name(slot), name) != 0))
        slot++;
    return slot;
}

/* cl_loader_info. Its constants are missing from older headers. */
static cl_int CL_API_CALL loader_info(cl_uint query, size_t room, void *out, size_t *size_out)
{
    static const char answers[][24] = {"OpenCL 3.1", CLUTCH_VERSION, "Clutch", "The Clutch authors"};
    if (query < 1 || query > COUNT_OF(answers))
        return CL_INVALID_VALUE;
    size_t size = strlen(answers[query - 1]) + 1;
    if (out && room < size)
        return CL_INVALID_VALUE;
    if (out)
        memcpy(out, answers[query - 1], size);
    if (size_out)
        *size_out = size;
    return CL_SUCCESS;
}

static const clutch_record *CL_API_CALL get_record(cl_uint index)
{
    return list_at(&dispatch_host.discovery->records, index);
}

static void *own_function(const char *name)
{
    return strcmp(name, "clGetICDLoaderInfoOCLICD") == 0 ? (void *)loader_info
           : strcmp(name, CLUTCH_GET_RECORD_NAME) == 0   ? (void *)get_record
           : strcmp(name, CLUTCH_ADD_DRIVER_NAME) == 0   ? (void *)dispatch_host.add_driver
                                                         : NULL;
}

static void *function_by_suffix(const char *name)
{
    const struct platform *platform;
    size_t length = strlen(name);
    os_enter_isolated();
    /* A driver without a suffix is asked last, so that it hides no other's functions. */
    for (int without_suffix = 0; without_suffix < 2; without_suffix++) {
        LIST_EACH (platform, &dispatch_host.discovery->listed) {
            size_t suffix_length = strlen(platform->suffix);
            if ((suffix_length == 0) != without_suffix || suffix_length > length ||
                !platform->driver->look_up || strcmp(name + length - suffix_length, platform->suffix) != 0)
                continue;
            void *function = platform->driver->look_up(name);
            if (function)
                return function;
        }
    }
    return NULL;
}

void *CL_API_CALL checked_clGetExtensionFunctionAddress(const char *func_name)
{
    /* Passing on a driver's clIcd* functions would make this loader look like a driver. */
    if (!func_name || starts_with(func_name, "clIcd"))
        return NULL;
    void *function = own_function(func_name);
    function = function ? function : (void *)stub_by_name(extension_slot(func_name));
    return function ? function : function_by_suffix(func_name);
}

void *CL_API_CALL checked_clGetExtensionFunctionAddressForPlatform(cl_platform_id platform,
                                                                   const char *func_name)
{
    void *own = func_name ? own_function(func_name) : NULL;
    platform = platform ? platform : listing_default(dispatch_host.discovery);
    api_function look_up = dispatch_resolve(platform, SLOT_clGetExtensionFunctionAddressForPlatform);
    if (own || !func_name || !look_up)
        return own;
    unsigned slot = extension_slot(func_name);
    if (slot < API_SLOT_COUNT && dispatch_resolve(platform, slot) != api_refusals[slot])
        return (void *)stub_by_name(slot);

    void *function = ((api_clGetExtensionFunctionAddressForPlatform)look_up)(platform, func_name);
    const struct platform *known = index_find_address(&dispatch_host.discovery->platform_by_handle, platform);
    /* Drivers older than OpenCL 1.2 have only the look-up without a platform. */
    if (known && known->driver->look_up &&
        look_up == api_refusals[SLOT_clGetExtensionFunctionAddressForPlatform])
        function = known->driver->look_up(func_name);
    if (known)
        function = (void *)library_unbind(&known->driver->library, func_name, (api_function)function);
    return function ? function : (void *)stub_by_name(slot);
}

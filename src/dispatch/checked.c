/* The checked path: for a handle or a function that the gates do not let through. */
#include "discover/listing.h"
#include "dispatch/dispatch.h"

api_function dispatch_resolve(const void *handle, unsigned slot)
{
    if (dispatch_host.discovery->sole_table ? !handle : !api_is_object(handle))
        return NULL;
    api_function function = table_resolve(dispatch_host.discovery, handle, slot);
    return function ? function : api_refusals[slot];
}
api_function dispatch_check(unsigned slot, void **handle)
{
    if (!*handle && api_rows[slot].kinds[0] == ARG_PLATFORM)
        *handle = listing_default(dispatch_host.discovery);
    api_function function = dispatch_resolve(*handle, slot);
    if (function)
        return function;
    *handle = NULL; /* which the stand-in answers with the error for a bad handle */
    return api_refusals[slot];
}

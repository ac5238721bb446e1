/* What stands in for a function that cannot be called. */
#ifndef CLUTCH_API_REFUSALS_H
#define CLUTCH_API_REFUSALS_H

#include "api/api.h"

/* No object lies in the first page of memory. */
#define API_HIGHEST_NON_HANDLE ((uintptr_t)4095)

/* Whether the handle and its table are at least not NULL. */
static inline bool api_is_object(const void *handle)
{
    const struct api_object *object = handle;
    return (uintptr_t)object > API_HIGHEST_NON_HANDLE && (uintptr_t)object->dispatch > API_HIGHEST_NON_HANDLE;
}

/* Functions that only fail, each in its own way: for a NULL handle, or else with CL_INVALID_OPERATION. They
 * never read a handle. */
extern const api_function api_refusals[API_SLOT_COUNT];

#endif

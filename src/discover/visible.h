/* OCL_ICD_VISIBLE_DEVICES. */
#ifndef CLUTCH_DISCOVER_VISIBLE_H
#define CLUTCH_DISCOVER_VISIBLE_H

#include "config/settings.h"
#include "discover/platform.h"

enum { MOST_DEVICES_OF_A_PLATFORM = 1024 };

static inline bool visible_is_on(void)
{
    return settings.values[OCL_ICD_VISIBLE_DEVICES] != NULL;
}

/* Decides which of the platform's devices are shown, and says whether any is. Devices are numbered
 * across a driver's platforms, from `*next_index` on. */
bool visible_choose(struct platform *platform, cl_uint *next_index);
void visible_report_unmatched(const struct discovery *discovery, struct entries *entries);

/* clGetDeviceIDs for the devices that are shown. */
cl_int visible_device_ids(const struct platform *platform, cl_device_type type, cl_uint room,
                          cl_device_id *devices, cl_uint *count);

/* Whether the driver calls the device available, as a context made from a type needs its devices to be. */
bool visible_is_available(const struct platform *platform, cl_device_id device);

#endif

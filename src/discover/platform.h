/* Checking the platforms that a driver offers. */
#ifndef CLUTCH_DISCOVER_PLATFORM_H
#define CLUTCH_DISCOVER_PLATFORM_H

#include "base/list.h"
#include "discover/table.h"

struct device_counts {
    cl_uint gpus, cpus, all;
};

struct platform {
    cl_platform_id handle;
    const struct driver *driver;
    const struct table *table;
    api_clGetPlatformInfo get_info;
    const char *suffix;
    size_t arrival;
    bool is_counted; /* Counting starts the devices, so it is done only if something depends on it. */
    struct device_counts devices;
    struct list visible_devices; /* of struct visible_device, if OCL_ICD_VISIBLE_DEVICES is set */
};

/* Adds the driver's usable platforms to `accepted`, and decides its entry. */
void platforms_accept(const struct driver *driver, struct list *accepted);

/* A kept copy of one of the platform's strings, or NULL. */
const char *platform_string(const struct platform *platform, cl_platform_info query);

/* Asks the driver itself, whatever is hidden from programs. */
cl_int platform_device_ids(const struct platform *platform, cl_device_type type, cl_uint room,
                           cl_device_id *devices, cl_uint *count);

#endif

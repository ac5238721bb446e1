/* Starting one driver. */
#ifndef CLUTCH_DISCOVER_DRIVER_H
#define CLUTCH_DISCOVER_DRIVER_H

#include "discover/library.h"
#include "discover/stage.h"

#define ICD_ENTRY_POINT "clIcdGetPlatformIDsKHR"

enum { MOST_PLATFORMS_OF_A_DRIVER = 1024 };

typedef void *(CL_API_CALL *icd2_function_lookup)(cl_platform_id, const char *);
typedef cl_int(CL_API_CALL *icd2_data_setter)(cl_platform_id, void *);

struct driver {
    struct discovery *discovery;
    struct entry *entry;
    struct library library;
    api_clGetExtensionFunctionAddress look_up;
    cl_uint handle_count; /* the platforms that it offers, before any is checked */
    cl_platform_id *handles;
};

/* Opens the library. On failure, decides the entry and gives NULL. The first time that it meets a plain
 * library, it only marks the entry as one, and gives NULL too. */
struct driver *driver_open(struct discovery *discovery, struct entry *entry);
/* Asks for the platforms with the function of that name. On failure, decides the entry. */
bool driver_list_platforms(struct driver *driver, const char *entry_point);

/* An entry point, which drivers may export, or hand out by name, or both. */
api_function driver_function(const struct driver *driver, const char *name);

/* Copies a driver's memory, if it is mapped. */
bool driver_read(const struct driver *driver, void *copy, const void *address, size_t size);

#endif

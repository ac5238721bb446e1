/* A device's limits, versions, extensions and features: all that is needed to imitate it. */
#ifndef CLUTCH_CLI_PROPERTIES_H
#define CLUTCH_CLI_PROPERTIES_H

#include "api/api.h"

/* Calls `take` with OpenCL's name for each property that the device answers, and with its value in JSON. */
void properties_each(cl_device_id device, void (*take)(const char *name, const char *json));

/* The answer to a query for text, without the blanks around it; "" if there is none. */
const char *device_string(cl_device_id device, cl_device_info query);

#endif

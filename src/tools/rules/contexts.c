/* Rules for platforms, devices and contexts. */
#include "tools/rules/inquiry.h"

static cl_int no_platform(struct inquiry *q)
{
    if (q->status != CL_PLATFORM_NOT_FOUND_KHR)
        return CL_SUCCESS;
    return broken(q, q->status, "the loader found no OpenCL driver that works; `clutch doctor` says why");
}

static cl_int device_type(struct inquiry *q)
{
    const number known = 2 * CL_DEVICE_TYPE_CUSTOM - 1, type = NUMBER(device_type);
    if (!HAS(device_type) || (type && !(type & ~known)) || (cl_uint)type == CL_DEVICE_TYPE_ALL)
        return CL_SUCCESS;
    return broken(q, CL_INVALID_DEVICE_TYPE, "device_type is %s, which is not a set of CL_DEVICE_TYPE_ bits",
                  name_of_value(q, ARG_DEVICE_TYPE, type));
}

/* Gives false if the context's properties name none. */
static bool named_platform(const struct inquiry *q, void **platform)
{
    struct property properties[16];
    unsigned count =
        q->call->row->made == ARG_CONTEXT ? read_properties(q, properties, COUNT_OF(properties)) : 0;
    for (unsigned i = 0; i < count; i++) {
        *platform = (void *)(uintptr_t)properties[i].value;
        if (properties[i].name == CL_CONTEXT_PLATFORM)
            return true;
    }
    return false;
}

static bool is_known_platform(void *handle)
{
    struct object *object = objects_find(handle);
    bool is_platform = object && object->kind == ARG_PLATFORM;
    object_unpin(object);
    return is_platform;
}

static cl_int bad_platform(struct inquiry *q)
{
    void *platform;
    if ((q->status != CL_INVALID_PLATFORM && q->status != CL_INVALID_PROPERTY) ||
        !named_platform(q, &platform) || is_known_platform(platform))
        return CL_SUCCESS;
    struct object *object = objects_find(platform);
    const char *what = object ? name_of(q, object) : platform ? "unknown" : "NULL";
    object_unpin(object);
    return broken(q, q->status,
                  "the value of CL_CONTEXT_PLATFORM is %s, and not a platform that clGetPlatformIDs gave",
                  what);
}

/* One of the devices for a new context, if it is a known one. */
static cl_device_id listed_device(const struct inquiry *q, size_t index)
{
    uint64_t value = 0;
    peek_number(POINTER(devices), index, sizeof(void *), &value);
    struct object *object = objects_find((void *)(uintptr_t)value);
    cl_device_id device = held(object, ARG_DEVICE) ? object->handle : NULL;
    object_unpin(object);
    return device;
}

static cl_int mixed_platforms(struct inquiry *q)
{
    void *platform = NULL;
    bool is_named = IS(clCreateContext) && named_platform(q, &platform);
    /* A value that is no platform breaks another rule, which has another error. */
    if (is_named && !is_known_platform(platform))
        return CL_SUCCESS;
    for (size_t i = 0; IS(clCreateContext) && i < NUMBER(num_devices) && i < MOST_DEVICES; i++) {
        cl_device_id device = listed_device(q, i);
        number own;
        if (!ask_device(device, CL_DEVICE_PLATFORM, &own))
            return CL_SUCCESS;
        if ((is_named || i) && (void *)(uintptr_t)own != platform)
            return dangerous(q, CL_INVALID_DEVICE, "devices[%zu], %s, is of another platform than %s", i,
                             name_of_device(q, device),
                             is_named ? "the one in CL_CONTEXT_PLATFORM" : "devices[0]");
        platform = (void *)(uintptr_t)own;
    }
    return CL_SUCCESS;
}

static cl_int device_unavailable(struct inquiry *q)
{
    number is_available;
    for (size_t i = 0; IS(clCreateContext) && i < NUMBER(num_devices) && i < MOST_DEVICES; i++)
        if (ask_device(listed_device(q, i), CL_DEVICE_AVAILABLE, &is_available) && !is_available)
            return broken(q, CL_DEVICE_NOT_AVAILABLE, "devices[%zu], %s, reports that it is not available", i,
                          name_of_device(q, listed_device(q, i)));
    return CL_SUCCESS;
}

static number partition_item(const struct inquiry *q, size_t index)
{
    uint64_t value = 0;
    return IS(clCreateSubDevices) && q->device &&
                   peek_number(POINTER(properties), index, sizeof(intptr_t), &value)
               ? value
               : 0;
}

static cl_int partition_scheme(struct inquiry *q)
{
    cl_device_partition_property schemes[16] = {0};
    if (!IS(clCreateSubDevices) || !q->device ||
        BELOW(clGetDeviceInfo)(q->device, CL_DEVICE_PARTITION_PROPERTIES, sizeof schemes, schemes, NULL) !=
            CL_SUCCESS)
        return CL_SUCCESS;
    for (size_t i = 0; i < COUNT_OF(schemes) && schemes[i]; i++)
        if ((number)schemes[i] == partition_item(q, 0))
            return CL_SUCCESS;
    return broken(q, CL_INVALID_VALUE,
                  "%s cannot be partitioned by %s; CL_DEVICE_PARTITION_PROPERTIES lists the ways",
                  name_of_device(q, q->device), name_of_value(q, ARG_ENUM, partition_item(q, 0)));
}

static cl_int partition_size(struct inquiry *q)
{
    number scheme = partition_item(q, 0), units, wanted = partition_item(q, 1), parts = 1;
    if ((scheme != CL_DEVICE_PARTITION_EQUALLY && scheme != CL_DEVICE_PARTITION_BY_COUNTS) ||
        !ask_device(q->device, CL_DEVICE_MAX_COMPUTE_UNITS, &units))
        return CL_SUCCESS;
    for (; scheme == CL_DEVICE_PARTITION_BY_COUNTS && wanted && parts < 4096 &&
           partition_item(q, (size_t)parts + 1);
         parts++)
        wanted = sum(wanted, partition_item(q, (size_t)parts + 1));
    if (!wanted || wanted > units)
        return broken(
            q, scheme == CL_DEVICE_PARTITION_EQUALLY ? CL_INVALID_VALUE : CL_INVALID_DEVICE_PARTITION_COUNT,
            "the partition asks for %llu compute units, and %s has %llu", wanted,
            name_of_device(q, q->device), units);
    parts = scheme == CL_DEVICE_PARTITION_EQUALLY ? units / wanted : parts;
    if (POINTER(out_devices) && NUMBER(num_devices) < parts)
        return broken(q, CL_INVALID_VALUE,
                      "the partition makes %llu sub-devices, but out_devices has room for %llu", parts,
                      NUMBER(num_devices));
    return CL_SUCCESS;
}

static cl_int no_host_timer(struct inquiry *q)
{
    number platform;
    cl_ulong resolution = 0;
    if (q->status != CL_INVALID_OPERATION || !HAS(host_timestamp) ||
        !ask_device(q->device, CL_DEVICE_PLATFORM, &platform))
        return CL_SUCCESS;
    ASK(clGetPlatformInfo, (void *)(uintptr_t)platform, CL_PLATFORM_HOST_TIMER_RESOLUTION, sizeof resolution,
        &resolution);
    return resolution ? CL_SUCCESS
                      : broken(q, q->status,
                               "the platform has no host timer: its CL_PLATFORM_HOST_TIMER_RESOLUTION is 0");
}

const struct rule context_rules[] = {RULE_AFTER("no-platform", no_platform),
                                     RULE_AFTER("device-type", device_type),
                                     RULE_AFTER("context-platform", bad_platform),
                                     RULE("devices-of-two-platforms", mixed_platforms),
                                     RULE_AFTER("device-unavailable", device_unavailable),
                                     RULE_AFTER("partition-scheme", partition_scheme),
                                     RULE("partition-size", partition_size),
                                     RULE_AFTER("no-host-timer", no_host_timer),
                                     END_OF_RULES};

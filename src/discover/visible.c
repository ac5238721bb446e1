#include "discover/visible.h"

#include "base/keep.h"
#include "discover/stage.h"

enum { TRACKED_CHOICES = 64 };

struct visible_device {
    cl_device_id handle;
    cl_device_type type;
    bool is_shown, is_default;
};

/* A bit for each of the variable's first elements, set once it has matched a device. */
static uint64_t matched_choices;

static cl_device_type type_of(cl_device_id device)
{
    cl_device_type type = 0;
    api_function get_info =
        device ? table_resolve((const struct api_object *)device, SLOT_clGetDeviceInfo) : NULL;
    if (get_info)
        ((api_clGetDeviceInfo)get_info)(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    return type;
}

static struct visible_device *all_devices(const struct platform *platform, cl_uint *count)
{
    if (platform_device_ids(platform, CL_DEVICE_TYPE_ALL, 0, NULL, count) != CL_SUCCESS || !*count)
        return NULL;
    *count = *count < MOST_DEVICES_OF_A_PLATFORM ? *count : MOST_DEVICES_OF_A_PLATFORM;
    cl_device_id *handles = keep_bytes(*count * sizeof(cl_device_id)), preferred = NULL;
    struct visible_device *devices = keep_bytes(*count * sizeof *devices);
    if (!handles || !devices ||
        platform_device_ids(platform, CL_DEVICE_TYPE_ALL, *count, handles, NULL) != CL_SUCCESS)
        return NULL;
    platform_device_ids(platform, CL_DEVICE_TYPE_DEFAULT, 1, &preferred, NULL);
    for (cl_uint i = 0; i < *count; i++)
        devices[i] = (struct visible_device){handles[i], type_of(handles[i]), false, handles[i] == preferred};
    return devices;
}

static bool matches(const struct device_choice *choice, const struct platform *platform, cl_device_type type,
                    cl_uint index)
{
    if (choice->type)
        return (type & choice->type) != 0;
    return span_glob_matches(choice->driver, platform->driver->finding->record.name) &&
           (!choice->has_index || choice->index == index);
}

/* Devices come in the order in which the variable names them. */
bool visible_choose(struct platform *platform, cl_uint *next_index)
{
    cl_uint count = 0;
    stage_enter(platform->driver->finding, STAGE_DEVICES);
    struct visible_device *devices = all_devices(platform, &count);
    stage_leave();
    if (!devices)
        return false;

    struct span word;
    const char *list = settings.values[OCL_ICD_VISIBLE_DEVICES];
    for (unsigned position = 0; span_next_word(&list, &word); position++) {
        struct device_choice choice;
        settings_parse_device_choice(word, &choice);
        for (cl_uint i = 0; i < count; i++) {
            if (!devices[i].handle || !matches(&choice, platform, devices[i].type, *next_index + i))
                continue;
            matched_choices |= position < TRACKED_CHOICES ? (uint64_t)1 << position : 0;
            if (!devices[i].is_shown)
                devices[i].is_shown = list_append(&platform->visible_devices, &devices[i]);
        }
    }
    *next_index += count;
    return platform->visible_devices.count > 0;
}

void visible_report_unmatched(struct findings *findings)
{
    struct span word;
    const char *list = settings.values[OCL_ICD_VISIBLE_DEVICES];
    for (unsigned position = 0; position < TRACKED_CHOICES && span_next_word(&list, &word); position++)
        if (!(matched_choices >> position & 1) && !span_is(word, "none"))
            settings_complain(findings, OCL_ICD_VISIBLE_DEVICES, "\"%.*s\" matches no device",
                              (int)word.length, word.start);
}

static const struct visible_device *default_device(const struct platform *platform)
{
    const struct visible_device *device;
    LIST_EACH (device, &platform->visible_devices)
        if (device->is_default)
            return device;
    return list_at(&platform->visible_devices, 0);
}

cl_int visible_device_ids(const struct platform *platform, cl_device_type type, cl_uint room,
                          cl_device_id *devices, cl_uint *count)
{
    const cl_device_type real_types =
        CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    if (type != CL_DEVICE_TYPE_ALL && (!type || type & ~(real_types | CL_DEVICE_TYPE_DEFAULT)))
        return CL_INVALID_DEVICE_TYPE;
    if (devices ? !room : !count)
        return CL_INVALID_VALUE;

    cl_uint found = 0;
    const struct visible_device *device,
        *preferred = type & CL_DEVICE_TYPE_DEFAULT ? default_device(platform) : NULL;
    LIST_EACH (device, &platform->visible_devices) {
        if (type != CL_DEVICE_TYPE_ALL && !(device->type & type & real_types) && device != preferred)
            continue;
        if (devices && found < room)
            devices[found] = device->handle;
        found++;
    }
    if (count)
        *count = found;
    return found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

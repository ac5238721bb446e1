#include "discover/visible.h"

#include "base/keep.h"

enum { TRACKED_CHOICES = 64 };

struct visible_device {
    cl_device_id handle;
    cl_device_type type;
    bool is_shown, is_default;
    bool is_among_all; /* Before OpenCL 3.0, CL_DEVICE_TYPE_ALL left custom devices out. */
};

static void ask_device(const struct platform *platform, cl_device_id device, cl_device_info query,
                       size_t size, void *answer)
{
    api_function get_info = device ? table_resolve(platform->driver->discovery,
                                                   (const struct api_object *)device, SLOT_clGetDeviceInfo)
                                   : NULL;
    if (get_info)
        ((api_clGetDeviceInfo)get_info)(device, query, size, answer, NULL);
}

bool visible_is_available(const struct platform *platform, cl_device_id device)
{
    cl_bool is_available = CL_TRUE;
    ask_device(platform, device, CL_DEVICE_AVAILABLE, sizeof is_available, &is_available);
    return is_available;
}

/* Adds the devices of that type that the list lacks. */
static void add_devices(const struct platform *platform, cl_device_type type, struct list *devices)
{
    cl_uint count = 0;
    if (platform_device_ids(platform, type, 0, NULL, &count) != CL_SUCCESS || !count)
        return;
    count = count < MOST_DEVICES_OF_A_PLATFORM ? count : MOST_DEVICES_OF_A_PLATFORM;
    cl_device_id *handles = keep_bytes(count * sizeof(cl_device_id)), preferred = NULL;
    if (!handles || platform_device_ids(platform, type, count, handles, NULL) != CL_SUCCESS)
        return;
    platform_device_ids(platform, CL_DEVICE_TYPE_DEFAULT, 1, &preferred, NULL);
    for (cl_uint i = 0; i < count; i++) {
        struct visible_device *device;
        bool is_new = true;
        LIST_EACH (device, devices)
            is_new &= type == CL_DEVICE_TYPE_ALL || device->handle != handles[i];
        if (!is_new || !(device = keep_bytes(sizeof *device)))
            continue;
        *device = (struct visible_device){.handle = handles[i],
                                          .is_default = handles[i] == preferred,
                                          .is_among_all = type == CL_DEVICE_TYPE_ALL};
        ask_device(platform, handles[i], CL_DEVICE_TYPE, sizeof device->type, &device->type);
        list_append(devices, device);
    }
}

static bool matches(const struct device_choice *choice, const struct platform *platform, cl_device_type type,
                    cl_uint index)
{
    if (choice->type)
        return (type & choice->type) != 0;
    return span_glob_matches(choice->driver, platform->driver->entry->record.name) &&
           (!choice->has_index || choice->index == index);
}

/* Devices come in the order in which the variable names them. */
bool visible_choose(struct platform *platform, cl_uint *next_index)
{
    struct discovery *discovery = platform->driver->discovery;
    struct list devices = {.capacity = 0};
    stage_enter(discovery, platform->driver->entry, STAGE_DEVICES);
    add_devices(platform, CL_DEVICE_TYPE_ALL, &devices);
    add_devices(platform, CL_DEVICE_TYPE_CUSTOM, &devices);
    stage_leave(discovery);

    struct span word;
    const char *list = settings.values[OCL_ICD_VISIBLE_DEVICES];
    for (unsigned position = 0; span_next_word(&list, &word); position++) {
        struct device_choice choice;
        settings_parse_device_choice(word, &choice);
        struct visible_device *device;
        LIST_EACH (device, &devices) {
            if (!device->handle ||
                !matches(&choice, platform, device->type, *next_index + (cl_uint)device_at))
                continue;
            discovery->matched_choices |= position < TRACKED_CHOICES ? (uint64_t)1 << position : 0;
            if (!device->is_shown)
                device->is_shown = list_append(&platform->visible_devices, device);
        }
    }
    *next_index += (cl_uint)devices.count;
    return platform->visible_devices.count > 0;
}

void visible_report_unmatched(const struct discovery *discovery, struct entries *entries)
{
    struct span word;
    const char *list = settings.values[OCL_ICD_VISIBLE_DEVICES];
    for (unsigned position = 0; position < TRACKED_CHOICES && span_next_word(&list, &word); position++)
        if (!(discovery->matched_choices >> position & 1) && !span_is(word, "none"))
            settings_complain(entries, OCL_ICD_VISIBLE_DEVICES, "\"%.*s\" matches no device",
                              (int)word.length, word.start);
}

/* The driver's own default, if that is shown. A custom device may be the default only if it is the only one.
 */
static const struct visible_device *default_device(const struct platform *platform)
{
    const struct visible_device *device, *first_ordinary = NULL;
    LIST_EACH (device, &platform->visible_devices) {
        if (device->is_default)
            return device;
        if (!first_ordinary && !(device->type & CL_DEVICE_TYPE_CUSTOM))
            first_ordinary = device;
    }
    return first_ordinary || platform->visible_devices.count > 1 ? first_ordinary
                                                                 : list_at(&platform->visible_devices, 0);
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
        if (type == CL_DEVICE_TYPE_ALL ? !device->is_among_all
                                       : !(device->type & type & real_types) && device != preferred)
            continue;
        if (devices && found < room)
            devices[found] = device->handle;
        found++;
    }
    if (count)
        *count = found;
    return found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

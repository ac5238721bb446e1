/* Platforms without devices, and devices that do not work. */
#include "cli/doctor/doctor.h"

static bool is_pocl_without_linker(const struct seen_platform *platform, const struct seen_device *device)
{
    static const char *const signs[] = {"Final linking", "unable to execute command", "linker command failed",
                                        "/ld: ", "-ld: "};
    if (strcmp(platform->name, "Portable Computing Language") != 0 || strcmp(device->type, "cpu") != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(device->detail, signs[i]))
            return true;
    return strcmp(device->outcome, "build-failed") != 0 && !find_program("ld");
}

static void diagnose_device(struct checkup *checkup, const struct seen_platform *platform,
                            const struct seen_device *device)
{
    const char *subject = keep_format("%s (driver %s)", device->name, platform->driver->record.name);
    if (is_pocl_without_linker(platform, device))
        advise_linker(
            diagnose(checkup, PROBLEM, "no-linker", subject,
                     keep_format("pocl runs a linker, ld, for each kernel, and that is missing or fails: %s",
                                 device->detail),
                     ""),
            platform->driver);
    else
        diagnose(checkup, strcmp(device->outcome, "no-compiler") == 0 ? WARNING : PROBLEM, device->outcome,
                 subject, device->detail,
                 platform->driver->working_count ? "" : fix_by_sparing(checkup, platform->driver))
            ->remark = "Another version of the driver may work.";
}

static void diagnose_emptiness(struct checkup *checkup, const struct seen_platform *platform)
{
    const struct seen_record *driver = platform->driver;
    const char *fix = "", *remark = "";
    bool is_pocl = strcmp(platform->name, "Portable Computing Language") == 0;
    if (strcmp(platform->name, "rusticl") == 0 && !system_variable("RUSTICL_ENABLE")) {
        fix = "export RUSTICL_ENABLE=radeonsi,iris,llvmpipe";
        remark = "It shows only the devices that are named there.";
    } else if (is_pocl && system_variable("POCL_DEVICES")) {
        fix = "unset POCL_DEVICES";
    } else if (driver->device_count) {
        remark = "Another platform of this driver has a device.";
    } else if (diagnose_surroundings(checkup, driver)) {
        return;
    } else if (is_pocl) {
        fix = "POCL_DEBUG=err,warn clutch doctor";
        remark = "pocl should have the CPU. That makes it say what it lacks.";
    } else {
        fix = fix_by_sparing(checkup, driver);
        remark = *fix ? "Do that if this machine has no hardware for it." : "";
    }
    diagnose(checkup, PROBLEM, "no-device", record_label(&driver->record),
             keep_format("the platform \"%s\" has no device", platform->name), fix)
        ->remark = remark;
}

static bool is_same_gpu(const struct seen_device *a, const struct seen_device *b)
{
    return strcmp(a->type, "gpu") == 0 && strcmp(b->type, "gpu") == 0 &&
           ((*a->uuid && strcmp(a->uuid, b->uuid) == 0) ||
            (*a->pci_address && strcmp(a->pci_address, b->pci_address) == 0));
}

static void diagnose_twins(struct checkup *checkup, const struct seen_platform *platform,
                           const struct seen_device *device)
{
    const struct seen_platform *earlier;
    const struct seen_device *other;
    for (size_t i = 0; (earlier = list_at(&checkup->survey.platforms, i)) && earlier != platform; i++)
        LIST_EACH (other, &earlier->devices)
            if (earlier->driver != platform->driver && is_same_gpu(device, other))
                diagnose(checkup, WARNING, "same-gpu-twice", device->name,
                         keep_format("the drivers %s and %s both offer this GPU, so a program that uses all "
                                     "devices uses it twice",
                                     earlier->driver->record.name, platform->driver->record.name),
                         fix_by_leaving_out(platform->driver));
}

void diagnose_devices(struct checkup *checkup)
{
    const struct seen_platform *platform;
    const struct seen_device *device;
    const struct seen_record *tried = NULL;
    bool is_explained = false;
    LIST_EACH (platform, &checkup->survey.platforms) {
        const struct seen_record *driver = platform->driver;
        if (!tried || driver != tried)
            is_explained =
                driver->device_count
                    ? driver->working_count < driver->device_count && diagnose_conflict(checkup, driver)
                    : diagnose_mask(checkup, driver) || diagnose_conflict(checkup, driver);
        tried = driver;
        if (!platform->devices.count && !is_explained)
            diagnose_emptiness(checkup, platform);
        LIST_EACH (device, &platform->devices) {
            if (!device_works(device) && !is_explained)
                diagnose_device(checkup, platform, device);
            diagnose_twins(checkup, platform, device);
        }
    }
}

/* Platforms without devices, and devices that do not work. */
#include "cli/doctor/attempt/attempt.h"
#include "cli/doctor/causes/causes.h"
#include "cli/doctor/steps/steps.h"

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
    bool lacks_linker = is_pocl_without_linker(platform, device);
    struct diagnosis *diagnosis = diagnose(
        &checkup->diagnoses, strcmp(device->outcome, "no-compiler") == 0 ? WARNING : PROBLEM,
        lacks_linker ? "no-linker" : device->outcome,
        keep_format("%s (driver %s)", device->name, device->driver->record.name),
        lacks_linker
            ? keep_format("pocl runs a linker, ld, for each kernel, and that is missing or fails: %s",
                          device->detail)
            : device->detail);
    diagnosis->about = &device->driver->record;
    if (lacks_linker) {
        advise_linker(checkup, diagnosis, device->driver);
        return;
    }
    add_remark(diagnosis, "Another version of the driver may work.");
    if (!device->driver->working_count)
        try_leaving_out(checkup, diagnosis, device->driver);
}

static void diagnose_twins(struct checkup *checkup, const struct seen_device *device)
{
    const struct seen_device *other;
    for (size_t i = 0; (other = list_at(&checkup->survey.devices, i)) != device; i++) {
        if (other->driver == device->driver || !is_same_gpu(device, other))
            continue;
        struct diagnosis *diagnosis = diagnose(
            &checkup->diagnoses, WARNING, "same-gpu-twice", device->name,
            keep_format(
                "the drivers %s and %s both offer this GPU, so a program that uses all devices uses it twice",
                other->driver->record.name, device->driver->record.name));
        diagnosis->about = &device->driver->record;
        try_leaving_out(checkup, diagnosis, device->driver);
    }
}

static void diagnose_driver(struct checkup *checkup, const struct seen_record *driver)
{
    const struct seen_platform *platform;
    const struct seen_device *device;
    bool is_explained = driver->working_count < driver->device_count &&
                        (diagnose_clash(checkup, driver) || diagnose_conflict(checkup, driver) ||
                         diagnose_driver_setting(checkup, driver));
    LIST_EACH (platform, &checkup->survey.platforms) {
        if (platform->driver != driver)
            continue;
        const char *cause = keep_format("the platform \"%s\" has no device", platform->name);
        if (!driver->device_count) {
            diagnose_emptiness(checkup, driver, "no-device", cause);
            return;
        }
        if (!platform->devices.count)
            add_remark(diagnose_record(checkup, DETAIL, "no-device", &driver->record, cause),
                       "Another platform of this driver has a device.");
        LIST_EACH (device, &platform->devices) {
            if (!device_works(device) && !is_explained)
                diagnose_device(checkup, platform, device);
            diagnose_twins(checkup, device);
        }
    }
}

void diagnose_devices(struct checkup *checkup)
{
    const struct seen_record *seen;
    LIST_EACH (seen, &checkup->survey.records)
        if (seen->record.kind == CLUTCH_KIND_DRIVER && seen->record.verdict == CLUTCH_LOADED)
            diagnose_driver(checkup, seen);
}

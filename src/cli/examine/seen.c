#include "cli/examine/seen.h"

struct seen_record *survey_record(const struct survey *survey, int id)
{
    struct seen_record *seen;
    LIST_EACH (seen, &survey->records)
        if (seen->id == id)
            return seen;
    return NULL;
}

bool has_fallen(const struct seen_record *seen)
{
    return seen->record.verdict == CLUTCH_CRASHED || seen->record.verdict == CLUTCH_HUNG;
}

const char *symptom_of(const struct survey *survey, const struct seen_record *driver)
{
    const struct seen_device *device;
    LIST_EACH (device, &survey->devices)
        if (device->driver == driver && !device_works(device))
            return device->detail;
    return driver->record.verdict == CLUTCH_LOADED ? "it has no device" : driver->record.reason;
}

bool is_same_gpu(const struct seen_device *a, const struct seen_device *b)
{
    return strcmp(a->type, "gpu") == 0 && strcmp(b->type, "gpu") == 0 &&
           ((*a->uuid && strcmp(a->uuid, b->uuid) == 0) ||
            (*a->pci_address && strcmp(a->pci_address, b->pci_address) == 0));
}

bool device_works(const struct seen_device *device)
{
    return strcmp(device->outcome, "ok") == 0;
}

unsigned survey_count_working(const struct survey *survey)
{
    const struct seen_record *seen;
    unsigned count = 0;
    LIST_EACH (seen, &survey->records)
        count += seen->working_count;
    return count;
}

bool survey_has_working_device(const struct survey *survey)
{
    return survey_count_working(survey) > 0;
}

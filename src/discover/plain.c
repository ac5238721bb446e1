#include "discover/plain.h"

#include "base/keep.h"
#include "discover/listing.h"

bool plain_is_needed(struct discovery *discovery, struct entry *entry)
{
    struct platform *platform;
    LIST_EACH (platform, &discovery->listed)
        if (discovery->is_finished || listing_count_devices(platform).all)
            return entry_decide(entry, CLUTCH_NOT_NEEDED,
                                "it is no ICD, and so could only be used alone, but %s has a %s",
                                record_label(&platform->driver->entry->record),
                                discovery->is_finished ? "platform" : "device");
    return true;
}

static bool has_device(const struct driver *driver, const struct table *table)
{
    api_clGetDeviceIDs list = (api_clGetDeviceIDs)table->functions[SLOT_clGetDeviceIDs];
    stage_enter(driver->discovery, driver->entry, STAGE_DEVICES);
    for (cl_uint i = 0, count = 0; i < driver->handle_count; i++)
        if (list(driver->handles[i], CL_DEVICE_TYPE_ALL, 0, NULL, &count) == CL_SUCCESS && count)
            return true;
    return entry_decide(driver->entry, CLUTCH_NO_PLATFORM, "it is no ICD, and has no device");
}

void plain_start(struct driver *driver)
{
    struct discovery *discovery = driver->discovery;
    struct entry *entry = driver->entry;
    struct list accepted = {.capacity = 0};
    const struct table *table = table_of_plain(driver);
    /* This comes first, since the dynamic linker may send the library's calls to itself through us. */
    discovery->sole_table = table;
    if (!table)
        entry_decide(entry, CLUTCH_OUT_OF_MEMORY, "there was no memory to load it");
    else if (driver_list_platforms(driver, "clGetPlatformIDs") && has_device(driver, table))
        platforms_accept(driver, &accepted);
    if (!accepted.count) {
        discovery->sole_table = NULL;
        return;
    }
    entry->record.reason = keep_format("%s; it is no ICD, and so the only driver", entry->record.reason);
    discovery->listed.count = 0;
    listing_add(discovery, &accepted);
}

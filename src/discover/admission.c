#include "discover/admission.h"

#include "discover/clashes.h"
#include "discover/listing.h"
#include "discover/plain.h"
#include "discover/selection.h"

bool discovery_was_interrupted(const struct discovery *discovery, struct entry *entry)
{
    const struct entry *interrupted = discovery->interrupted;
    if (!interrupted || strcmp(record_label(&interrupted->record), record_label(&entry->record)) != 0)
        return false;
    entry_decide(entry, CLUTCH_HUNG, "another thread was starting it when this process was forked");
    return true;
}

static bool is_needed(struct discovery *discovery, struct entry *entry)
{
    struct platform *platform;
    if (discovery->sole_table)
        return entry_decide(entry, CLUTCH_NOT_NEEDED, "%s is no ICD, and so must stay the only driver",
                            record_label(&discovery->sole_table->driver->entry->record));
    if (entry->is_plain)
        return plain_is_needed(discovery, entry);
    LIST_EACH (platform, &discovery->listed) {
        const struct entry *other = platform->driver->entry;
        if (entry->source.is_fallback && !other->source.is_fallback && listing_count_devices(platform).all)
            return entry_decide(entry, CLUTCH_NOT_NEEDED, "it is a fallback, and %s has a device",
                                record_label(&other->record));
    }
    return true;
}

bool admission_allows(struct discovery *discovery, struct entry *entry)
{
    return is_driver_candidate(entry) && !discovery_was_interrupted(discovery, entry) &&
           selection_before_start(discovery, entry) && is_needed(discovery, entry) &&
           clashes_leave_room_for(discovery, entry);
}

void admission_start(struct discovery *discovery, struct entry *entry)
{
    struct list accepted = {.capacity = 0};
    uint64_t began = os_monotonic_ns();
    struct driver *driver = driver_open(discovery, entry);
    if (driver && entry->is_plain)
        plain_start(driver);
    else if (driver && driver_list_platforms(driver, ICD_ENTRY_POINT))
        platforms_accept(driver, &accepted);
    stage_leave(discovery);
    entry->record.start_ns = os_monotonic_ns() - began;
    listing_add(discovery, &accepted);
}

#include "discover/admission.h"

#include "discover/clashes.h"
#include "discover/listing.h"
#include "discover/plain.h"
#include "discover/selection.h"

bool discovery_was_interrupted(const struct discovery *discovery, struct finding *finding)
{
    const struct finding *interrupted = discovery->interrupted;
    if (!interrupted || strcmp(record_label(&interrupted->record), record_label(&finding->record)) != 0)
        return false;
    finding_decide(finding, CLUTCH_HUNG, "another thread was starting it when this process was forked");
    return true;
}

static bool is_needed(struct discovery *discovery, struct finding *finding)
{
    struct platform *platform;
    if (discovery->sole_table)
        return finding_decide(finding, CLUTCH_NOT_NEEDED, "%s is no ICD, and so must stay the only driver",
                              record_label(&discovery->sole_table->driver->finding->record));
    if (finding->is_plain)
        return plain_is_needed(discovery, finding);
    LIST_EACH (platform, &discovery->listed) {
        const struct finding *other = platform->driver->finding;
        if (finding->source.is_fallback && !other->source.is_fallback && listing_count_devices(platform).all)
            return finding_decide(finding, CLUTCH_NOT_NEEDED, "it is a fallback, and %s has a device",
                                  record_label(&other->record));
    }
    return true;
}

bool admission_allows(struct discovery *discovery, struct finding *finding)
{
    return is_driver_candidate(finding) && !discovery_was_interrupted(discovery, finding) &&
           selection_before_start(discovery, finding) && is_needed(discovery, finding) &&
           clashes_leave_room_for(discovery, finding);
}

void admission_start(struct discovery *discovery, struct finding *finding)
{
    struct list accepted = {.capacity = 0};
    uint64_t began = os_monotonic_ns();
    struct driver *driver = driver_open(discovery, finding);
    if (driver && finding->is_plain)
        plain_start(driver);
    else if (driver && driver_list_platforms(driver, ICD_ENTRY_POINT))
        platforms_accept(driver, &accepted);
    stage_leave(discovery);
    finding->record.start_ns = os_monotonic_ns() - began;
    listing_add(discovery, &accepted);
}

#include "cli/drivers.h"

#include "config/settings.h"
#include "discover/discovery.h"

struct list driver_libraries(const char *loader)
{
    struct list libraries = {.capacity = 0}, fallbacks = {.capacity = 0};
    struct findings findings = {0};
    settings_read(&findings);
    discovery_list_candidates(&findings, loader);
    FINDINGS_EACH (finding, &findings)
        if (is_driver_candidate(finding) && *finding->located)
            list_append(finding->source.is_fallback ? &fallbacks : &libraries, finding->located);
    return libraries.count ? libraries : fallbacks;
}

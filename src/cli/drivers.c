#include "cli/drivers.h"

#include "config/settings.h"
#include "discover/home.h"
#include "discover/library.h"
#include "discover/search.h"

struct list driver_libraries(const char *loader)
{
    struct list libraries = {.capacity = 0};
    struct findings findings = {0};
    home_pretend(loader);
    settings_read(&findings);
    search_drivers(&findings);
    const char *selected = settings.values[OCL_ICD_SELECT], *disabled = settings.values[OCL_ICD_DISABLE];
    for (struct finding *finding = findings.first; finding; finding = finding->next) {
        if (finding->is_decided || (selected && !any_glob_matches(selected, finding->record.name)) ||
            (disabled && any_glob_matches(disabled, finding->record.name)))
            continue;
        library_locate(finding);
        if (finding->file_state == OS_LIBRARY_FINE)
            list_append(&libraries, finding->located);
    }
    return libraries;
}

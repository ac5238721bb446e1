#include "discover/isolation.h"

#include "config/settings.h"
#include "os/path.h"

static bool is_named(const struct entry *entry, const char *folder)
{
    return any_glob_matches(settings.values[OCL_ICD_ISOLATE], entry->record.name) ||
           (folder && os_file_kind(path_join(folder, entry->record.name)) == OS_REGULAR);
}

/* A second name for the library must not load it a second time, outside the namespace. */
static void mark_library(const struct entries *entries, struct entry *named)
{
    named->is_isolated = true;
    ENTRIES_EACH(entry, entries)
    if (is_driver_candidate(entry) && path_is_same_file(entry->located, named->located))
        entry->is_isolated = true;
}

void isolation_choose(struct entries *entries)
{
    const char *folder = settings_isolation_folder();
    folder = folder && os_file_kind(folder) == OS_FOLDER ? folder : NULL;
    ENTRIES_EACH(entry, entries)
    {
        if (!is_driver_candidate(entry) || entry->is_isolated || !is_named(entry, folder))
            continue;
        const char *obstacle = os_isolation_obstacle();
        if (obstacle) {
            settings_complain(entries, OCL_ICD_ISOLATE, "%s is not isolated: %s", entry->record.name,
                              obstacle);
            return;
        }
        mark_library(entries, entry);
    }
}

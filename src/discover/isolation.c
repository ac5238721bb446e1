#include "discover/isolation.h"

#include "config/settings.h"
#include "os/path.h"

static bool is_named(const struct finding *finding, const char *folder)
{
    return any_glob_matches(settings.values[OCL_ICD_ISOLATE], finding->record.name) ||
           (folder && os_file_kind(path_join(folder, finding->record.name)) == OS_REGULAR);
}

/* A second name for the library must not load it a second time, outside the namespace. */
static void mark_library(const struct findings *findings, struct finding *named)
{
    named->is_isolated = true;
    FINDINGS_EACH (finding, findings)
        if (is_driver_candidate(finding) && path_is_same_file(finding->located, named->located))
            finding->is_isolated = true;
}

void isolation_choose(struct findings *findings)
{
    const char *folder = settings_isolation_folder();
    folder = folder && os_file_kind(folder) == OS_FOLDER ? folder : NULL;
    FINDINGS_EACH (finding, findings) {
        if (!is_driver_candidate(finding) || finding->is_isolated || !is_named(finding, folder))
            continue;
        const char *obstacle = os_isolation_obstacle();
        if (obstacle) {
            settings_complain(findings, OCL_ICD_ISOLATE, "%s is not isolated: %s", finding->record.name,
                              obstacle);
            return;
        }
        mark_library(findings, finding);
    }
}

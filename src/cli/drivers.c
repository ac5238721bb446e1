#include "cli/drivers.h"

#include "config/settings.h"
#include "discover/discovery.h"
#include "discover/folder.h"
#include "discover/locate.h"
#include "discover/trust.h"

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

static bool refuse(const char *path, const char *objection)
{
    static struct list told;
    if (!has_string(&told, path) && list_append(&told, path))
        fail("note: %s is not used: %s", path, objection);
    return false;
}

bool is_trusted_guess(const char *path, const char *anchor)
{
    struct findings ignored = {0};
    settings_read(&ignored);
    const char *objection = trust_objection(path, anchor);
    return !objection || refuse(path, objection);
}

/* The loader takes a variable's folders as named by the user, and does not check them. We have only guessed.
 */
static bool has_only_trusted_drivers(const char *folder, const char *anchor)
{
    struct findings findings = {0};
    const struct folder_search search = {&findings, CLUTCH_KIND_DRIVER, NULL};
    settings_read(&findings);
    folder_read_shared(&search, folder,
                       (struct source){.origin = ORIGIN_PROGRAM, .anchor = anchor, .is_optional = true});
    locate_all(&findings, NULL);
    FINDINGS_EACH (finding, &findings)
        if (finding->is_decided && finding->record.verdict == CLUTCH_UNTRUSTED)
            return refuse(folder, finding->record.reason);
    return true;
}

void add_vendors_folder(const char *folder, const char *anchor, bool is_fallback)
{
    static const char name[] = "OCL_ICD_EXTRA_VENDORS";
    struct list elements = {.capacity = 0};
    struct span element;
    folder = path_real(folder) && has_only_trusted_drivers(folder, anchor) ? path_real(folder) : NULL;
    if (!folder || strchr(folder, os_list_separator))
        return;
    if (!is_fallback)
        list_append(&elements, folder);
    for (const char *list = system_variable(name); span_next(&list, os_list_separator, &element);)
        if (is_fallback || strcmp(keep_span(element.start, element.length), folder) != 0)
            list_append(&elements, keep_span(element.start, element.length));
    if (!has_string(&elements, folder)) {
        if (!has_string(&elements, "")) /* which stands for the rest of the default path */
            list_append(&elements, "");
        list_append(&elements, folder);
    }
    system_set_variable(name, joined(&elements, keep_span(&os_list_separator, 1)));
}

const char *driver_names(void)
{
    struct findings findings = {0};
    struct list names = {.capacity = 0};
    settings_read(&findings);
    discovery_list_candidates(&findings, own_loader());
    FINDINGS_EACH (finding, &findings)
        if (finding->record.kind == CLUTCH_KIND_DRIVER && !has_string(&names, finding->record.name))
            list_append(&names, finding->record.name);
    return joined(&names, " ");
}

#include "cli/drivers.h"

#include "config/settings.h"
#include "discover/discovery.h"
#include "discover/folder.h"
#include "discover/locate.h"
#include "discover/trust.h"

struct list driver_libraries(const char *loader)
{
    struct list libraries = {.capacity = 0}, fallbacks = {.capacity = 0};
    struct entries entries = {0};
    settings_read(&entries);
    discovery_list_candidates(&entries, loader);
    ENTRIES_EACH(entry, &entries)
    if (is_driver_candidate(entry) && *entry->located)
        list_append(entry->source.is_fallback ? &fallbacks : &libraries, entry->located);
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
    struct entries ignored = {0};
    settings_read(&ignored);
    const char *objection = trust_objection(path, anchor);
    return !objection || refuse(path, objection);
}

/* The loader takes a variable's folders as named by the user, and does not check them. We have only guessed.
 */
static bool has_only_trusted_drivers(const char *folder, const char *anchor)
{
    struct entries entries = {0};
    const struct folder_search search = {&entries, CLUTCH_KIND_DRIVER, NULL};
    settings_read(&entries);
    folder_read_shared(&search, folder,
                       (struct source){.origin = ORIGIN_PROGRAM, .anchor = anchor, .is_optional = true});
    locate_all(&entries, NULL);
    ENTRIES_EACH(entry, &entries)
    if (entry->is_decided && entry->record.verdict == CLUTCH_UNTRUSTED)
        return refuse(folder, entry->record.reason);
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
    struct entries entries = {0};
    struct list names = {.capacity = 0};
    settings_read(&entries);
    discovery_list_candidates(&entries, own_loader());
    ENTRIES_EACH(entry, &entries)
    if (entry->record.kind == CLUTCH_KIND_DRIVER && !has_string(&names, entry->record.name))
        list_append(&names, entry->record.name);
    return joined(&names, " ");
}

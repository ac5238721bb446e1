#include "discover/folder.h"

#include "base/keep.h"
#include "base/list.h"
#include "base/span.h"
#include "discover/entry.h"
#include "os/os.h"
#include "os/path.h"

#include <errno.h>

enum { MOST_MISNAMED = 32 };

struct listing {
    const struct folder_search *search;
    bool is_shared;
    struct list wanted, misnamed;
};

/* As an editor or a browser may have saved it: pocl.icd.txt, pocl.txt, pocl.conf, or just pocl.
 * Copies that someone has set aside on purpose are not meant. */
static bool looks_misnamed(const char *name)
{
    static const char endings[][6] = {".txt", ".conf", ".cfg", ".ini", ".idc", ".json", " "};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (span_ends_with(span_of(name), endings[i]))
            return !strstr(name, ".so") && !strstr(name, ".dll");
    return false;
}

static void collect(const char *name, void *context)
{
    struct listing *listing = context;
    const char *extension = entry_extension(listing->search->kind);
    if (listing->search->only) {
        if (strcmp(name, listing->search->only) == 0)
            list_append(&listing->wanted, listing->search->only);
    } else if (span_ends_with(span_of(name), extension)) {
        list_append(&listing->wanted, keep_string(name));
    } else if (!listing->is_shared && name[0] != '.' && listing->misnamed.count < MOST_MISNAMED &&
               (looks_misnamed(name) || strstr(name, extension) || !strchr(name, '.'))) {
        list_append(&listing->misnamed, keep_string(name));
    }
}

static void note_misnamed(const struct folder_search *search, const char *path, const char *origin)
{
    const char *name = path_leaf(path);
    if (os_file_kind(path) != OS_REGULAR || starts_with(name, "README"))
        return;
    struct finding *finding =
        findings_add(search->findings, search->kind, keep_span(name, strcspn(name, ".")), origin);
    finding->record.path = path;
    finding_decide(finding, CLUTCH_WRONG_EXTENSION, "it is not read, because its name does not end in %s",
                   entry_extension(search->kind));
    finding->record.is_problem = looks_misnamed(name);
}

static bool was_searched(const struct findings *findings, const char *path)
{
    for (const struct finding *finding = findings->first; finding; finding = finding->next)
        if (finding->record.kind == CLUTCH_KIND_FOLDER && !*finding->record.name &&
            strcmp(finding->record.path, path) == 0)
            return true;
    return false;
}

void folder_read(const struct folder_search *search, const char *path, const char *origin, unsigned flags)
{
    /* Only the few default folders are compared, which keeps the time linear. */
    if (search->findings->file_count > MOST_ENTRIES ||
        (flags & FOLDER_OPTIONAL && !search->only && was_searched(search->findings, path)))
        return;
    struct finding *folder =
        findings_add(search->findings, CLUTCH_KIND_FOLDER, search->only ? search->only : "", origin);
    struct listing listing = {.search = search, .is_shared = flags & FOLDER_SHARED};
    folder->record.path = path;
    folder->is_optional = flags & FOLDER_OPTIONAL;
    int error = *path ? os_list_folder(path, collect, &listing) : ENOMEM;
    if (error == ENOMEM)
        keep_note_shortage();
    if (error == ENOENT) {
        finding_decide(folder, CLUTCH_NOT_FOUND, "no such folder");
        return;
    }
    /* The files that were listed before an error are still used. */
    const char *found = keep_format("%u %s file%s", (unsigned)listing.wanted.count,
                                    search->only ? search->only : entry_extension(search->kind),
                                    listing.wanted.count == 1 ? "" : "s");
    if (error && listing.wanted.count)
        finding_decide(folder, CLUTCH_UNREADABLE, "listing it failed after %s: %s", found, strerror(error));
    else if (error)
        finding_decide(folder, error == ENOMEM ? CLUTCH_OUT_OF_MEMORY : CLUTCH_UNREADABLE, "%s",
                       strerror(error));
    else
        finding_decide(folder, CLUTCH_SEARCHED, "%s", found);

    const char *name;
    list_sort_strings(&listing.wanted);
    list_sort_strings(&listing.misnamed);
    LIST_EACH (name, &listing.wanted)
        if (!entry_add_file(search->findings, search->kind, path_join(path, name), origin))
            break;
    LIST_EACH (name, &listing.misnamed)
        note_misnamed(search, path_join(path, name), origin);
}

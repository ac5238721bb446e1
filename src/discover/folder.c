#include "discover/folder.h"

#include "base/keep.h"
#include "base/list.h"
#include "base/span.h"
#include "discover/entry.h"
#include "discover/trust.h"
#include "os/path.h"

#include <errno.h>

enum { MOST_OTHERS = 256, MOST_UNTRUSTED = 32 };

struct listing {
    const struct folder_search *search;
    bool is_shared;
    struct list wanted;
    struct list others; /* among them misnamed files, and links to folders */
};

/* As an editor or a browser may have saved it: pocl.icd.txt, pocl.txt, pocl.conf, or just pocl.
 * Copies that someone has set aside on purpose are not meant. */
static bool looks_misnamed(const char *name)
{
    static const char *const endings[] = {".txt", ".conf", ".cfg", ".ini", ".idc", ".json", " "};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (span_ends_with(span_of(name), endings[i]))
            return !strstr(name, ".so") && !strstr(name, ".dll");
    return false;
}

static void collect(const char *name, void *context)
{
    struct listing *listing = context;
    const char *only = listing->search->only, *extension = entry_extension(listing->search->kind);
    if (only ? strcmp(name, only) == 0 : span_ends_with(span_of(name), extension))
        list_append(&listing->wanted, keep_string(name));
    else if (!only && !listing->is_shared && name[0] != '.' && listing->others.count < MOST_OTHERS)
        list_append(&listing->others, keep_string(name));
}

static void note_misnamed(const struct folder_search *search, const char *path, struct source source)
{
    const char *name = path_leaf(path);
    bool may_be_meant =
        looks_misnamed(name) || strstr(name, entry_extension(search->kind)) || !strchr(name, '.');
    if (!may_be_meant || starts_with(name, "README"))
        return;
    struct entry *entry =
        entries_add(search->entries, search->kind, keep_span(name, strcspn(name, ".")), source);
    entry->record.path = path;
    entry_decide(entry, CLUTCH_WRONG_EXTENSION, "it is not read, because its name does not end in %s",
                 entry_extension(search->kind));
    entry->record.is_problem = looks_misnamed(name);
}

static bool was_searched(const struct entries *entries, const char *path)
{
    ENTRIES_EACH(entry, entries)
    if (entry->record.kind == CLUTCH_KIND_FOLDER && !*entry->record.name &&
        entry->record.verdict != CLUTCH_UNTRUSTED && strcmp(entry->record.path, path) == 0)
        return true;
    return false;
}

/* Decides the folder's own entry, and says whether its files are to be read. */
static bool list_folder(struct entry *folder, struct listing *listing)
{
    const char *path = folder->record.path, *only = listing->search->only;
    int error = *path ? os_list_folder(path, collect, listing) : ENOMEM;
    if (error == ENOMEM)
        keep_note_shortage();
    if (error == ENOENT)
        return entry_decide(folder, CLUTCH_NOT_FOUND, "no such folder");
    const char *objection = trust_objection(path, folder->source.anchor);
    if (objection) {
        entry_decide(folder, CLUTCH_UNTRUSTED, "%s", objection);
        folder->record.is_problem = listing->wanted.count > 0;
        return false;
    }
    if (error && !listing->wanted.count)
        return entry_decide(folder, error == ENOMEM ? CLUTCH_OUT_OF_MEMORY : CLUTCH_UNREADABLE, "%s",
                            strerror(error));
    /* The files that were listed before an error are still used. */
    const char *found = keep_format("%u %s file%s", (unsigned)listing->wanted.count,
                                    only ? only : entry_extension(listing->search->kind),
                                    listing->wanted.count == 1 ? "" : "s");
    if (error)
        entry_decide(folder, CLUTCH_UNREADABLE, "listing it failed after %s: %s", found, strerror(error));
    else
        entry_decide(folder, CLUTCH_SEARCHED, "%s", found);
    list_sort_strings(&listing->wanted);
    list_sort_strings(&listing->others);
    return true;
}

static bool read_files(const struct folder_search *search, const char *path, struct source source,
                       struct listing *listing)
{
    /* Only the few default folders are compared, which keeps the time linear. */
    if (search->entries->file_count > MOST_ENTRIES ||
        (source.is_optional && !search->only && was_searched(search->entries, path)))
        return false;
    struct entry *folder =
        entries_add(search->entries, CLUTCH_KIND_FOLDER, search->only ? search->only : "", source);
    folder->record.path = path;
    if (!list_folder(folder, listing))
        return false;

    const char *name;
    unsigned untrusted_count = 0;
    source.is_optional = false;
    LIST_EACH (name, &listing->wanted) {
        /* In a folder like /tmp, strangers must not be able to use up the limit on files. */
        const char *file = path_join(path, name), *objection = trust_objection(file, source.anchor);
        if (objection && untrusted_count++ < MOST_UNTRUSTED)
            entry_decide(entry_name_file(search->entries, search->kind, file, source), CLUTCH_UNTRUSTED, "%s",
                         objection);
        if (!objection && !entry_add_file(search->entries, search->kind, file, source))
            break;
    }
    return true;
}

/* conda's package ocl-icd-system is a link to the system's folder, and conda's loader follows it. A real
 * sub-folder is not read: that is where people put the files of drivers that they have turned off. */
static bool is_link_to_follow(const char *folder, const char *name, struct source source)
{
    const char *real_folder = path_real(folder), *target = path_real(path_join(folder, name));
    if (!real_folder || !target || strcmp(target, path_join(real_folder, name)) == 0 ||
        strcmp(target, real_folder) == 0)
        return false;
    /* On the default path, the system's folder has its own, later turn. */
    return origins[source.origin].is_standard || source.origin == ORIGIN_ADDED || !os_vendor_folders[0] ||
           !path_is_same_file(target, os_vendor_folders[0]);
}

void folder_read(const struct folder_search *search, const char *path, struct source source)
{
    struct listing listing = {.search = search};
    const char *name;
    if (!read_files(search, path, source, &listing))
        return;
    LIST_EACH (name, &listing.others) {
        const char *other = path_join(path, name);
        enum os_file_kind kind = os_file_kind(other);
        if (kind == OS_REGULAR)
            note_misnamed(search, other, source);
        else if (kind == OS_FOLDER && search->kind == CLUTCH_KIND_DRIVER &&
                 is_link_to_follow(path, name, source))
            folder_read_shared(search, other, source);
    }
}

void folder_read_shared(const struct folder_search *search, const char *path, struct source source)
{
    read_files(search, path, source, &(struct listing){.search = search, .is_shared = true});
}

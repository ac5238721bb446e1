#include "discover/entry.h"

#include "base/keep.h"
#include "base/span.h"
#include "discover/icd_text.h"
#include "os/os.h"
#include "os/path.h"

#include <errno.h>

const char *entry_extension(clutch_kind kind)
{
    return kind == CLUTCH_KIND_LAYER ? ".lay" : ".icd";
}

const char *entry_name_of_library(const char *library)
{
    const char *name = path_leaf(library);
    if (starts_with(name, "lib") && name[3] && name[3] != '.')
        name += strlen("lib");
    return keep_span(name, strcspn(name, "."));
}

/* Gives false if the new entry is decided already, for want of memory or because there are too many. */
static bool count_in(struct entries *entries, struct entry *entry)
{
    if (++entries->file_count > MOST_ENTRIES)
        return entry_decide(entry, CLUTCH_OVER_LIMIT,
                            "past the limit of %d files: this and all later ones are not read", MOST_ENTRIES);
    return !entry->is_decided;
}

static void set_library(struct entry *entry, const char *library)
{
    entry->written = entry->record.library = library;
    if (!*library) /* dlopen would take that for the program itself. */
        entry_decide(entry, CLUTCH_OUT_OF_MEMORY, "there was no memory for its path");
}

static void refuse_file(struct entry *entry, int error)
{
    if (error == EFBIG)
        entry_decide(entry, CLUTCH_OVER_LIMIT, "the file is larger than the limit of 64 KiB");
    else if (error == EISDIR || error == ENODEV || error == ENXIO)
        entry_decide(entry, CLUTCH_MALFORMED, "it is not a regular file");
    else if (error == ENOENT)
        entry_decide(entry, CLUTCH_NOT_FOUND, "no such file, or a link that leads nowhere");
    else
        entry_decide(entry, error == ENOMEM ? CLUTCH_OUT_OF_MEMORY : CLUTCH_UNREADABLE, "cannot read it: %s",
                     strerror(error));
}

void entry_interpret(struct entry *entry, const struct text *content)
{
    struct text library;
    text_init(&library);
    enum icd_content found = icd_parse(content->data, content->length, &library);
    if (found == ICD_LIBRARY || library.failed)
        set_library(entry, keep_text(&library));
    else if (found == ICD_BINARY)
        entry_decide(entry, CLUTCH_MALFORMED, "it is not text: it should hold a library's path on one line");
    else if (found == ICD_TOO_LONG)
        entry_decide(entry, CLUTCH_OVER_LIMIT, "its line is longer than the limit of %d bytes",
                     ICD_LONGEST_PATH);
    else if (starts_with(content->data, ICD_DISABLED_MARK))
        entry_decide(entry, CLUTCH_DISABLED, "turned off by `clutch disable`");
    else
        entry_decide(entry, CLUTCH_EMPTY, "it is empty, and so hides later files of the same name");
    entry->source.is_fallback |= found == ICD_LIBRARY && icd_is_fallback(content->data);
    text_free(&library);
}

struct entry *entry_name_file(struct entries *entries, clutch_kind kind, const char *path,
                              struct source source)
{
    struct span name = span_of(path_leaf(path));
    if (span_ends_with(name, entry_extension(kind)))
        name.length -= strlen(entry_extension(kind));
    struct entry *entry = entries_add(entries, kind, keep_span(name.start, name.length), source);
    entry->record.path = path;
    return entry;
}

struct entry *entry_add_file(struct entries *entries, clutch_kind kind, const char *path,
                             struct source source)
{
    if (entries->file_count > MOST_ENTRIES)
        return NULL;
    struct entry *entry = entry_name_file(entries, kind, path, source);
    if (!count_in(entries, entry))
        return entry;

    struct text content;
    text_init(&content);
    int error = *path ? os_read_file(path, ICD_LARGEST_FILE, &content) : ENOMEM;
    if (error)
        refuse_file(entry, error);
    else
        entry_interpret(entry, &content);
    text_free(&content);
    return entry;
}

struct entry *entry_add_library(struct entries *entries, clutch_kind kind, const char *library,
                                struct source source)
{
    if (entries->file_count > MOST_ENTRIES)
        return NULL;
    struct entry *entry = entries_add(entries, kind, entry_name_of_library(library), source);
    if (!count_in(entries, entry))
        return entry;
    if (strlen(library) > ICD_LONGEST_PATH) {
        entry->record.name = keep_format("%.40s...", library);
        entry_decide(entry, CLUTCH_OVER_LIMIT, "the path is longer than the limit of %d bytes",
                     ICD_LONGEST_PATH);
    } else {
        set_library(entry, library);
    }
    return entry;
}

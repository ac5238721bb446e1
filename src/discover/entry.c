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

/* Gives false if the new finding is decided already, for want of memory or because there are too many. */
static bool count_in(struct findings *findings, struct finding *finding)
{
    if (++findings->file_count > MOST_ENTRIES)
        return finding_decide(finding, CLUTCH_OVER_LIMIT,
                              "past the limit of %d files: this and all later ones are not read",
                              MOST_ENTRIES);
    return !finding->is_decided;
}

static void set_library(struct finding *finding, const char *library)
{
    finding->written = finding->record.library = library;
    if (!*library) /* dlopen would take that for the program itself. */
        finding_decide(finding, CLUTCH_OUT_OF_MEMORY, "there was no memory for its path");
}

static void refuse_file(struct finding *finding, int error)
{
    if (error == EFBIG)
        finding_decide(finding, CLUTCH_OVER_LIMIT, "the file is larger than the limit of 64 KiB");
    else if (error == EISDIR || error == ENODEV || error == ENXIO)
        finding_decide(finding, CLUTCH_MALFORMED, "it is not a regular file");
    else if (error == ENOENT)
        finding_decide(finding, CLUTCH_NOT_FOUND, "no such file, or a link that leads nowhere");
    else
        finding_decide(finding, error == ENOMEM ? CLUTCH_OUT_OF_MEMORY : CLUTCH_UNREADABLE,
                       "cannot read it: %s", strerror(error));
}

void entry_interpret(struct finding *finding, const struct text *content)
{
    struct text library;
    text_init(&library);
    enum icd_content found = icd_parse(content->data, content->length, &library);
    if (found == ICD_LIBRARY || library.failed)
        set_library(finding, keep_text(&library));
    else if (found == ICD_BINARY)
        finding_decide(finding, CLUTCH_MALFORMED,
                       "it is not text: it should hold a library's path on one line");
    else if (found == ICD_TOO_LONG)
        finding_decide(finding, CLUTCH_OVER_LIMIT, "its line is longer than the limit of %d bytes",
                       ICD_LONGEST_PATH);
    else if (starts_with(content->data, ICD_DISABLED_MARK))
        finding_decide(finding, CLUTCH_DISABLED, "turned off by `clutch disable`");
    else
        finding_decide(finding, CLUTCH_EMPTY, "it is empty, and so hides later files of the same name");
    finding->source.is_fallback |= found == ICD_LIBRARY && icd_is_fallback(content->data);
    text_free(&library);
}

struct finding *entry_name_file(struct findings *findings, clutch_kind kind, const char *path,
                                struct source source)
{
    struct span name = span_of(path_leaf(path));
    if (span_ends_with(name, entry_extension(kind)))
        name.length -= strlen(entry_extension(kind));
    struct finding *finding = findings_add(findings, kind, keep_span(name.start, name.length), source);
    finding->record.path = path;
    return finding;
}

struct finding *entry_add_file(struct findings *findings, clutch_kind kind, const char *path,
                               struct source source)
{
    if (findings->file_count > MOST_ENTRIES)
        return NULL;
    struct finding *finding = entry_name_file(findings, kind, path, source);
    if (!count_in(findings, finding))
        return finding;

    struct text content;
    text_init(&content);
    int error = *path ? os_read_file(path, ICD_LARGEST_FILE, &content) : ENOMEM;
    if (error)
        refuse_file(finding, error);
    else
        entry_interpret(finding, &content);
    text_free(&content);
    return finding;
}

struct finding *entry_add_library(struct findings *findings, clutch_kind kind, const char *library,
                                  struct source source)
{
    if (findings->file_count > MOST_ENTRIES)
        return NULL;
    struct finding *finding = findings_add(findings, kind, entry_name_of_library(library), source);
    if (!count_in(findings, finding))
        return finding;
    if (strlen(library) > ICD_LONGEST_PATH) {
        finding->record.name = keep_format("%.40s...", library);
        finding_decide(finding, CLUTCH_OVER_LIMIT, "the path is longer than the limit of %d bytes",
                       ICD_LONGEST_PATH);
    } else {
        set_library(finding, library);
    }
    return finding;
}

#include "discover/entry.h"

#include "base/keep.h"
#include "base/span.h"
#include "discover/home.h"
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

static struct finding *add_within_limit(struct findings *findings, clutch_kind kind, const char *name,
                                        const char *origin)
{
    if (findings->file_count > MOST_ENTRIES)
        return NULL;
    struct finding *finding = findings_add(findings, kind, name, origin);
    if (++findings->file_count > MOST_ENTRIES)
        finding_decide(finding, CLUTCH_OVER_LIMIT,
                       "past the limit of %d files: this and all later ones are not read", MOST_ENTRIES);
    return finding;
}

static const char *expand_origin(const char *library)
{
    static const char spellings[][11] = {"$ORIGIN/", "${ORIGIN}/"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (starts_with(library, spellings[i]) && home_folder())
            return path_join(home_folder(), library + strlen(spellings[i]));
    return library;
}

/* `file` is the one that names the library, or NULL. */
static void set_library(struct finding *finding, const char *library, const char *file)
{
    library = expand_origin(library);
    if (file && path_is_bare(library))
        finding->beside = path_join(path_folder(file), library);
    else if (file && !os_path_is_absolute(library))
        library = path_join(path_folder(file), library);
    finding->record.library = library;
    if (!*library) /* which dlopen would take for the program itself */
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

static void interpret(struct finding *finding, const struct text *content)
{
    struct text library;
    text_init(&library);
    enum icd_content found = icd_parse(content->data, content->length, &library);
    if (found == ICD_LIBRARY || library.failed)
        set_library(finding, keep_text(&library), finding->record.path);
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
    text_free(&library);
}

struct finding *entry_add_file(struct findings *findings, clutch_kind kind, const char *path,
                               const char *origin)
{
    struct span name = span_of(path_leaf(path));
    if (span_ends_with(name, entry_extension(kind)))
        name.length -= strlen(entry_extension(kind));
    struct finding *finding = add_within_limit(findings, kind, keep_span(name.start, name.length), origin);
    if (!finding)
        return NULL;
    finding->record.path = path;
    if (finding->is_decided)
        return finding;

    struct text content;
    text_init(&content);
    int error = *path ? os_read_file(path, ICD_LARGEST_FILE, &content) : ENOMEM;
    if (error)
        refuse_file(finding, error);
    else
        interpret(finding, &content);
    text_free(&content);
    return finding;
}

struct finding *entry_add_library(struct findings *findings, clutch_kind kind, const char *library,
                                  const char *origin)
{
    struct finding *finding = add_within_limit(findings, kind, entry_name_of_library(library), origin);
    if (!finding || finding->is_decided)
        return finding;
    if (strlen(library) > ICD_LONGEST_PATH) {
        finding->record.name = keep_format("%.40s...", library);
        finding_decide(finding, CLUTCH_OVER_LIMIT, "the path is longer than the limit of %d bytes",
                       ICD_LONGEST_PATH);
    } else {
        set_library(finding, library, NULL);
    }
    return finding;
}

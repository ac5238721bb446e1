/* The words are drop=PATH, and write=PATH followed by content=TEXT. */
#include "cli/examine/pretence.h"

#include "discover/entry.h"

void pretence_add(struct list *words, const char *path, const char *content)
{
    list_append(words, keep_format("%s=%s", content ? "write" : "drop", path));
    if (content)
        list_append(words, keep_format("content=%s", content));
}

static bool is_file_at(const struct finding *finding, const char *path)
{
    return finding->record.kind >= CLUTCH_KIND_DRIVER && strcmp(record_label(&finding->record), path) == 0;
}

static void drop(struct findings *findings, const char *path)
{
    struct finding *next = findings->first;
    findings->first = findings->last = NULL;
    for (struct finding *finding; (finding = next);) {
        next = finding->next;
        if (!is_file_at(finding, path))
            findings_append(findings, finding);
    }
}

/* The finding that a new file would follow: its folder's, or that of the last file there with an earlier
 * name. */
static struct finding *place_for(const struct findings *findings, const char *path)
{
    struct finding *place = NULL;
    FINDINGS_EACH (finding, findings) {
        const clutch_record *record = &finding->record;
        if (record->kind == CLUTCH_KIND_FOLDER
                ? !place && record->verdict != CLUTCH_UNTRUSTED &&
                      strcmp(record->path, path_folder(path)) == 0 &&
                      (!*record->name || strcmp(record->name, path_leaf(path)) == 0)
                : place && strcmp(path_folder(record->path), path_folder(path)) == 0 &&
                      strcmp(record->path, path) < 0)
            place = finding;
    }
    return place;
}

static void rewrite(struct findings *findings, const char *path, const char *content)
{
    struct finding *file = NULL, *place = place_for(findings, path);
    FINDINGS_EACH (finding, findings)
        file = !file && is_file_at(finding, path) ? finding : file;
    if (!file && place) {
        clutch_kind kind = span_ends_with(span_of(path), ".lay") ? CLUTCH_KIND_LAYER : CLUTCH_KIND_DRIVER;
        file = entry_name_file(&(struct findings){0}, kind, path, place->source);
        file->source.is_optional = false;
        file->next = place->next;
        place->next = file;
        findings->last = findings->last == place ? file : findings->last;
    }
    if (!file)
        return;
    struct text text;
    text_init(&text);
    text_add(&text, content);
    file->is_decided = false;
    file->record.verdict = CLUTCH_LOADED;
    file->record.is_problem = CL_FALSE;
    file->record.library = "";
    entry_interpret(file, &text);
    text_free(&text);
}

void pretence_apply(struct findings *findings, char *const *words)
{
    for (; *words; words++) {
        if (starts_with(*words, "drop="))
            drop(findings, *words + strlen("drop="));
        if (starts_with(*words, "write=") && words[1] && starts_with(words[1], "content="))
            rewrite(findings, *words + strlen("write="), words[1] + strlen("content="));
    }
}

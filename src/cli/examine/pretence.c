/* The words are drop=PATH, and write=PATH followed by content=TEXT. */
#include "cli/examine/pretence.h"

#include "discover/entry.h"

void pretence_add(struct list *words, const char *path, const char *content)
{
    list_append(words, keep_format("%s=%s", content ? "write" : "drop", path));
    if (content)
        list_append(words, keep_format("content=%s", content));
}

static bool is_file_at(const struct entry *entry, const char *path)
{
    return entry->record.kind >= CLUTCH_KIND_DRIVER && strcmp(record_label(&entry->record), path) == 0;
}

static void drop(struct entries *entries, const char *path)
{
    struct entry *next = entries->first;
    entries->first = entries->last = NULL;
    for (struct entry *entry; (entry = next);) {
        next = entry->next;
        if (!is_file_at(entry, path))
            entries_append(entries, entry);
    }
}

/* The entry that a new file would follow: its folder's, or that of the last file there with an earlier
 * name. */
static struct entry *predecessor_of(const struct entries *entries, const char *path)
{
    struct entry *before = NULL;
    ENTRIES_EACH(entry, entries)
    {
        const clutch_record *record = &entry->record;
        if (record->kind == CLUTCH_KIND_FOLDER
                ? !before && record->verdict != CLUTCH_UNTRUSTED &&
                      strcmp(record->path, path_folder(path)) == 0 &&
                      (!*record->name || strcmp(record->name, path_leaf(path)) == 0)
                : before && strcmp(path_folder(record->path), path_folder(path)) == 0 &&
                      strcmp(record->path, path) < 0)
            before = entry;
    }
    return before;
}

static void rewrite(struct entries *entries, const char *path, const char *content)
{
    struct entry *file = NULL, *before = predecessor_of(entries, path);
    ENTRIES_EACH(entry, entries)
    file = !file && is_file_at(entry, path) ? entry : file;
    if (!file && before) {
        clutch_kind kind = span_ends_with(span_of(path), ".lay") ? CLUTCH_KIND_LAYER : CLUTCH_KIND_DRIVER;
        file = entry_name_file(&(struct entries){0}, kind, path, before->source);
        file->source.is_optional = false;
        file->next = before->next;
        before->next = file;
        entries->last = entries->last == before ? file : entries->last;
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

void pretence_apply(struct entries *entries, char *const *words)
{
    for (; *words; words++) {
        if (starts_with(*words, "drop="))
            drop(entries, *words + strlen("drop="));
        if (starts_with(*words, "write=") && words[1] && starts_with(words[1], "content="))
            rewrite(entries, *words + strlen("write="), words[1] + strlen("content="));
    }
}

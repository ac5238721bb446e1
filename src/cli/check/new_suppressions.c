/* --write-suppressions. An entry has no line numbers, offsets or folders of this machine, so that it survives
 * edits and holds in any checkout. It is otherwise narrow, so that a new mistake is still found. */
#include "cli/check/suppressions.h"
#include "cli/check/table.h"

/* What cannot stand in a line of the file becomes a wildcard. */
static void add_pattern(struct text *entry, enum suppression_key key, const char *value)
{
    if (!*value)
        return;
    bool is_clean = strcmp(printable(value), value) == 0;
    const char *quote = strpbrk(value, " \"'\\#") || strstr(value, "\xC2\xA0") ? "\"" : "";
    text_format(entry, " %s=%s", suppression_keys[key], quote);
    for (; *value; value++) {
        bool is_odd = !is_clean && (*value < ' ' || *value > '~');
        text_format(entry, is_odd ? "?" : *value == '"' || *value == '\\' ? "\\%c" : "%c", *value);
    }
    text_add(entry, quote);
}

static const char *lasting_path(const char *path)
{
    const char *package = strstr(path, "-packages/"), *below = path_below(system_working_folder(), path);
    return package ? package + strlen("-packages/") : below ? below : path_leaf(path);
}

static void add_host(struct text *entry, const struct source_frame *frame)
{
    if (*frame->file) {
        add_pattern(entry, BY_FUNCTION, name_without_parameters(frame->symbol));
        add_pattern(entry, BY_FILE, lasting_path(frame->file));
        return;
    }
    const char *module = path_leaf(frame->module), *version = strstr(module, ".so.");
    add_pattern(entry, BY_FUNCTION,
                starts_with(frame->symbol, "_Z") ? "" : name_without_parameters(frame->symbol));
    add_pattern(entry, BY_MODULE,
                version ? keep_format("%.*s.so*", (int)(version - module), module) : module);
}

static const char *entry_for(const struct sighting *sighting)
{
    const struct source_frame *in_kernel = sighting->place.in_kernel;
    struct list frames = host_frames(host_place_of(sighting));
    struct text entry;
    text_init(&entry);
    text_add(&entry, sighting->rule);
    add_pattern(&entry, BY_KERNEL, *sighting->kernel || !in_kernel ? sighting->kernel : in_kernel->symbol);
    if (in_kernel && *in_kernel->text)
        add_pattern(&entry, BY_SOURCE, in_kernel->text);
    else if (frames.count)
        add_host(&entry, list_at(&frames, 0));
    return keep_text(&entry);
}

struct commented_entry {
    const char *entry, *message;
};

static int compare_entries(const void *first, const void *second)
{
    return strcmp((*(struct commented_entry *const *)first)->entry,
                  (*(struct commented_entry *const *)second)->entry);
}

/* The entries are sorted, so that a second run gives the same file. */
const char *suppressions_for(const struct list *sightings, const char *earlier)
{
    struct list kept = {.capacity = 0}, added = {.capacity = 0};
    struct table *known = allocate(sizeof *known);
    const struct sighting *sighting;
    struct commented_entry *next;
    suppressions_parse(&kept, "", earlier ? earlier : "");
    LIST_EACH (sighting, sightings) {
        if (!sighting->count || !is_mistake(sighting) || suppressions_match(&kept, sighting))
            continue;
        const char *entry = entry_for(sighting);
        if (table_find(known, entry))
            continue;
        list_append(&added, next = allocate(sizeof *next));
        *next = (struct commented_entry){entry, sighting->message};
        table_add(known, entry, next);
    }
    list_sort(&added, compare_entries);
    struct text file;
    text_init(&file);
    text_add(&file,
             earlier && *earlier
                 ? ""
                 : "# Known findings, for `clutch check --suppressions`. A line is a rule, and then any of\n"
                   "# kernel=, source=, function=, file=, module= and test=. * and ? are wildcards.\n");
    LIST_EACH (next, &added)
        text_format(&file, "\n# %s\n%s\n", printable(next->message), next->entry);
    return keep_text(&file);
}

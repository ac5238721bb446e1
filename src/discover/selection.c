#include "discover/selection.h"

#include "config/settings.h"

/* Only files take part in hiding, and not libraries that are named directly. */
static bool has_file(const struct entry *entry)
{
    return entry->record.kind == CLUTCH_KIND_DRIVER && *entry->record.path &&
           entry->record.verdict != CLUTCH_WRONG_EXTENSION;
}

bool selection_are_namesakes(const struct entry *first, const struct entry *second)
{
    return has_file(first) && has_file(second) && strcmp(first->record.name, second->record.name) == 0;
}

static void apply_names(const struct discovery *discovery, struct entry *entry)
{
    const char *select = settings.values[OCL_ICD_SELECT], *disable = settings.values[OCL_ICD_DISABLE];
    const char *name = entry->record.name;
    const struct entry *hider = index_find_name(&discovery->hider_by_name, name);
    if (select && !any_glob_matches(select, name))
        entry_decide(entry, CLUTCH_DISABLED, "\"%s\" is not among OCL_ICD_SELECT=%.200s", name, select);
    else if (any_glob_matches(disable, name))
        entry_decide(entry, CLUTCH_DISABLED, "\"%s\" is among OCL_ICD_DISABLE=%.200s", name, disable);
    else if (hider && hider->record.verdict == CLUTCH_DISABLED && !origins[entry->source.origin].is_request)
        entry_decide(entry, CLUTCH_DISABLED, "turned off by %s", hider->record.path);
    else if (hider && hider->record.verdict == CLUTCH_EMPTY && has_file(entry))
        entry_decide(entry, CLUTCH_HIDDEN, "%s is empty, has the same name and comes first",
                     hider->record.path);
}

void selection_apply(struct discovery *discovery, struct entries *entries)
{
    /* `clutch disable` writes to the user's folder, and must also reach the folders before that. */
    ENTRIES_EACH(entry, entries)
    if (has_file(entry) && entry->record.verdict == CLUTCH_DISABLED)
        index_add_name(&discovery->hider_by_name, entry->record.name, entry);
    ENTRIES_EACH(entry, entries)
    {
        const clutch_record *record = &entry->record;
        if (has_file(entry) && record->verdict == CLUTCH_EMPTY &&
            !index_find_name(&discovery->hider_by_name, record->name))
            index_add_name(&discovery->hider_by_name, record->name, entry);
        if (record->kind == CLUTCH_KIND_DRIVER && (!entry->is_decided || record->is_problem) &&
            record->verdict != CLUTCH_OVER_LIMIT)
            apply_names(discovery, entry);
    }
}

static void check_matches(struct entries *entries, enum variable variable)
{
    struct span glob;
    for (const char *list = settings.values[variable]; span_next_word(&list, &glob);) {
        bool is_matched = false;
        ENTRIES_EACH(entry, entries)
        is_matched |= entry->record.kind == CLUTCH_KIND_DRIVER && span_glob_matches(glob, entry->record.name);
        if (!is_matched)
            settings_complain(entries, variable, "\"%.*s\" is the name of no driver on the search path",
                              (int)glob.length, glob.start);
    }
}

void selection_check_matches(struct entries *entries)
{
    check_matches(entries, OCL_ICD_SELECT);
    check_matches(entries, OCL_ICD_ISOLATE);
}

static const struct entry *working_namesake(const struct discovery *discovery, const struct entry *entry)
{
    return has_file(entry) ? index_find_name(&discovery->working_by_name, entry->record.name) : NULL;
}

/* The built-in name only stands in for a missing file. */
bool selection_before_start(const struct discovery *discovery, struct entry *entry)
{
    const struct entry *working = working_namesake(discovery, entry);
    if (working && entry->source.origin == ORIGIN_BUILT_IN)
        return entry_decide(entry, CLUTCH_HIDDEN, "%s has the same name and comes first",
                            working->record.path);
    return true;
}

void selection_after_start(struct discovery *discovery, struct entry *entry)
{
    const struct entry *working = working_namesake(discovery, entry);
    if (!working && has_file(entry) && entry->record.platform_count)
        index_add_name(&discovery->working_by_name, entry->record.name, entry);
    /* A user without root mends a broken file by adding one of the same name, and can do no more about it. */
    if (working && working->source.origin == ORIGIN_USER)
        entry->record.is_problem = CL_FALSE;
}

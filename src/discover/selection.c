#include "discover/selection.h"

#include "config/settings.h"

/* Only files take part in hiding, and not libraries that are named directly. */
static bool has_file(const struct finding *finding)
{
    return finding->record.kind == CLUTCH_KIND_DRIVER && *finding->record.path &&
           finding->record.verdict != CLUTCH_WRONG_EXTENSION;
}

bool selection_are_namesakes(const struct finding *first, const struct finding *second)
{
    return has_file(first) && has_file(second) && strcmp(first->record.name, second->record.name) == 0;
}

static void apply_names(const struct discovery *discovery, struct finding *finding)
{
    const char *select = settings.values[OCL_ICD_SELECT], *disable = settings.values[OCL_ICD_DISABLE];
    const char *name = finding->record.name;
    const struct finding *hider = index_find_name(&discovery->hider_by_name, name);
    if (select && !any_glob_matches(select, name))
        finding_decide(finding, CLUTCH_DISABLED, "\"%s\" is not among OCL_ICD_SELECT=%.200s", name, select);
    else if (any_glob_matches(disable, name))
        finding_decide(finding, CLUTCH_DISABLED, "\"%s\" is among OCL_ICD_DISABLE=%.200s", name, disable);
    else if (hider && hider->record.verdict == CLUTCH_DISABLED && !origins[finding->source.origin].is_request)
        finding_decide(finding, CLUTCH_DISABLED, "turned off by %s", hider->record.path);
    else if (hider && hider->record.verdict == CLUTCH_EMPTY && has_file(finding))
        finding_decide(finding, CLUTCH_HIDDEN, "%s is empty, has the same name and comes first",
                       hider->record.path);
}

void selection_apply(struct discovery *discovery, struct findings *findings)
{
    /* `clutch disable` writes to the user's folder, and must also reach the folders before that. */
    FINDINGS_EACH (finding, findings)
        if (has_file(finding) && finding->record.verdict == CLUTCH_DISABLED)
            index_add_name(&discovery->hider_by_name, finding->record.name, finding);
    FINDINGS_EACH (finding, findings) {
        const clutch_record *record = &finding->record;
        if (has_file(finding) && record->verdict == CLUTCH_EMPTY &&
            !index_find_name(&discovery->hider_by_name, record->name))
            index_add_name(&discovery->hider_by_name, record->name, finding);
        if (record->kind == CLUTCH_KIND_DRIVER && (!finding->is_decided || record->is_problem) &&
            record->verdict != CLUTCH_OVER_LIMIT)
            apply_names(discovery, finding);
    }
}

static void check_matches(struct findings *findings, enum variable variable)
{
    struct span glob;
    for (const char *list = settings.values[variable]; span_next_word(&list, &glob);) {
        bool is_matched = false;
        FINDINGS_EACH (finding, findings)
            is_matched |=
                finding->record.kind == CLUTCH_KIND_DRIVER && span_glob_matches(glob, finding->record.name);
        if (!is_matched)
            settings_complain(findings, variable, "\"%.*s\" is the name of no driver on the search path",
                              (int)glob.length, glob.start);
    }
}

void selection_check_matches(struct findings *findings)
{
    check_matches(findings, OCL_ICD_SELECT);
    check_matches(findings, OCL_ICD_ISOLATE);
}

static const struct finding *working_namesake(const struct discovery *discovery,
                                              const struct finding *finding)
{
    return has_file(finding) ? index_find_name(&discovery->working_by_name, finding->record.name) : NULL;
}

/* The built-in name only stands in for a missing file. */
bool selection_before_start(const struct discovery *discovery, struct finding *finding)
{
    const struct finding *working = working_namesake(discovery, finding);
    if (working && finding->source.origin == ORIGIN_BUILT_IN)
        return finding_decide(finding, CLUTCH_HIDDEN, "%s has the same name and comes first",
                              working->record.path);
    return true;
}

void selection_after_start(struct discovery *discovery, struct finding *finding)
{
    const struct finding *working = working_namesake(discovery, finding);
    if (!working && has_file(finding) && finding->record.platform_count)
        index_add_name(&discovery->working_by_name, finding->record.name, finding);
    /* A user without root mends a broken file by adding one of the same name, and can do no more about it. */
    if (working && working->source.origin == ORIGIN_USER)
        finding->record.is_problem = CL_FALSE;
}

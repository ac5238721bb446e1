#include "loader/discovery.h"

#include "base/index.h"
#include "base/keep.h"
#include "config/settings.h"
#include "discover/home.h"
#include "discover/listing.h"
#include "discover/search.h"
#include "discover/stage.h"
#include "loader/layers.h"
#include "loader/probe.h"
#include "record/log.h"
#include "record/report.h"

void (*discovery_reviewer)(struct findings *findings);

static const struct finding *interrupted;

static bool is_candidate(const struct finding *finding)
{
    return finding->record.kind == CLUTCH_KIND_DRIVER && !finding->is_decided;
}

/* Only files take part in hiding, not libraries that are named directly. */
static bool has_file(const struct finding *finding)
{
    return finding->record.kind == CLUTCH_KIND_DRIVER && *finding->record.path &&
           finding->record.verdict != CLUTCH_WRONG_EXTENSION;
}

/* `clutch disable` writes to the user's folder, and must also reach the folders before that. */
static const struct finding *disabling_file(const struct finding *finding)
{
    bool is_asked_for = starts_with(finding->record.origin, "OCL_ICD_");
    return is_asked_for ? NULL : index_find_name(INDEX_DISABLED, finding->record.name);
}

void discovery_select(struct findings *findings)
{
    const char *select = settings.values[OCL_ICD_SELECT], *disable = settings.values[OCL_ICD_DISABLE];
    for (struct finding *finding = findings->first; finding; finding = finding->next)
        if (has_file(finding) && finding->record.verdict == CLUTCH_DISABLED)
            index_add_name(INDEX_DISABLED, finding->record.name, finding);
    for (struct finding *finding = findings->first; finding; finding = finding->next) {
        const char *name = finding->record.name;
        if (finding->record.kind != CLUTCH_KIND_DRIVER ||
            (finding->is_decided && !finding->record.is_problem) ||
            finding->record.verdict == CLUTCH_OVER_LIMIT)
            continue;
        if (select && !any_glob_matches(select, name))
            finding_decide(finding, CLUTCH_DISABLED, "\"%s\" is not among OCL_ICD_SELECT=%.200s", name,
                           select);
        else if (any_glob_matches(disable, name))
            finding_decide(finding, CLUTCH_DISABLED, "\"%s\" is among OCL_ICD_DISABLE=%.200s", name, disable);
        else if (disabling_file(finding))
            finding_decide(finding, CLUTCH_DISABLED, "turned off by %s",
                           disabling_file(finding)->record.path);
    }
}

static void check_selection_matches(struct findings *findings)
{
    struct span glob;
    for (const char *list = settings.values[OCL_ICD_SELECT]; span_next_word(&list, &glob);) {
        const struct finding *finding = findings->first;
        while (finding &&
               (finding->record.kind != CLUTCH_KIND_DRIVER || !span_glob_matches(glob, finding->record.name)))
            finding = finding->next;
        if (!finding)
            settings_complain(findings, OCL_ICD_SELECT,
                              "\"%.*s\" is the name of no driver on the search path", (int)glob.length,
                              glob.start);
    }
}

static bool was_interrupted(struct finding *finding)
{
    if (!interrupted || strcmp(record_label(&interrupted->record), record_label(&finding->record)) != 0)
        return false;
    finding_decide(finding, CLUTCH_HUNG, "another thread was starting it when this process was forked");
    return true;
}

static void start(struct finding *finding)
{
    struct list accepted = {.capacity = 0};
    uint64_t began = os_monotonic_ns();
    const struct driver *driver = driver_start(finding);
    if (driver)
        platforms_accept(driver, &accepted);
    stage_leave();
    finding->record.start_ns = os_monotonic_ns() - began;
    if (accepted.count && driver && *driver->library.module.soname)
        index_add_name(INDEX_SONAME, driver->library.module.soname, finding);
    listing_add(&accepted);
}

void discovery_admit(struct finding *finding)
{
    const struct finding *hider =
        has_file(finding) ? index_find_name(INDEX_NAME, finding->record.name) : NULL;
    if (hider && (is_candidate(finding) || finding->record.is_problem))
        finding_decide(finding, CLUTCH_HIDDEN, "%s has the same name and comes first", hider->record.path);
    if (is_candidate(finding) && !was_interrupted(finding))
        start(finding);
    if (!hider && has_file(finding) &&
        (finding->record.platform_count || finding->record.verdict == CLUTCH_EMPTY))
        index_add_name(INDEX_NAME, finding->record.name, finding);
}

static void load_drivers(struct findings *findings)
{
    /* All at once is quicker than between the dlopens, each of which empties the processor's caches. */
    for (struct finding *finding = findings->first; finding; finding = finding->next)
        if (is_candidate(finding))
            library_locate(finding);
    if (discovery_reviewer)
        discovery_reviewer(findings);
    else if (settings.probe)
        probe_candidates(findings);
    for (struct finding *finding = findings->first; finding; finding = finding->next) {
        discovery_admit(finding);
        report_publish(finding);
    }
}

static void load_layers(void)
{
    struct findings findings = {0};
    search_layers(&findings);
    if (discovery_reviewer)
        discovery_reviewer(&findings);
    for (struct finding *finding = findings.first; finding; finding = finding->next) {
        if (!finding->is_decided && !was_interrupted(finding))
            layers_add(finding);
        stage_leave();
        report_publish(finding);
    }
}

static void log_words(const char *title, const struct documented_word *words, size_t count)
{
    log_message("help", "%s", title);
    for (size_t i = 0; i < count; i++)
        log_message("help", "  %-32s  %s", words[i].word, words[i].help);
}

static void start_log(struct findings *findings)
{
    const char *file = settings.values[OCL_ICD_DEBUG_FILE];
    int error =
        log_start(&(struct log_options){.topics = settings.topics, .format = settings.format, .file = file});
    if (error)
        settings_complain(findings, OCL_ICD_DEBUG_FILE, "cannot write to %s (%s), so the log goes to stderr",
                          file, strerror(error));
    if (log_wants(LOG_HELP)) {
        log_words("OCL_ICD_DEBUG takes \"all\", or any of these, separated by commas:", topic_words,
                  TOPIC_COUNT);
        log_words("Clutch " CLUTCH_VERSION " reads these variables:", variable_words, VARIABLE_COUNT);
    }
}

void discovery_run(void)
{
    struct findings findings = {0}, afterwards = {0};
    settings_read(&findings);
    start_log(&findings);
    if (log_wants(LOG_DISCOVERY))
        log_message("discovery", "Clutch " CLUTCH_VERSION " in %s",
                    home_file() ? home_file() : "an unknown file");
    search_drivers(&findings);
    discovery_select(&findings);
    check_selection_matches(&findings);
    load_drivers(&findings);
    listing_finish(&afterwards);
    report_publish_all(&afterwards);
    if (!listed_platforms.count && log_wants(LOG_PROBLEMS | LOG_DISCOVERY))
        report_no_platform();
    load_layers();
}

const clutch_record *discovery_add(const char *location)
{
    struct findings findings = {0};
    search_location(&findings, keep_string(location), "added by the program");
    discovery_select(&findings);
    load_drivers(&findings);
    const struct finding *best = findings.first;
    for (const struct finding *finding = best; finding && !best->record.platform_count;
         finding = finding->next)
        if (finding->record.platform_count ||
            (finding->record.kind == CLUTCH_KIND_DRIVER && best->record.kind != CLUTCH_KIND_DRIVER))
            best = finding;
    return best ? &best->record : NULL;
}

void discovery_abandon(void)
{
    interrupted = stage_subject();
    stage_leave();
    index_reset();
    report_reset();
    tables_reset();
    listing_reset();
    layers_reset();
}

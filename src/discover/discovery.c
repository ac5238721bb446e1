#include "discover/discovery.h"

#include "base/keep.h"
#include "config/settings.h"
#include "discover/isolation.h"
#include "discover/listing.h"
#include "discover/locate.h"
#include "discover/probe.h"
#include "discover/rehearsal.h"
#include "discover/rivals.h"
#include "discover/search.h"
#include "discover/selection.h"
#include "os/restraint.h"
#include "record/report.h"

/* Someone may have removed nvidia.icd because that driver crashes. The other loaders then give the remaining
 * drivers, so the built-in name must not cost them: it is tried in a child process first, or else left out.
 */
static bool is_safe_to_guess(struct discovery *discovery, struct finding *finding)
{
    const struct platform *platform;
    bool has_something_to_lose = false;
    if (finding->source.origin != ORIGIN_BUILT_IN || finding->source.is_fallback || settings.probe)
        return true;
    LIST_EACH (platform, &discovery->listed)
        has_something_to_lose |= origins[platform->driver->finding->source.origin].is_standard;
    if (has_something_to_lose && !os_trials_are_allowed())
        return finding_decide(finding, CLUTCH_NOT_NEEDED,
                              "it has no .icd file, and this build does not risk the other drivers for it; "
                              "`clutch add %s` or OCL_ICD_PROBE=1 loads it",
                              finding->written);
    return !has_something_to_lose || discovery->plan.review || rehearsal_survives_alone(discovery, finding);
}

static void admit(struct discovery *discovery, struct finding *finding)
{
    if (admission_allows(discovery, finding) && is_safe_to_guess(discovery, finding))
        admission_start(discovery, finding);
    selection_after_start(discovery, finding);
}

/* Whether a fallback is needed is known only after all other drivers have started. */
static void move_fallbacks_to_end(struct findings *findings)
{
    struct findings fallbacks = {0};
    struct finding *next = findings->first;
    findings->first = findings->last = NULL;
    for (struct finding *finding; (finding = next);) {
        next = finding->next;
        findings_append(finding->source.is_fallback ? &fallbacks : findings, finding);
    }
    for (struct finding *finding = fallbacks.first; finding; finding = next) {
        next = finding->next;
        findings_append(findings, finding);
    }
}

static void prepare(struct discovery *discovery, struct findings *findings)
{
    selection_apply(discovery, findings);
    locate_all(findings, discovery->plan.loader_file);
    move_fallbacks_to_end(findings);
    isolation_choose(findings);
}

void discovery_list_candidates(struct findings *findings, const char *loader_file)
{
    struct discovery *discovery = keep_bytes(sizeof *discovery);
    if (!discovery)
        return;
    discovery->plan.loader_file = loader_file;
    search_drivers(findings, loader_file);
    prepare(discovery, findings);
}

static void share_newest_runtime(const struct findings *findings)
{
    struct list libraries = {.capacity = 0};
    FINDINGS_EACH (finding, findings)
        if (is_driver_candidate(finding) && !finding->source.is_fallback && !finding->is_isolated)
            list_append(&libraries, finding->located);
    if (libraries.count > 1)
        os_load_newest_runtime((const char *const *)libraries.items, libraries.count);
}

static void load(struct discovery *discovery, struct findings *findings)
{
    prepare(discovery, findings);
    if (discovery->plan.review)
        discovery->plan.review(findings);
    rivals_choose(discovery, findings);
    share_newest_runtime(findings);
    if (settings.probe && !discovery->plan.review)
        probe_candidates(discovery, findings);
    FINDINGS_EACH (finding, findings) {
        admit(discovery, finding);
        if (!finding->is_plain)
            report_publish(&discovery->records, finding);
    }
    FINDINGS_EACH (finding, findings) {
        if (!finding->is_plain)
            continue;
        admit(discovery, finding);
        report_publish(&discovery->records, finding);
    }
}

void discovery_run(struct discovery *discovery, struct findings *findings)
{
    struct findings afterwards = {0};
    /* A variable that could not be copied may have been one that hides a device. */
    if (!keep_ran_out())
        search_drivers(findings, discovery->plan.loader_file);
    if (discovery->plan.edit)
        discovery->plan.edit(findings);
    selection_check_matches(findings);
    load(discovery, findings);
    listing_finish(discovery, &afterwards);
    discovery->is_finished = true;
    FINDINGS_EACH (finding, &afterwards)
        report_publish(&discovery->records, finding);
}

const clutch_record *discovery_add(struct discovery *discovery, const char *location)
{
    struct findings findings = {0};
    search_location(&findings, keep_string(location), ORIGIN_ADDED, discovery->plan.loader_file);
    load(discovery, &findings);
    const struct finding *best = findings.first;
    for (const struct finding *finding = best; finding && !best->record.platform_count;
         finding = finding->next)
        if (finding->record.platform_count ||
            (finding->record.kind == CLUTCH_KIND_DRIVER && best->record.kind != CLUTCH_KIND_DRIVER))
            best = finding;
    return best ? &best->record : NULL;
}

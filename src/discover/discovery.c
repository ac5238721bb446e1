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
static bool is_safe_to_guess(struct discovery *discovery, struct entry *entry)
{
    const struct platform *platform;
    bool has_something_to_lose = false;
    if (entry->source.origin != ORIGIN_BUILT_IN || entry->source.is_fallback || settings.probe)
        return true;
    LIST_EACH (platform, &discovery->listed)
        has_something_to_lose |= origins[platform->driver->entry->source.origin].is_standard;
    if (has_something_to_lose && !os_trials_are_allowed())
        return entry_decide(entry, CLUTCH_NOT_NEEDED,
                            "it has no .icd file, and this build does not risk the other drivers for it; "
                            "`clutch add %s` or OCL_ICD_PROBE=1 loads it",
                            entry->written);
    return !has_something_to_lose || discovery->plan.review || rehearsal_survives_alone(discovery, entry);
}

static void admit(struct discovery *discovery, struct entry *entry)
{
    if (admission_allows(discovery, entry) && is_safe_to_guess(discovery, entry))
        admission_start(discovery, entry);
    selection_after_start(discovery, entry);
}

/* Whether a fallback is needed is known only after all other drivers have started. */
static void move_fallbacks_to_end(struct entries *entries)
{
    struct entries fallbacks = {0};
    struct entry *next = entries->first;
    entries->first = entries->last = NULL;
    for (struct entry *entry; (entry = next);) {
        next = entry->next;
        entries_append(entry->source.is_fallback ? &fallbacks : entries, entry);
    }
    for (struct entry *entry = fallbacks.first; entry; entry = next) {
        next = entry->next;
        entries_append(entries, entry);
    }
}

static void prepare(struct discovery *discovery, struct entries *entries)
{
    selection_apply(discovery, entries);
    locate_all(entries, discovery->plan.loader_file);
    move_fallbacks_to_end(entries);
    isolation_choose(entries);
}

void discovery_list_candidates(struct entries *entries, const char *loader_file)
{
    struct discovery *discovery = keep_bytes(sizeof *discovery);
    if (!discovery)
        return;
    discovery->plan.loader_file = loader_file;
    search_drivers(entries, loader_file);
    prepare(discovery, entries);
}

static void share_newest_runtime(const struct entries *entries)
{
    struct list libraries = {.capacity = 0};
    ENTRIES_EACH(entry, entries)
    if (is_driver_candidate(entry) && !entry->source.is_fallback && !entry->is_isolated)
        list_append(&libraries, entry->located);
    if (libraries.count > 1)
        os_load_newest_runtime((const char *const *)libraries.items, libraries.count);
}

static void load(struct discovery *discovery, struct entries *entries)
{
    prepare(discovery, entries);
    if (discovery->plan.review)
        discovery->plan.review(entries);
    rivals_choose(discovery, entries);
    share_newest_runtime(entries);
    if (settings.probe && !discovery->plan.review)
        probe_candidates(discovery, entries);
    ENTRIES_EACH(entry, entries)
    {
        admit(discovery, entry);
        if (!entry->is_plain)
            report_publish(&discovery->records, entry);
    }
    ENTRIES_EACH(entry, entries)
    {
        if (!entry->is_plain)
            continue;
        admit(discovery, entry);
        report_publish(&discovery->records, entry);
    }
}

void discovery_run(struct discovery *discovery, struct entries *entries)
{
    struct entries afterwards = {0};
    /* A variable that could not be copied may have been one that hides a device. */
    if (!keep_ran_out())
        search_drivers(entries, discovery->plan.loader_file);
    if (discovery->plan.edit)
        discovery->plan.edit(entries);
    selection_check_matches(entries);
    load(discovery, entries);
    listing_finish(discovery, &afterwards);
    discovery->is_finished = true;
    ENTRIES_EACH(entry, &afterwards)
    report_publish(&discovery->records, entry);
}

const clutch_record *discovery_add(struct discovery *discovery, const char *location)
{
    struct entries entries = {0};
    search_location(&entries, keep_string(location), ORIGIN_ADDED, discovery->plan.loader_file);
    load(discovery, &entries);
    const struct entry *best = entries.first;
    for (const struct entry *entry = best; entry && !best->record.platform_count; entry = entry->next)
        if (entry->record.platform_count ||
            (entry->record.kind == CLUTCH_KIND_DRIVER && best->record.kind != CLUTCH_KIND_DRIVER))
            best = entry;
    return best ? &best->record : NULL;
}

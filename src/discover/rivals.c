#include "discover/rivals.h"

#include "base/keep.h"
#include "config/settings.h"
#include "discover/builds.h"
#include "discover/clashes.h"
#include "discover/pocl.h"
#include "discover/rehearsal.h"
#include "os/path.h"
#include "os/restraint.h"

#include <stdlib.h>

static int rank(const struct rehearsed_driver *driver)
{
    return !driver->is_loaded ? 0 : driver->devices.gpus ? 3 : driver->devices.all ? 2 : 1;
}

/* Whether the rivals start together without a sign of trouble. `report` then has their devices. */
static bool start_together(struct discovery *discovery, const struct list *rivals,
                           struct rehearsal_report *report)
{
    const struct entry *rival;
    LIST_EACH (rival, rivals)
        if (rival_at && !rival->is_decided && build_binds_by_soname(rival))
            return false;
    return rehearsal_run(discovery, rivals, report).end == OS_TRIAL_FINISHED && !report->binds_by_soname;
}

/* Decides the rivals that crash or hang by themselves. Gives false if nothing can be rehearsed here. */
static bool start_each_alone(struct discovery *discovery, const struct list *rivals,
                             struct rehearsal_report *report, struct rehearsed_driver *alone)
{
    struct entry *rival;
    LIST_EACH (rival, rivals) {
        struct list one = {.capacity = 0};
        struct os_trial trial = {.end = OS_TRIAL_IMPOSSIBLE};
        if (list_append(&one, rival))
            trial = rehearsal_run(discovery, &one, report);
        if (trial.end == OS_TRIAL_IMPOSSIBLE)
            return false;
        if (os_trial_has_failed(trial))
            rehearsal_blame(&one, &trial);
        alone[rival_at] = report->drivers[0];
    }
    return true;
}

static void keep_the_best(const struct list *rivals, const struct rehearsed_driver *alone)
{
    static const char *const merits[] = {"", "comes first", "has a device", "has a GPU"};
    size_t best = 0;
    for (size_t i = 1; i < rivals->count; i++)
        best = rank(&alone[i]) > rank(&alone[best]) ? i : best;
    const struct entry *winner = list_at(rivals, best);
    struct entry *rival;
    /* One that cannot be loaded at all is in nobody's way, and will get its own reason. */
    LIST_EACH (rival, rivals)
        if (rival != winner && rank(&alone[rival_at]) && !path_is_same_file(rival->located, winner->located))
            clashes_refuse(rival, winner, winner->located,
                           merits[rank(&alone[rival_at]) < rank(&alone[best]) ? rank(&alone[best]) : 1]);
}

static void settle(struct discovery *discovery, const struct list *rivals, struct rehearsal_report *report)
{
    struct rehearsed_driver alone[REHEARSAL_MOST_REPORTED] = {0};
    bool all_have_devices = start_together(discovery, rivals, report);
    for (size_t i = 0; i < rivals->count; i++)
        all_have_devices &= report->drivers[i].devices.all > 0;
    if (all_have_devices || !start_each_alone(discovery, rivals, report, alone))
        return;
    /* A build may have no device, or may crash, whatever its company. */
    bool nothing_is_lost = start_together(discovery, rivals, report);
    for (size_t i = 0; i < rivals->count; i++)
        nothing_is_lost &= report->drivers[i].devices.all >= alone[i].devices.all;
    if (!nothing_is_lost)
        keep_the_best(rivals, alone);
}

/* Where no trial is allowed, a build gives way to a later one that it would shut out, if that promises more.
 */
static void settle_untried(const struct list *rivals)
{
    struct entry *rival, *best = list_at(rivals, 0);
    LIST_EACH (rival, rivals)
        best = pocl_promise(rival) > pocl_promise(best) ? rival : best;
    LIST_EACH (rival, rivals) {
        if (rival == best || !build_binds_by_soname(best))
            break;
        clashes_refuse(rival, best, best->located, "is preferred without a trial");
    }
}

/* A fallback never beats another driver, and is judged when its turn comes. An isolated driver is in nobody's
 * way. */
static bool is_rival(const struct entry *entry, const char *soname)
{
    return is_driver_candidate(entry) && !entry->source.is_fallback && !entry->is_isolated && *soname &&
           strcmp(entry->soname, soname) == 0;
}

/* The different files with this candidate's SONAME, from it on. */
static struct list rivals_from(struct entry *first)
{
    struct list rivals = {.capacity = 0};
    for (struct entry *entry = first; entry; entry = entry->next) {
        const struct entry *known;
        bool is_new = is_rival(entry, first->soname) && rivals.count < REHEARSAL_MOST_REPORTED;
        LIST_EACH (known, &rivals)
            is_new = is_new && !path_is_same_file(known->located, entry->located);
        if (is_new)
            list_append(&rivals, entry);
    }
    return rivals;
}

/* A second .icd file for a build that lost must not bring it back. */
static void extend_to_duplicates(const struct list *rivals, struct entry *first)
{
    const struct entry *rival;
    LIST_EACH (rival, rivals)
        for (struct entry *entry = first; entry && rival->is_decided; entry = entry->next)
            if (is_rival(entry, rival->soname) && path_is_same_file(entry->located, rival->located))
                entry_decide(entry, CLUTCH_DUPLICATE, "the same library as %s", record_label(&rival->record));
}

void rivals_choose(struct discovery *discovery, const struct entries *entries)
{
    struct index *seen = settings_allow(ALLOW_CLASHES) ? NULL : keep_bytes(sizeof *seen);
    for (struct entry *first = seen ? entries->first : NULL; first; first = first->next) {
        if (!is_rival(first, first->soname) || index_find_name(seen, first->soname))
            continue;
        index_add_name(seen, first->soname, first);
        struct list rivals = rivals_from(first);
        bool is_open = rivals.count > 1 && !*clashes_loaded_file(first->soname) && !pocl_rivals_tie(&rivals);
        if (is_open && !os_trials_are_allowed())
            settle_untried(&rivals);
        struct rehearsal_report *report =
            is_open && os_trials_are_allowed() ? calloc(1, sizeof *report) : NULL;
        if (report)
            settle(discovery, &rivals, report);
        free(report);
        extend_to_duplicates(&rivals, first);
    }
}

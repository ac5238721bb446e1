#include "discover/rehearsal.h"

#include "base/keep.h"
#include "config/settings.h"
#include "discover/admission.h"
#include "discover/listing.h"
#include "discover/selection.h"

struct task {
    struct discovery *discovery;
    struct rehearsal rehearsal;
    bool wants_report;
};

static void add_library(const char *path, void *context)
{
    text_format(context, "%s\n", path);
}

static void fill_report(const struct discovery *discovery, struct rehearsal_report *report)
{
    const struct entry *candidate;
    struct platform *platform;
    LIST_EACH (candidate, discovery->rehearsal->candidates) {
        if (candidate_at == REHEARSAL_MOST_REPORTED)
            break;
        struct rehearsed_driver *driver = &report->drivers[candidate_at];
        driver->is_loaded = candidate->record.verdict != CLUTCH_LOAD_FAILED;
        LIST_EACH (platform, &discovery->listed) {
            /* A plain library gives way to every ICD, so its devices must not count against a rival's. */
            if (platform->driver->entry != candidate || candidate->is_plain)
                continue;
            driver->devices.gpus += listing_count_devices(platform).gpus;
            driver->devices.all += listing_count_devices(platform).all;
        }
    }
    struct text libraries;
    text_init(&libraries);
    os_each_library(add_library, &libraries);
    report->has_libraries = !libraries.failed && libraries.length < sizeof report->libraries;
    if (report->has_libraries)
        memcpy(report->libraries, libraries.data, libraries.length);
}

static void perform(struct os_trial_progress *progress, void *context)
{
    struct task *task = context;
    struct discovery *discovery = task->discovery;
    struct rehearsal *rehearsal = &task->rehearsal;
    struct entry *candidate = list_at(rehearsal->candidates, 0);
    const char *soname = candidate->soname;
    size_t listed_before = discovery->listed.count;
    unsigned needers_before = os_count_needers(soname);
    rehearsal->progress = progress;
    discovery->rehearsal = rehearsal;
    for (int turn = 0; turn < 2; turn++) { /* The second is for plain libraries. */
        LIST_EACH (candidate, rehearsal->candidates) {
            if (admission_allows(discovery, candidate))
                admission_start(discovery, candidate);
            selection_after_start(discovery, candidate);
        }
    }
    /* Most drivers do their real start-up when they are first asked for devices. */
    for (size_t i = listed_before; i < discovery->listed.count; i++)
        listing_count_devices(list_at(&discovery->listed, i));
    if (task->wants_report) {
        struct rehearsal_report *report = progress->results;
        fill_report(discovery, report);
        report->binds_by_soname = os_count_needers(soname) > needers_before;
    }
}

struct os_trial rehearsal_run(struct discovery *discovery, const struct list *candidates,
                              struct rehearsal_report *report)
{
    struct task task = {discovery, {candidates, NULL}, report != NULL};
    char nothing;
    stage_enter(discovery, list_at(candidates, 0), STAGE_REHEARSAL);
    struct os_trial trial = os_run_trial(perform, &task, settings.probe_limit_ms,
                                         report ? (void *)report : &nothing, report ? sizeof *report : 0);
    stage_leave(discovery);
    return trial;
}

void rehearsal_blame(const struct list *candidates, const struct os_trial *trial)
{
    bool has_hung = trial->end == OS_TRIAL_HUNG;
    struct entry *culprit = stage_candidate_of_step(candidates, trial->step);
    if (!culprit)
        return;
    const char *what = has_hung ? keep_format("hung for %u s", settings.probe_limit_ms / 1000)
                       : trial->end == OS_TRIAL_SIGNALLED
                           ? keep_format("crashed with %s", os_signal_name(trial->detail))
                           : "ended the process";
    entry_decide(culprit, has_hung ? CLUTCH_HUNG : CLUTCH_CRASHED,
                 "it %s while %s, when tried in a child process%s", what,
                 stage_phrase(stage_of_step(trial->step)),
                 culprit != list_at(candidates, 0) ? " together with the drivers before it" : "");
}

bool rehearsal_survives_alone(struct discovery *discovery, struct entry *entry)
{
    struct list alone = {.capacity = 0};
    if (!list_append(&alone, entry))
        return true;
    struct os_trial trial = rehearsal_run(discovery, &alone, NULL);
    if (os_trial_has_failed(trial))
        rehearsal_blame(&alone, &trial);
    return !entry->is_decided;
}

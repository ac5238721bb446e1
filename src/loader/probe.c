#include "loader/probe.h"

#include "base/index.h"
#include "base/keep.h"
#include "config/settings.h"
#include "discover/listing.h"
#include "discover/stage.h"
#include "loader/discovery.h"
#include "loader/probe_cache.h"
#include "os/path.h"
#include "record/log.h"

#include <time.h>

enum { LARGEST_CACHE = 256 * 1024, FAILURES_LAST_S = 24 * 60 * 60 };

/* Set only in the copy. */
static const struct list *rehearsed;
static atomic_uint *rehearsal_step;

/* A step is 1 + STAGE_COUNT * (the candidate's number) + the stage. */
static void note_stage(const struct finding *finding, enum stage stage)
{
    const struct finding *candidate;
    LIST_EACH (candidate, rehearsed)
        if (candidate == finding)
            *rehearsal_step = 1 + (unsigned)candidate_at * STAGE_COUNT + stage;
}

struct rehearsal {
    struct findings *findings;
    struct list candidates;
};

static void rehearse(atomic_uint *step, void *context)
{
    const struct rehearsal *rehearsal = context;
    size_t listed_before = listed_platforms.count;
    rehearsed = &rehearsal->candidates;
    rehearsal_step = step;
    stage_observer = note_stage;
    settings.topics = 0;
    for (struct finding *finding = rehearsal->findings->first; finding; finding = finding->next)
        discovery_admit(finding);
    /* Most drivers do their real start-up when they are first asked for devices. */
    for (size_t i = listed_before; i < listed_platforms.count; i++)
        listing_count_devices(list_at(&listed_platforms, i));
}

static uint64_t hash_string(uint64_t hash, const char *string)
{
    return hash_bytes(hash, string ? string : "", string ? strlen(string) + 1 : 1);
}

/* Covers all that the verdicts are known to depend on. */
static uint64_t identify(const struct list *candidates)
{
    const uint64_t facts[] = {os_library_set_stamp(), settings.probe_limit_ms, sizeof(void *),
                              listed_platforms.count};
    uint64_t key = hash_string(hash_bytes(HASH_SEED, facts, sizeof facts), settings.library_path);
    const struct finding *candidate;
    LIST_EACH (candidate, candidates) {
        uint64_t stamp = os_file_stamp(candidate->located);
        key = hash_string(hash_string(hash_bytes(key, &stamp, sizeof stamp), candidate->record.name),
                          candidate->record.library);
    }
    return key;
}

static void condemn(const struct list *candidates, const struct os_trial *trial, const char *remembered_in)
{
    struct finding *culprit = list_at(candidates, (trial->step - 1) / STAGE_COUNT);
    if (!culprit)
        return;
    const char *what =
        trial->end == OS_TRIAL_HUNG        ? keep_format("hung for %u s", settings.probe_limit_ms / 1000)
        : trial->end == OS_TRIAL_SIGNALLED ? keep_format("crashed with %s", os_signal_name(trial->detail))
                                           : "ended the process";
    finding_decide(culprit, trial->end == OS_TRIAL_HUNG ? CLUTCH_HUNG : CLUTCH_CRASHED,
                   "it %s while %s, when tried in a child process%s%s%s", what,
                   stage_phrase((enum stage)((trial->step - 1) % STAGE_COUNT)),
                   trial->step > STAGE_COUNT ? " together with the drivers before it" : "",
                   remembered_in ? "; remembered in " : "", remembered_in ? remembered_in : "");
}

static bool recall(const char *path, uint64_t key, const struct list *candidates)
{
    struct text content;
    struct probe_memory memory;
    text_init(&content);
    bool is_valid = os_read_file(path, LARGEST_CACHE, &content) == 0 &&
                    probe_cache_parse(content.data, content.length, &memory) && memory.key == key;
    text_free(&content);
    /* A failure may have had a passing cause, such as a GPU that was being reset. */
    if (!is_valid || (memory.count && (uint64_t)time(NULL) - memory.time > FAILURES_LAST_S))
        return false;
    for (unsigned i = 0; i < memory.count; i++)
        condemn(candidates, &memory.failures[i], path);
    return true;
}

static void remember(const char *path, const struct probe_memory *memory)
{
    struct text content;
    text_init(&content);
    probe_cache_format(memory, &content);
    if (!content.failed && os_make_folders(path_folder(path)) == 0)
        os_write_file(path, content.data, content.length, false);
    text_free(&content);
}

void probe_candidates(struct findings *findings)
{
    struct rehearsal rehearsal = {.findings = findings};
    for (struct finding *finding = findings->first; finding; finding = finding->next)
        if (!finding->is_decided)
            list_append(&rehearsal.candidates, finding);
    if (!rehearsal.candidates.count)
        return;
    struct probe_memory memory = {.key = identify(&rehearsal.candidates), .time = (uint64_t)time(NULL)};
    const char *folder = settings_cache_folder();
    const char *path =
        folder ? path_join(folder, keep_format("%016llx", (unsigned long long)memory.key)) : "";
    if (*path && recall(path, memory.key, &rehearsal.candidates))
        return;

    /* Each round either finishes or rules out one more candidate. */
    for (size_t round = 0; round <= rehearsal.candidates.count; round++) {
        struct os_trial trial = os_run_trial(rehearse, &rehearsal, settings.probe_limit_ms);
        if (trial.end == OS_TRIAL_FINISHED) {
            if (*path && round == memory.count && !keep_ran_out())
                remember(path, &memory);
            return;
        }
        if (trial.end == OS_TRIAL_IMPOSSIBLE)
            break;
        condemn(&rehearsal.candidates, &trial, NULL);
        if (memory.count < PROBE_MOST_FAILURES)
            memory.failures[memory.count++] = trial;
    }
    settings_complain(findings, OCL_ICD_PROBE,
                      "no child process could be run, so drivers are loaded untried");
}

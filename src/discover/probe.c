/* Only a pass is remembered. A failure may come from one job's limits or from a busy moment, and would then
 * take the driver from the next job. */
#include "discover/probe.h"

#include "base/keep.h"
#include "config/settings.h"
#include "discover/probe_cache.h"
#include "discover/rehearsal.h"
#include "discover/trust.h"
#include "os/path.h"

#include <stdlib.h>

enum { MOST_CACHE_FILES = 256 };

static void hash_library(const char *path, void *hash)
{
    *(uint64_t *)hash = hash_string(*(uint64_t *)hash, path);
}

/* A hash of the circumstances: the program with its libraries, environment and limits, and the candidates. */
static uint64_t identify(const struct list *candidates)
{
    const char *program = path_of_program();
    const uint64_t facts[] = {settings.environment_stamp, os_limits_stamp(),
                              program ? os_file_stamp(program) : 0};
    uint64_t key = hash_bytes(HASH_SEED, facts, sizeof facts);
    os_each_library(hash_library, &key);
    const struct entry *candidate;
    LIST_EACH (candidate, candidates)
        key = hash_string(hash_string(key + candidate->is_isolated, candidate->record.name),
                          candidate->located);
    return key;
}

static uint64_t hash_stamp(uint64_t hash, uint64_t stamp)
{
    return hash_bytes(hash, &stamp, sizeof stamp);
}

/* A hash that changes with any of the files, and when a new file would be found in place of one. */
static uint64_t stamp_libraries(const char *libraries)
{
    uint64_t stamp = hash_stamp(HASH_SEED, os_library_set_stamp());
    struct text path, namesake;
    text_init(&path);
    text_init(&namesake);
    for (struct span line, folder; span_next(&libraries, '\n', &line) && line.length;
         text_truncate(&path, 0)) {
        text_add_bytes(&path, line.start, line.length);
        stamp = hash_stamp(stamp, os_file_stamp(path.data));
        for (const char *list = settings.library_path; span_next(&list, os_list_separator, &folder);) {
            text_truncate(&namesake, 0);
            text_format(&namesake, "%.*s/%s", (int)folder.length, folder.start, path_leaf(path.data));
            stamp = hash_stamp(stamp, os_file_stamp(namesake.data));
        }
    }
    text_free(&path);
    text_free(&namesake);
    return stamp;
}

static bool has_passed(const char *path, uint64_t key)
{
    struct text content;
    struct probe_pass pass;
    text_init(&content);
    bool is_valid = os_read_file(path, PROBE_LARGEST_CACHE, &content) == 0 &&
                    probe_cache_parse(content.data, content.length, &pass) && pass.key == key &&
                    pass.stamp == stamp_libraries(pass.libraries);
    text_free(&content);
    return is_valid;
}

static void remember(const char *path, uint64_t key, const char *libraries)
{
    struct text content;
    text_init(&content);
    probe_cache_format(&(struct probe_pass){key, stamp_libraries(libraries), libraries}, &content);
    if (!content.failed && !keep_ran_out() && os_make_folders(path_folder(path)) == 0)
        os_write_file(path, content.data, content.length, false);
    text_free(&content);
}

/* A driver that failed to load has left no list of the files that it depends on. */
static bool is_whole_pass(const struct list *candidates, const struct rehearsal_report *report)
{
    bool is_whole = report && report->has_libraries;
    for (size_t i = 0; is_whole && i < candidates->count && i < REHEARSAL_MOST_REPORTED; i++)
        is_whole = report->drivers[i].is_loaded;
    return is_whole;
}

void probe_candidates(struct discovery *discovery, struct entries *entries)
{
    struct list candidates = {.capacity = 0};
    ENTRIES_EACH(entry, entries)
    if (is_driver_candidate(entry))
        list_append(&candidates, entry);
    if (!candidates.count)
        return;
    uint64_t key = identify(&candidates);
    const char *folder = settings_cache_folder();
    /* Another user's cache, as after `sudo -E`, is neither believed nor written. */
    if (folder && trust_objection(folder, settings_anchor_of(folder)))
        folder = NULL;
    const char *path =
        folder ? path_join(folder, keep_format("pass-%03u", (unsigned)(key % MOST_CACHE_FILES))) : "";
    if (*path && has_passed(path, key))
        return;

    /* Each round either finishes or rules out one more candidate. */
    struct rehearsal_report *report = calloc(1, sizeof *report);
    struct os_trial trial;
    size_t round = 0;
    while (os_trial_has_failed(trial = rehearsal_run(discovery, &candidates, report)) &&
           round++ < candidates.count)
        rehearsal_blame(&candidates, &trial);
    if (trial.end != OS_TRIAL_FINISHED)
        settings_complain(entries, OCL_ICD_PROBE,
                          "no child process could try the drivers, so they are loaded untried");
    else if (!round && *path && is_whole_pass(&candidates, report))
        remember(path, key, report->libraries);
    free(report);
}

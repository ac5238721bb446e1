#include "discover/clashes.h"

#include "base/keep.h"
#include "config/settings.h"
#include "discover/builds.h"
#include "discover/listing.h"
#include "discover/pocl.h"
#include "discover/selection.h"
#include "os/path.h"
#include "os/restraint.h"

/* `winner` is NULL if the program itself has loaded the other build. A file that gives way to its namesake,
 * as the system's pocl.icd does to a bundled one, is by design and so no problem. */
static bool give_way(struct entry *loser, const struct entry *winner, const char *reason)
{
    bool is_namesake = winner && selection_are_namesakes(loser, winner);
    entry_decide(loser, is_namesake ? CLUTCH_HIDDEN : CLUTCH_SONAME_CLASH,
                 "%s; OCL_ICD_ALLOW=clashes loads it all the same", reason);
    loser->gave_way = true;
    if (loser->source.is_fallback)
        loser->record.is_problem = CL_FALSE;
    return false;
}

bool clashes_refuse(struct entry *loser, const struct entry *winner, const char *file, const char *which)
{
    return give_way(
        loser, winner,
        keep_format("it has the SONAME %s, as has %s, which %s, and the two cannot share a process",
                    loser->soname, file, which));
}

const char *clashes_loaded_file(const char *soname)
{
    struct text file;
    text_init(&file);
    os_soname_is_loaded(soname, &file);
    return keep_text(&file);
}

static const struct entry *entry_of_file(const struct discovery *discovery, const char *file)
{
    const struct platform *platform;
    LIST_EACH (platform, &discovery->platforms)
        if (path_is_same_file(platform->driver->entry->located, file))
            return platform->driver->entry;
    return NULL;
}

static bool check_soname(const struct discovery *discovery, struct entry *entry)
{
    const char *file = clashes_loaded_file(entry->soname);
    if (!*file || path_is_same_file(file, entry->located) || !build_binds_by_soname(entry))
        return true;
    /* Only of pocl is it known without a trial that two builds crash. Others are loaded as ocl-icd loads
     * them. */
    if (!os_trials_are_allowed() && !pocl_is(entry) && origins[entry->source.origin].is_standard)
        return true;
    const struct entry *winner = entry_of_file(discovery, file);
    return clashes_refuse(entry, winner, file, winner ? "comes first" : "is in the process already");
}

static bool check_second_pocl(struct discovery *discovery, struct entry *entry)
{
    struct platform *platform;
    LIST_EACH (platform, &discovery->listed) {
        const struct entry *first = platform->driver->entry;
        if (selection_are_namesakes(first, entry) && pocl_could_only_repeat(entry, first) &&
            listing_count_devices(platform).cpus)
            return give_way(
                entry, first,
                keep_format("it is pocl for the CPU alone, and %s gives that already", first->record.path));
    }
    return true;
}

bool clashes_leave_room_for(struct discovery *discovery, struct entry *entry)
{
    return settings_allow(ALLOW_CLASHES) || entry->is_isolated || !*entry->soname ||
           (check_soname(discovery, entry) && check_second_pocl(discovery, entry));
}

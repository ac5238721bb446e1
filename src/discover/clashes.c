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
static bool give_way(struct finding *loser, const struct finding *winner, const char *reason)
{
    bool is_namesake = winner && selection_are_namesakes(loser, winner);
    finding_decide(loser, is_namesake ? CLUTCH_HIDDEN : CLUTCH_SONAME_CLASH,
                   "%s; OCL_ICD_ALLOW=clashes loads it all the same", reason);
    loser->gave_way = true;
    if (loser->source.is_fallback)
        loser->record.is_problem = CL_FALSE;
    return false;
}

bool clashes_refuse(struct finding *loser, const struct finding *winner, const char *file, const char *which)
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

static const struct finding *finding_of_file(const struct discovery *discovery, const char *file)
{
    const struct platform *platform;
    LIST_EACH (platform, &discovery->platforms)
        if (path_is_same_file(platform->driver->finding->located, file))
            return platform->driver->finding;
    return NULL;
}

static bool check_soname(const struct discovery *discovery, struct finding *finding)
{
    const char *file = clashes_loaded_file(finding->soname);
    if (!*file || path_is_same_file(file, finding->located) || !build_binds_by_soname(finding))
        return true;
    /* Only of pocl is it known without a trial that two builds crash. Others are loaded as ocl-icd loads
     * them. */
    if (!os_trials_are_allowed() && !pocl_is(finding) && origins[finding->source.origin].is_standard)
        return true;
    const struct finding *winner = finding_of_file(discovery, file);
    return clashes_refuse(finding, winner, file, winner ? "comes first" : "is in the process already");
}

static bool check_second_pocl(struct discovery *discovery, struct finding *finding)
{
    struct platform *platform;
    LIST_EACH (platform, &discovery->listed) {
        const struct finding *first = platform->driver->finding;
        if (selection_are_namesakes(first, finding) && pocl_could_only_repeat(finding, first) &&
            listing_count_devices(platform).cpus)
            return give_way(
                finding, first,
                keep_format("it is pocl for the CPU alone, and %s gives that already", first->record.path));
    }
    return true;
}

bool clashes_leave_room_for(struct discovery *discovery, struct finding *finding)
{
    return settings_allow(ALLOW_CLASHES) || finding->is_isolated || !*finding->soname ||
           (check_soname(discovery, finding) && check_second_pocl(discovery, finding));
}

#include "cli/doctor/steps/linux/gpu_drivers.h"

bool has_started(const struct seen_record *seen)
{
    return seen->record.verdict == CLUTCH_LOADED || seen->record.verdict == CLUTCH_NO_PLATFORM;
}

/* The built-in name of NVIDIA's library is no sign of an installation. */
static bool is_installed(const struct seen_record *seen)
{
    return seen->record.verdict != CLUTCH_MISSING_LIBRARY &&
           seen->record.verdict != CLUTCH_WRONG_ARCHITECTURE &&
           (seen->origin != ORIGIN_BUILT_IN || *seen->file);
}

const struct seen_record *best_driver(const struct survey *survey, const struct gpu_maker *maker)
{
    const struct seen_record *seen, *best = NULL;
    unsigned most = 0;
    LIST_EACH (seen, &survey->records) {
        const struct gpu_driver *kind = main_driver_for(maker, &seen->record);
        unsigned merit =
            kind && is_installed(seen) ? 1 + 2U * has_started(seen) + (kind->extra_node != NULL) : 0;
        if (merit > most)
            most = merit, best = seen;
    }
    return best;
}

static bool is_about(const struct diagnosis *diagnosis, const struct gpu_maker *maker)
{
    return diagnosis->about && gpu_driver_for(maker, diagnosis->about);
}

void attribute_to(struct checkup *checkup, struct diagnosis *link, const struct gpu_maker *maker)
{
    struct diagnosis *other;
    link->rank = RANK_CAUSE;
    link->may_bring_device = true;
    LIST_EACH (other, &checkup->diagnoses)
        if (other != link && is_about(other, maker) && other->rank != RANK_TARGET &&
            other->about != link->about)
            other->severity = DETAIL;
}

/* A fix that brings the device, or a variable that hides it, shows that the first links hold. */
bool is_explained(const struct checkup *checkup, const struct gpu_maker *maker)
{
    const struct diagnosis *diagnosis;
    LIST_EACH (diagnosis, &checkup->diagnoses)
        if (is_about(diagnosis, maker) && diagnosis->rank == RANK_CAUSE && diagnosis->may_bring_device &&
            (diagnosis->is_tried || diagnosis->is_out_of_reach || !diagnosis->fix))
            return true;
    return false;
}

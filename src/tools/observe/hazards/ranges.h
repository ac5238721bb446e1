/* Questions about ranges, which may have gaps. */
#ifndef CLUTCH_TOOLS_OBSERVE_HAZARDS_RANGES_H
#define CLUTCH_TOOLS_OBSERVE_HAZARDS_RANGES_H

#include "tools/model/accesses.h"

static inline uint64_t range_run_count(const struct range *range)
{
    return range->rows * range->slices;
}

static inline uint64_t range_run_start(const struct range *range, uint64_t run)
{
    return range->start + run / range->rows * range->slice_pitch + run % range->rows * range->row_pitch;
}

static inline uint64_t range_size(const struct range *range)
{
    return range->length * range->rows * range->slices;
}

/* Whether they would overlap if neither had gaps. */
static inline bool ranges_are_near(const struct range *one, const struct range *other)
{
    return one->start < range_end(other) && other->start < range_end(one);
}

/* For a range that no driver has accepted yet: whether its runs follow each other, and nothing overflows. */
bool range_is_sound(const struct range *range);
/* True only if they are sure to share a unit. */
bool ranges_overlap(const struct range *one, const struct range *other);
bool range_covers(const struct range *outer, const struct range *inner);

/* A hash of host memory, or 0 if some of it cannot be read. Of a range with more than `most_bytes`, it takes
 * in that many, from evenly spread pieces. */
uint64_t range_fingerprint_inlock(const struct range *range, uint64_t most_bytes);

#endif

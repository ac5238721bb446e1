#include "tools/observe/hazards/ranges.h"

#include "os/os.h"

enum { MOST_RUNS_COMPARED = 4096, MOST_RUNS_HASHED = 256, PIECE = 4096, BLOCK = 32768 };

bool range_is_sound(const struct range *range)
{
    if (range->rows == 1 && range->slices == 1)
        return true;
    return (range->rows | range->row_pitch | range->slices | range->slice_pitch) <= UINT32_MAX &&
           range->row_pitch >= range->length &&
           (range->slices == 1 || range->slice_pitch >= range->rows * range->row_pitch);
}

static uint64_t at_most(uint64_t number, uint64_t limit)
{
    return number < limit ? number : limit;
}

static bool meets_run(const struct range *range, uint64_t start, uint64_t end)
{
    if (start <= range->start)
        return end > range->start;
    const uint64_t offset = start - range->start,
                   slice = at_most(offset / range->slice_pitch, range->slices - 1);
    const uint64_t row = at_most((offset - slice * range->slice_pitch) / range->row_pitch, range->rows - 1);
    const uint64_t run = slice * range->rows + row;
    return start < range_run_start(range, run) + range->length ||
           (run + 1 < range_run_count(range) && range_run_start(range, run + 1) < end);
}

bool ranges_overlap(const struct range *one, const struct range *other)
{
    if (!ranges_are_near(one, other))
        return false;
    const struct range *few = range_run_count(one) < range_run_count(other) ? one : other,
                       *many = few == one ? other : one;
    if (range_run_count(many) == 1)
        return true;
    for (uint64_t run = 0; run < at_most(range_run_count(few), MOST_RUNS_COMPARED); run++)
        if (meets_run(many, range_run_start(few, run), range_run_start(few, run) + few->length))
            return true;
    return false;
}

bool range_covers(const struct range *outer, const struct range *inner)
{
    return range_run_count(outer) == 1 ? outer->start <= inner->start && range_end(inner) <= range_end(outer)
                                       : memcmp(outer, inner, sizeof *outer) == 0;
}

/* The memory may have been freed, so the system copies it. Four lanes let the multiplications overlap. */
static bool take_in_inlock(uint64_t lanes[4], uint64_t start, uint64_t length)
{
    static uint64_t block[BLOCK / sizeof(uint64_t)];
    for (uint64_t done = 0, size; done < length; done += size) {
        size = at_most(length - done, sizeof block);
        block[(size - 1) / sizeof *block] = 0;
        if (!os_read_memory(block, (const void *)(uintptr_t)(start + done), (size_t)size))
            return false;
        for (size_t i = 0; i * sizeof *block < size; i++)
            lanes[i % 4] = (lanes[i % 4] ^ lanes[i % 4] >> 29 ^ block[i]) * 0x9E3779B97F4A7C15U;
    }
    return true;
}

/* The position of one of `count` samples, of which the first is at 0 and the last at `last`. */
static uint64_t spread(uint64_t sample, uint64_t count, uint64_t last)
{
    return count < 2 ? last : sample * last / (count - 1);
}

uint64_t range_fingerprint_inlock(const struct range *range, uint64_t most_bytes)
{
    uint64_t lanes[] = {1, 2, 3, 4};
    const uint64_t runs = at_most(range_run_count(range), MOST_RUNS_HASHED), share = most_bytes / runs;
    const uint64_t pieces = range->length <= share || share < 2 * PIECE ? 1 : share / PIECE;
    const uint64_t length = pieces == 1 ? at_most(range->length, share) : PIECE;
    for (uint64_t i = 0; i < runs * pieces; i++) {
        const uint64_t start = range_run_start(range, spread(i / pieces, runs, range_run_count(range) - 1));
        if (!take_in_inlock(lanes, start + spread(i % pieces, pieces, range->length - length), length))
            return 0;
    }
    const uint64_t hash = lanes[0] + 3 * lanes[1] + 5 * lanes[2] + 7 * lanes[3];
    return hash ? hash : 1;
}

/* The memory that a command reads and writes. */
#ifndef CLUTCH_TOOLS_MODEL_ACCESSES_H
#define CLUTCH_TOOLS_MODEL_ACCESSES_H

#include "tools/model/objects.h"

/* `slices` times `rows` runs of `length` units. One that has no gaps is a single run. */
struct range {
    uint64_t start, length, rows, row_pitch, slices, slice_pitch;
};

static inline struct range range_of(uint64_t start, uint64_t length)
{
    return (struct range){start, length, 1, length, 1, length};
}

static inline uint64_t range_end(const struct range *range)
{
    return range->start + (range->slices - 1) * range->slice_pitch + (range->rows - 1) * range->row_pitch +
           range->length;
}

/* An image that is not made from a buffer is counted in pixels, as if it had these pitches. */
#define IMAGE_ROW_PITCH ((uint64_t)1 << 24)
#define IMAGE_SLICE_PITCH ((uint64_t)1 << 44)

enum access_mode { ACCESS_READS = 1 << 0, ACCESS_WRITES = 1 << 1 };

struct access {
    /* Both are pinned. `memory` is what the range counts in: the buffer that a sub-buffer or an image was
     * made from, or the allocation that a pointer points into. `named` is the object that the program gave.
     * For plain host memory both are NULL, and the range is of addresses. */
    struct object *memory, *named;
    struct range range;
    unsigned mode; /* enum access_mode: what it may do */
    /* Whether it touches all of the range in just that way. A kernel may touch any part of its argument. */
    bool is_exact;
    int argument; /* the kernel's, or -1 */
};

/* The host's side of a read, a write or a mapping, counted from its pointer. It may ask the driver. */
struct range accesses_host_range(const struct call *call);
/* Fills in the accesses of a command that the driver has accepted. It may ask the driver. */
void accesses_note(const struct call *call, struct command *command);
void accesses_forget(struct command *command);

#endif

/* Puts a twin's notes into words. */
#ifndef CLUTCH_TOOLS_DEVICE_KERNELS_FINDINGS_H
#define CLUTCH_TOOLS_DEVICE_KERNELS_FINDINGS_H

#include "tools/call.h"
#include "tools/device/kernels/rewriting.h"

/* What must be remembered of a launch until its report has been read. */
struct launch_record {
    struct rewriting *rewriting; /* pinned */
    const struct rewritten_kernel *kernel;
    const struct place *place;
    unsigned dimensions;
    struct object *arguments[]; /* pinned, or NULL; one for each parameter */
};

bool launch_records_are_equal(const struct launch_record *one, const struct launch_record *other);
void launch_record_free(struct launch_record *record);

/* Logs the cause that a note stands for. A note that makes no sense is left out. */
void finding_tell(const uint32_t *note, const struct launch_record *launch);

#endif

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
    cl_mem shadow; /* or NULL; it is kept, since a driver may block if it is released while in use */
    struct object *arguments[]; /* pinned, or NULL; one for each parameter */
};

bool launch_records_are_equal(const struct launch_record *one, const struct launch_record *other);
void launch_record_free(struct launch_record *record);

/* Logs the causes that a report's notes stand for, and gives whether it has any. A note that makes no sense
 * is left out. */
bool findings_tell(const uint32_t *report, struct launch_record *const *launches, unsigned launch_count);

#endif

/* The tool `hazards`: mistakes between commands, found from the program's calls alone. docs/hazards.md
 * describes its rules. This is what the tool `contents` needs to know from it. */
#ifndef CLUTCH_TOOLS_OBSERVE_HAZARDS_H
#define CLUTCH_TOOLS_OBSERVE_HAZARDS_H

#include "tools/observe/hazards/order.h"
#include "tools/observe/hazards/ranges.h"

/* Whether OpenCL may yet touch this host memory: by a pending command, or through a buffer that is made of
 * it. */
bool hazards_host_is_busy_inlock(const struct range *range);

/* Whether the call is one of the first few polls of a command that need not have started, for want of a
 * flush.
 */
bool hazards_is_early_poll(const struct call *call);

/* Whether the call's command may touch memory that its accesses do not list. */
bool hazards_reaches_further_inlock(const struct call *call);

/* Whether the call's command waits for a user event, or may depend on a command of another queue that has not
 * been flushed. */
bool hazards_depends_on_the_host_inlock(const struct call *call);

/* How many calls that enqueue have begun, and how many have not reached the tools' `after` yet. */
extern atomic_uint hazards_enqueues_begun, hazards_enqueues_in_progress;

/* The flags of new memory whose meaning is known, besides the two that give it a host pointer. */
#define PLAIN_MEMORY_FLAGS                                                                         \
    ((uint64_t)(CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY | CL_MEM_ALLOC_HOST_PTR | \
                CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS))

#endif

/* The thorough checks' side of a launch: whether it gets them, and the shadow that they need (see
 * protocol.h). */
#ifndef CLUTCH_TOOLS_DEVICE_KERNELS_SHADOW_H
#define CLUTCH_TOOLS_DEVICE_KERNELS_SHADOW_H

#include "tools/device/kernels/rewriting.h"
#include "tools/model/commands.h"

/* One of a launch's arguments. */
struct watched_argument {
    struct object *memory; /* or NULL */
    uint64_t size;
};

/* Whether this launch belongs to the sample. If not, `why_not` is set, unless there is nothing to look for.
 */
bool shadow_is_due(struct call *launch, struct rewritten_kernel *kernel, bool is_on_llvmpipe,
                   const char **why_not);
/* For a launch outside the sample: whether to run the thorough twin without a shadow, and so save building
 * the quicker one. */
bool shadow_may_idle(const struct call *launch, const struct rewritten_kernel *kernel);
/* NULL if the driver gives no buffer. */
cl_mem shadow_make(cl_context context, struct rewritten_kernel *kernel,
                   const struct watched_argument *arguments);
/* Adds a thorough launch to the coverage. */
void shadow_count(const struct call *launch, struct rewritten_kernel *kernel);

/* Keeps track of which part of each buffer may have been written. */
void shadow_note_command_inlock(struct call *call, struct command *command);
void shadow_forget(struct object *memory);

#endif

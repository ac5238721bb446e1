/* What each program was made from, as the driver got it, and its twins for each device. */
#ifndef CLUTCH_TOOLS_DEVICE_KERNELS_PROGRAMS_H
#define CLUTCH_TOOLS_DEVICE_KERNELS_PROGRAMS_H

#include "tools/call.h"
#include "tools/device/kernels/rewriting.h"

/* A twin is built anew for each of these, so that it pays only for what its launch needs. */
struct variant {
    bool is_thorough;
    bool has_forbidden;  /* the kernel may use an argument in a way that its flags forbid */
    bool shares_memory;  /* it may reach memory besides its arguments */
    bool is_on_llvmpipe; /* see CK_WHILE in rewrite/device/notes.cl */
    size_t group[3];     /* the work-group's size, or 0 for any */
};

/* It lasts as long as its program is alive, and never changes. */
struct twin {
    struct twin *next;
    cl_device_id device;
    struct variant variant;
    struct rewriting *rewriting; /* pinned */
    const struct rewritten_kernel *kernel;
    cl_program program; /* NULL if it could not be built */
    char why_not[256];
};

void programs_around(struct call *call);
void programs_after(struct call *call);
/* Releases the twins of a program that has died. */
void programs_retire(struct object *program);
void programs_forget(struct object *program);

/* The rewriting for a kernel's program, pinned, or NULL. A NULL device means the first that it was built for.
 * This and the next may take as long as a build. */
struct rewriting *programs_rewriting(struct object *kernel, cl_device_id device);
/* NULL for lack of memory, or if the rewriting has no twin of that name. */
const struct twin *programs_twin(struct object *kernel, cl_device_id device, const struct variant *variant);

static inline bool variants_are_equal(const struct variant *one, const struct variant *other)
{
    return one->is_thorough == other->is_thorough && one->has_forbidden == other->has_forbidden &&
           one->shares_memory == other->shares_memory &&
           memcmp(one->group, other->group, sizeof one->group) == 0;
}

#endif

/* A *double* is a kernel object of a twin. It belongs to one of the program's kernel objects and dies with
 * it, so that a driver which holds on to a kernel's arguments holds them no longer than it would have. */
#ifndef CLUTCH_TOOLS_DEVICE_KERNELS_DOUBLES_H
#define CLUTCH_TOOLS_DEVICE_KERNELS_DOUBLES_H

#include "tools/device/kernels/programs.h"

struct kernel_double {
    struct kernel_double *next;
    const struct twin *twin;
    struct variant wanted; /* the twin's own may fit more launches */
    cl_kernel handle;
    unsigned settings_given;
    uint64_t arguments_given; /* the kernel's version when the double last got its arguments */
    atomic_bool is_taken;
};

/* For a new kernel: tells the model what the source says of its parameters. */
void doubles_meet(struct object *kernel, const struct object *cloned_from);
/* Takes note of a successful clSetKernelExecInfo. */
void doubles_note_setting(const struct call *call);
void doubles_retire(struct object *kernel);
void doubles_forget(struct object *kernel);

/* What the rewriter says of the kernel, for as long as that lives; or NULL and a reason that lasts as long.
 */
struct rewritten_kernel *doubles_describe(struct object *kernel, cl_device_id device, const char **why_not);
/* The largest work-group that the kernel itself takes, once it has been described for that device. */
size_t doubles_largest_group(const struct object *kernel, cl_device_id device);
/* A double for this thread alone, until it clears `is_taken`; or NULL and a reason. */
struct kernel_double *doubles_take(struct object *kernel, cl_device_id device, const struct variant *variant,
                                   const char **why_not);

#endif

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

/* What is known of a kernel on one device. It lasts as long as the kernel. */
struct description {
    struct description *next;
    cl_device_id device;
    struct rewriting *rewriting;
    struct rewritten_kernel *kernel;
    size_t largest_group; /* that the kernel itself takes */
    bool is_on_llvmpipe;
};

/* For a new kernel: tells the model what the source says of its parameters. */
void doubles_meet(struct object *kernel, const struct object *cloned_from);
/* Takes note of a successful clSetKernelExecInfo. */
void doubles_note_setting(const struct call *call);
void doubles_retire(struct object *kernel);
void doubles_forget(struct object *kernel);

/* For a kernel that has no twin, it gives NULL and a reason that lasts as long as the kernel. */
const struct description *doubles_describe(struct object *kernel, cl_device_id device, const char **why_not);
/* A double for this thread alone, until it clears `is_taken`; or NULL and a reason. */
struct kernel_double *doubles_take(struct object *kernel, cl_device_id device, const struct variant *variant,
                                   const char **why_not);

#endif

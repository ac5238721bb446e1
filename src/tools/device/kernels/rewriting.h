/* A *rewriting* is clutch-rewrite's answer for one program and one kind of device (see protocol.h).
 * Only its kernels' counters change. It is pinned like the model's records. */
#ifndef CLUTCH_TOOLS_DEVICE_KERNELS_REWRITING_H
#define CLUTCH_TOOLS_DEVICE_KERNELS_REWRITING_H

#include "base/text.h"
#include "tools/device/kernels/protocol.h"

#include <stdatomic.h>

struct rewritten_parameter {
    enum parameter_kind kind;
    unsigned access, allowed;
    uint64_t size;
    const char *name, *type, *declaration;
};

struct rewritten_local {
    unsigned access;
    uint64_t size;
};

struct rewritten_kernel {
    const char *name, *why_not; /* the second is NULL if it has a twin */
    unsigned traits, site_count, blind_count, watched_count;
    const struct rewritten_parameter *parameters;
    const struct rewritten_local *locals;
    unsigned parameter_count, local_count;

    atomic_bool is_taught, is_counted;                              /* to the model, and in the coverage */
    _Atomic uint64_t launch_count, shapes, spent, first_watched_ns; /* shadow.c's own */
};

struct rewritten_variable {
    enum parameter_kind space;
    uint64_t element_size;
    const char *declarator;
};

struct rewritten_site {
    unsigned access, alignment, line;
    uint64_t size;
    const char *file, *function, *text;
};

struct rewriting {
    const char *answer;  /* as it came */
    const char *why_not; /* if the program was refused */
    const char *question;
    bool is_guessed;
    bool is_stale; /* a file that it depends on has changed */
    const char *options, *source;
    uint32_t salt; /* keeps its notes apart from those of other programs */

    struct rewritten_kernel *kernels;
    struct rewritten_parameter *parameters;
    struct rewritten_local *locals;
    struct rewritten_variable *variables;
    struct rewritten_site *sites;
    size_t kernel_count, parameter_count, local_count, variable_count, site_count;

    char *fields;
    atomic_uint pins;
};

/* Both give a pinned rewriting, or NULL for lack of memory. An answer that makes no sense is a refusal. */
struct rewriting *rewriting_parse(const char *answer);
struct rewriting *rewriting_refuse(const char *why);

/* These accept NULL. */
struct rewriting *rewriting_pin(struct rewriting *rewriting);
void rewriting_unpin(struct rewriting *rewriting);
struct rewritten_kernel *rewriting_kernel(const struct rewriting *rewriting, const char *name);

static inline bool parameter_is_pointer(const struct rewritten_parameter *parameter)
{
    return parameter->kind <= KIND_CONSTANT;
}

#endif

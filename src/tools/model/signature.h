/* The names and types of a kernel's arguments.
 *
 * Most drivers tell them only for a program that was built with -cl-kernel-arg-info. The program's own
 * build is left alone: when they are first needed, its source is built once more, with that option. */
#ifndef CLUTCH_TOOLS_MODEL_SIGNATURE_H
#define CLUTCH_TOOLS_MODEL_SIGNATURE_H

#include "tools/model/objects.h"

struct parameter {
    char name[96], type[96]; /* the type is as the driver spells it: "float*" */
    cl_kernel_arg_address_qualifier space;
    cl_kernel_arg_access_qualifier access;
    bool is_pipe;
    /* What the kernel may do through it, as enum access_mode, by its qualifiers. If `is_use_known`, it is
     * what the kernel's code does. */
    unsigned use;
    bool is_use_known;
    size_t size, element_size; /* of a value, and of what a pointer points to; 0 if unknown */
};

/* It never changes, and lasts as long as the record of its program. */
struct signature {
    struct signature *next;
    char *kernel;
    unsigned build;
    bool is_final;  /* building the program again would tell no more */
    unsigned count; /* 0 if nothing is known */
    struct parameter parameters[];
};

/* Never NULL. With `may_build` this can take as long as a build, once for each program. */
const struct signature *signature_of(struct object *kernel, bool may_build);
/* For a tool that has read the source: these are from now on the parameters of all kernels of that name in
 * the kernel's program. */
void signature_teach(struct object *kernel, const struct parameter *parameters, unsigned count);

/* Copies one of them. False if it is unknown. The kernel need not be held any more. */
bool signature_parameter(struct object *kernel, unsigned index, bool may_build, struct parameter *parameter);

/* Adds "argument 1 of rescale, `float gain`," or, if the driver does not tell, "argument 1 of rescale". */
void signature_add_argument(struct text *out, struct object *kernel, unsigned index);

/* Frees what is kept for a program. */
void signature_forget(struct object *program);

#endif

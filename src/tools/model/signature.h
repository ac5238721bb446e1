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
};

/* False if the driver does not tell. With `may_build` this can take as long as a build, once for each
 * program. The kernel need not be held any more, if its program is. */
bool signature_parameter(struct object *kernel, unsigned index, bool may_build, struct parameter *parameter);

/* Adds "argument 1 of rescale, `float gain`," or, if the driver does not tell, "argument 1 of rescale". */
void signature_add_argument(struct text *out, struct object *kernel, unsigned index);

/* Frees what is kept for a program. */
void signature_forget(struct object *program);

#endif

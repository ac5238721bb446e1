/* The handles of a call, whether they are arguments or stand in a list. */
#ifndef CLUTCH_TOOLS_RULES_HANDLES_H
#define CLUTCH_TOOLS_RULES_HANDLES_H

#include "tools/rules/inquiry.h"

struct handle {
    const void *value;
    struct object *object;
    enum api_kind kind; /* that the function wants */
    cl_int status;      /* for an invalid one */
    unsigned position;
    int index; /* in a list or among a kernel's arguments, or -1 */
    enum { AS_PARAMETER, AS_PARENT_OF_IMAGE, AS_ARGUMENT } role;
};

typedef cl_int (*handle_check)(struct inquiry *q, const struct handle *handle);

/* Gives the first status that is not CL_SUCCESS. */
cl_int check_each_handle(struct inquiry *q, handle_check check);
/* "buffer", "event_wait_list[2]" or "argument 1 of rescale, `global float* v`," */
const char *name_of_handle(struct inquiry *q, const struct handle *handle);
/* "a command queue" */
const char *noun_of_kind(enum api_kind kind);

#endif

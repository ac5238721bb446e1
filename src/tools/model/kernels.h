/* Kernels and their arguments. */
#ifndef CLUTCH_TOOLS_MODEL_KERNELS_H
#define CLUTCH_TOOLS_MODEL_KERNELS_H

#include "tools/call.h"

/* Whether it sets an argument, by value or by pointer. */
static inline bool call_sets_argument(const struct call *call)
{
    return CALL_HAS(call, arg_index) && CALL_HAS(call, arg_value);
}

/* What would have to be given to the argument's function to set it again. It is NULL for local memory, and
 * for a long value without NEEDS_ARGUMENT_BYTES. */
static inline const void *argument_value(const struct kernel_argument *argument)
{
    if (argument->is_null)
        return NULL;
    return argument->is_pointer || argument->size > sizeof argument->value.few ? argument->value.pointer
                                                                               : argument->value.few;
}

/* False past the last argument that was set. Otherwise gives the argument's object, pinned, or NULL. */
bool argument_of(struct object *kernel, unsigned index, struct object **object);

/* For the model's other files. */

void kernel_describe(const struct call *call, struct object *kernel);
void kernel_note_argument_inlock(const struct call *call, struct object *kernel);
void kernel_drop_arguments(struct object *kernel);

#endif

#include "tools/model/kernels.h"

#include <stdlib.h>

enum { MOST_ARGUMENTS = 4096 };

bool argument_of(struct object *kernel, unsigned index, struct object **object)
{
    objects_lock();
    bool exists = kernel && kernel->kind == ARG_KERNEL && index < kernel->kernel.argument_count;
    *object = exists ? object_pin(kernel->kernel.arguments[index].object) : NULL;
    objects_unlock();
    return exists;
}

static void set_bytes(struct kernel_argument *argument, const void *bytes)
{
    void *copy = argument->value.few;
    if (argument->size > sizeof argument->value.few)
        argument->value.pointer = copy =
            bytes && tools_need(NEEDS_ARGUMENT_BYTES) ? malloc(argument->size) : NULL;
    if (copy && bytes)
        memcpy(copy, bytes, argument->size);
}

static void forget(struct kernel_argument *argument)
{
    if (argument->size > sizeof argument->value.few)
        free(argument->value.pointer);
    if (argument->object)
        object_unpin(argument->object);
}

void kernel_drop_arguments(struct object *kernel)
{
    while (kernel->kernel.argument_count)
        forget(&kernel->kernel.arguments[--kernel->kernel.argument_count]);
    free(kernel->kernel.arguments);
    kernel->kernel.arguments = NULL;
}

static bool make_room_inlock(struct object *kernel, unsigned count)
{
    unsigned had = kernel->kernel.argument_count;
    if (count <= had)
        return true;
    struct kernel_argument *grown = realloc(kernel->kernel.arguments, count * sizeof *grown);
    if (!grown)
        return false;
    memset(grown + had, 0, (count - had) * sizeof *grown);
    kernel->kernel.arguments = grown;
    kernel->kernel.argument_count = count;
    return true;
}

static void copy_arguments(struct object *clone, const struct object *source)
{
    objects_lock();
    clone->kernel.reaches_further = source->kernel.reaches_further;
    bool has_room = make_room_inlock(clone, source->kernel.argument_count);
    for (unsigned i = 0; has_room && i < source->kernel.argument_count; i++) {
        const struct kernel_argument *argument = &source->kernel.arguments[i];
        clone->kernel.arguments[i] = *argument;
        object_pin(argument->object);
        if (!argument->is_pointer)
            set_bytes(&clone->kernel.arguments[i], argument_value(argument));
    }
    objects_unlock();
}

static char *name_from_driver(cl_kernel kernel)
{
    size_t size = 0;
    BELOW(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size);
    char *name = size > 1 ? calloc(size + 1, 1) : NULL;
    if (name && BELOW(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, size, name, NULL) == CL_SUCCESS)
        return name;
    free(name);
    return NULL;
}

void kernel_describe(const struct call *call, struct object *kernel)
{
    const struct object *source = CALL_OBJECT(call, source_kernel);
    const char *name = source ? source->name : CALL_POINTER(call, kernel_name);
    kernel->name = CALL_HAS(call, kernels) ? name_from_driver(kernel->handle)
                   : name && *name         ? strdup(name)
                                           : NULL;
    if (source && source->kind == ARG_KERNEL)
        copy_arguments(kernel, source);
}

void kernel_note_argument_inlock(const struct call *call, struct object *kernel)
{
    void *value = CALL_POINTER(call, arg_value), *handle = NULL;
    uint64_t index = CALL_NUMBER(call, arg_index);
    if (index >= MOST_ARGUMENTS || !make_room_inlock(kernel, (unsigned)index + 1)) {
        kernel->is_doubtful = true; /* so that no rule takes the argument for unset */
        return;
    }
    struct kernel_argument *argument = &kernel->kernel.arguments[index], before = *argument;
    *argument = (struct kernel_argument){.is_set = true,
                                         .is_null = !value,
                                         .is_pointer = !CALL_HAS(call, arg_size),
                                         .size = (size_t)CALL_NUMBER(call, arg_size),
                                         .set_by = call->slot,
                                         .version = ++kernel->kernel.version};
    if (argument->is_pointer) {
        argument->value.pointer = value;
        argument->object = objects_find_allocation(value);
    } else {
        set_bytes(argument, value);
        if (value && argument->size == sizeof handle)
            memcpy((void *)&handle, value, sizeof handle);
        struct object *object = handle ? objects_find_inlock(handle) : NULL;
        argument->object = object && object->kind != ARG_SVM ? object : NULL;
        /* A loop sets the same buffer again and again, and its pin then stays. */
        if (argument->object == before.object)
            before.object = NULL;
        else
            object_pin(argument->object);
    }
    forget(&before);
}

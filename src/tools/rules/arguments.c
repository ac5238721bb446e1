/* Rules for setting a kernel's arguments. Before a call they use only what the driver tells without a second
 * build (see signature.h). */
#include "base/span.h"
#include "tools/model/signature.h"
#include "tools/rules/inquiry.h"

#include <stdlib.h>

enum taken {
    TAKES_UNKNOWN,
    TAKES_VALUE,
    TAKES_LOCAL,
    TAKES_BUFFER,
    TAKES_IMAGE,
    TAKES_PIPE,
    TAKES_SAMPLER,
    TAKES_QUEUE
};

static const char *const nouns[] = {
    [TAKES_VALUE] = "a plain value", [TAKES_LOCAL] = "local memory", [TAKES_BUFFER] = "a buffer",
    [TAKES_IMAGE] = "an image",      [TAKES_PIPE] = "a pipe",        [TAKES_SAMPLER] = "a sampler",
    [TAKES_QUEUE] = "a device queue"};

static unsigned index_of(const struct inquiry *q)
{
    return (unsigned)NUMBER(arg_index);
}

static const char *subject(struct inquiry *q)
{
    return name_of_argument(q, index_of(q));
}

static bool count_arguments(const struct inquiry *q, cl_uint *count)
{
    return q->kernel && HAS(arg_index) &&
           BELOW(clGetKernelInfo)(q->kernel->handle, CL_KERNEL_NUM_ARGS, sizeof *count, count, NULL) ==
               CL_SUCCESS;
}

static cl_int argument_index(struct inquiry *q)
{
    cl_uint count;
    if (!count_arguments(q, &count) || index_of(q) < count)
        return CL_SUCCESS;
    return dangerous(q, CL_INVALID_ARG_INDEX,
                     "there is no argument %u: kernel \"%s\" has %u arguments, counted from 0", index_of(q),
                     q->kernel->name ? q->kernel->name : "", count);
}

static enum taken what_it_takes(const struct inquiry *q, struct parameter *parameter)
{
    cl_uint count;
    if (!HAS(arg_value) || !count_arguments(q, &count) || index_of(q) >= count ||
        !signature_parameter(q->kernel, index_of(q), !q->is_before, parameter))
        return TAKES_UNKNOWN;
    if (parameter->is_pipe)
        return TAKES_PIPE;
    if (parameter->space == CL_KERNEL_ARG_ADDRESS_LOCAL)
        return TAKES_LOCAL;
    if (strchr(parameter->type, '*'))
        return TAKES_BUFFER;
    if (parameter->access != CL_KERNEL_ARG_ACCESS_NONE && starts_with(parameter->type, "image"))
        return TAKES_IMAGE;
    if (parameter->space != CL_KERNEL_ARG_ADDRESS_PRIVATE) /* a pointer or an image, under a typedef */
        return TAKES_UNKNOWN;
    return strcmp(parameter->type, "sampler_t") == 0 ? TAKES_SAMPLER
           : strcmp(parameter->type, "queue_t") == 0 ? TAKES_QUEUE
                                                     : TAKES_VALUE;
}

/* Of a built-in scalar or vector type; 0 for any other. */
static number size_of_type(const char *type)
{
    static const struct {
        const char *name;
        unsigned size;
    } scalars[] = {{"char", 1}, {"short", 2}, {"int", 4},   {"long", 8},
                   {"half", 2}, {"float", 4}, {"double", 8}};
    type += starts_with(type, "unsigned ") ? strlen("unsigned ") : *type == 'u';
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        if (!starts_with(type, scalars[i].name))
            continue;
        char *end;
        const char *digits = type + strlen(scalars[i].name);
        number width = strtoul(digits, &end, 10);
        bool is_vector = width == 2 || width == 3 || width == 4 || width == 8 || width == 16;
        return *end        ? 0
               : !*digits  ? scalars[i].size
               : is_vector ? scalars[i].size * (width == 3 ? 4 : width)
                           : 0;
    }
    return 0;
}

/* A tool that has read the source knows the size of a struct too. */
static number size_of_value(const struct parameter *parameter)
{
    return parameter->size ? parameter->size : size_of_type(parameter->type);
}

static cl_int local_argument(struct inquiry *q)
{
    struct parameter parameter;
    number most;
    if (what_it_takes(q, &parameter) != TAKES_LOCAL)
        return CL_SUCCESS;
    if (POINTER(arg_value))
        return broken(q, CL_INVALID_ARG_VALUE,
                      "%s is local memory, which takes only a size: arg_value must be NULL", subject(q));
    /* OpenCL 3.1 allows a size of 0. */
    if (HAS(arg_size) && !NUMBER(arg_size) && !q->is_before)
        return broken(q, CL_INVALID_ARG_SIZE, "%s is local memory, and was given a size of 0", subject(q));
    if (!q->is_before && ask_limit(q, CL_DEVICE_LOCAL_MEM_SIZE, &most) && NUMBER(arg_size) > most)
        return broken(
            q, q->status,
            "%s was given %llu bytes of local memory, and the device has %llu (CL_DEVICE_LOCAL_MEM_SIZE)",
            subject(q), NUMBER(arg_size), most);
    return CL_SUCCESS;
}

static cl_int argument_size(struct inquiry *q)
{
    struct parameter parameter;
    enum taken taken = HAS(arg_size) ? what_it_takes(q, &parameter) : TAKES_LOCAL;
    number given = NUMBER(arg_size), needed = taken == TAKES_VALUE ? size_of_value(&parameter)
                                              : taken              ? sizeof(void *)
                                                                   : 0;
    if (taken == TAKES_LOCAL || given == needed || !q->kernel)
        return CL_SUCCESS;
    if (!needed)
        return q->status != CL_INVALID_ARG_SIZE
                   ? CL_SUCCESS
                   : broken(q, q->status, "%s was given %llu bytes, which is not the size of its type",
                            subject(q), given);
    if (taken == TAKES_VALUE)
        return broken(q, CL_INVALID_ARG_SIZE,
                      "argument %u of kernel \"%s\" is declared as `%s %s`, and was given %llu bytes where "
                      "that type has %llu",
                      index_of(q), q->kernel->name ? q->kernel->name : "", parameter.type, parameter.name,
                      given, needed);
    return dangerous(q, CL_INVALID_ARG_SIZE,
                     "%s takes the handle of %s, which is %llu bytes (sizeof(%s)), but was given %llu",
                     subject(q), nouns[taken], needed,
                     taken == TAKES_SAMPLER ? "cl_sampler"
                     : taken == TAKES_QUEUE ? "cl_command_queue"
                                            : "cl_mem",
                     given);
}

/* False if the value is not the size of a handle. */
static bool read_handle(const struct inquiry *q, void **handle)
{
    *handle = NULL;
    return IS(clSetKernelArg) && q->kernel && NUMBER(arg_size) == sizeof *handle &&
           (!POINTER(arg_value) || read_input(q, (void *)handle, POINTER(arg_value), sizeof *handle));
}

static cl_int argument_null(struct inquiry *q)
{
    struct parameter parameter;
    void *handle;
    bool is_null_handle = read_handle(q, &handle) && !handle;
    enum taken taken = IS(clSetKernelArg) && (!POINTER(arg_value) || is_null_handle)
                           ? what_it_takes(q, &parameter)
                           : TAKES_UNKNOWN;
    if (taken == TAKES_VALUE ? POINTER(arg_value) != NULL : taken <= TAKES_BUFFER)
        return CL_SUCCESS;
    return dangerous(q, CL_INVALID_ARG_VALUE, "%s takes %s, but was given NULL", subject(q), nouns[taken]);
}

static enum taken what_it_is(const struct object *object)
{
    if (object->kind != ARG_MEM)
        return object->kind == ARG_SAMPLER ? TAKES_SAMPLER
               : object->kind == ARG_QUEUE ? TAKES_QUEUE
                                           : TAKES_VALUE;
    return !object->mem.type                        ? TAKES_UNKNOWN
           : is_image(object)                       ? TAKES_IMAGE
           : object->mem.type == CL_MEM_OBJECT_PIPE ? TAKES_PIPE
                                                    : TAKES_BUFFER;
}

/* Runs a check on the object, if any, whose handle is the argument's value. */
static cl_int with_object(struct inquiry *q, cl_int (*check)(struct inquiry *q, struct object *object))
{
    void *handle;
    if (!read_handle(q, &handle) || !handle)
        return CL_SUCCESS;
    struct object *object = objects_find(handle);
    cl_int status = check(q, object);
    if (status && object)
        cause_point_to_object(q->cause, object);
    object_unpin(object);
    return status;
}

static bool is_about_the_value(const struct inquiry *q)
{
    return q->status == CL_INVALID_MEM_OBJECT || q->status == CL_INVALID_SAMPLER ||
           q->status == CL_INVALID_ARG_VALUE || q->status == CL_INVALID_DEVICE_QUEUE;
}

static cl_int check_known(struct inquiry *q, struct object *object)
{
    if (!is_about_the_value(q) || (object && object->references))
        return CL_SUCCESS;
    if (object)
        return broken(q, q->status, "%s was given %s, which the program has already released", subject(q),
                      name_of(q, object));
    struct object *itself = objects_find(POINTER(arg_value));
    broken(q, q->status, "%s was given %s", subject(q),
           itself ? phrase(q, "%s itself, where arg_value must be the address of the variable that holds it",
                           name_of(q, itself))
                  : "a value that is not the handle of any object that Clutch has seen in this program");
    object_unpin(itself);
    return q->status;
}

static cl_int argument_not_an_object(struct inquiry *q)
{
    return with_object(q, check_known);
}

static cl_int check_kind(struct inquiry *q, struct object *object)
{
    struct parameter parameter;
    enum taken taken = object && held(object, object->kind) ? what_it_takes(q, &parameter) : TAKES_UNKNOWN;
    if (taken < TAKES_BUFFER || !what_it_is(object) || what_it_is(object) == taken)
        return CL_SUCCESS;
    return dangerous(q, taken == TAKES_SAMPLER ? CL_INVALID_SAMPLER : CL_INVALID_MEM_OBJECT,
                     "%s takes %s, but was given %s%s", subject(q), nouns[taken], name_of(q, object),
                     object->kind == ARG_MEM ? phrase(q, ", which is %s", nouns[what_it_is(object)]) : "");
}

static cl_int argument_kind(struct inquiry *q)
{
    struct parameter parameter;
    if (!IS(clSetKernelArgSVMPointer))
        return with_object(q, check_kind);
    enum taken taken = what_it_takes(q, &parameter);
    if (!taken || taken == TAKES_BUFFER)
        return CL_SUCCESS;
    return broken(q, CL_INVALID_ARG_VALUE, "%s takes %s, and not an SVM pointer", subject(q), nouns[taken]);
}

static cl_int check_context(struct inquiry *q, struct object *object)
{
    struct parameter parameter;
    if ((!held(object, ARG_MEM) && !held(object, ARG_SAMPLER)) || !object->context || !q->context ||
        object->context == q->context || what_it_takes(q, &parameter) == TAKES_VALUE)
        return CL_SUCCESS;
    return dangerous(q, CL_INVALID_CONTEXT,
                     "%s was given %s, which belongs to %s, but the kernel belongs to %s", subject(q),
                     name_of(q, object), name_of(q, object->context), name_of(q, q->context));
}

static cl_int argument_of_other_context(struct inquiry *q)
{
    return with_object(q, check_context);
}

static cl_int check_image(struct inquiry *q, struct object *image)
{
    static const char *const types[] = {"image2d_t", "image3d_t",       "image2d_array_t",
                                        "image1d_t", "image1d_array_t", "image1d_buffer_t"};
    struct parameter parameter;
    if (!held(image, ARG_MEM) || !is_image(image) || what_it_takes(q, &parameter) != TAKES_IMAGE)
        return CL_SUCCESS;
    number against_reading = parameter.access != CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? CL_MEM_WRITE_ONLY : 0;
    number against_writing = parameter.access != CL_KERNEL_ARG_ACCESS_READ_ONLY ? CL_MEM_READ_ONLY : 0;
    number against = image->flags & (against_reading | against_writing);
    if (against)
        return broken(q, CL_INVALID_ARG_VALUE, "%s is %s, but %s was made with %s", subject(q),
                      parameter.access == CL_KERNEL_ARG_ACCESS_READ_ONLY    ? "read_only"
                      : parameter.access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? "write_only"
                                                                            : "read_write",
                      name_of(q, image), name_of_value(q, ARG_MEM_FLAGS, against));
    const char *own = types[image->mem.type - CL_MEM_OBJECT_IMAGE2D];
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcmp(parameter.type, types[i]) == 0 && types[i] != own)
            return broken(q, CL_INVALID_MEM_OBJECT, "%s was given %s, which is an %s", subject(q),
                          name_of(q, image), own);
    return CL_SUCCESS;
}

static cl_int image_argument(struct inquiry *q)
{
    return with_object(q, check_image);
}

static cl_int execution_setting(struct inquiry *q)
{
    number name = NUMBER(param_name), size = NUMBER(param_value_size);
    if (!IS(clSetKernelExecInfo))
        return CL_SUCCESS;
    if (name != CL_KERNEL_EXEC_INFO_SVM_PTRS && name != CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM)
        return broken(q, CL_INVALID_VALUE, "%s is not a setting that core OpenCL has for kernels",
                      name_of_value(q, ARG_ENUM, name));
    if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS ? size % sizeof(void *) == 0 : size == sizeof(cl_bool))
        return CL_SUCCESS;
    return broken(q, CL_INVALID_VALUE, "param_value_size is %llu, which does not fit %s", size,
                  name_of_value(q, ARG_ENUM, name));
}

const struct rule argument_rules[] = {RULE("argument-index", argument_index),
                                      RULE("local-argument", local_argument),
                                      RULE("argument-size", argument_size),
                                      RULE("argument-null", argument_null),
                                      RULE("argument-kind", argument_kind),
                                      RULE("argument-of-other-context", argument_of_other_context),
                                      RULE("image-argument", image_argument),
                                      RULE_AFTER("argument-not-an-object", argument_not_an_object),
                                      RULE_AFTER("execution-setting", execution_setting),
                                      END_OF_RULES};

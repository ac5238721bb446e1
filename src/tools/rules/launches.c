/* Rules for launching kernels. */
#include "tools/model/signature.h"
#include "tools/report/coverage.h"
#include "tools/report/names.h"
#include "tools/rules/inquiry.h"

#include <stdlib.h>

static bool launches(const struct inquiry *q)
{
    return q->kernel && q->device && (call_does(q->call, DOES_LAUNCH) || HAS(work_dim)) &&
           q->kernel->context == q->context;
}

static bool has_groups(const struct inquiry *q)
{
    return launches(q) && q->dimensions && (POINTER(local_work_size) || IS(clEnqueueTask));
}

static const char *kernel_name(const struct inquiry *q)
{
    return q->kernel->name ? q->kernel->name : "the kernel";
}

static bool ask_kernel(const struct inquiry *q, cl_kernel_work_group_info name, size_t size, void *answer)
{
    return BELOW(clGetKernelWorkGroupInfo)(q->kernel->handle, q->device, name, size, answer, NULL) ==
           CL_SUCCESS;
}

static unsigned argument_count(const struct inquiry *q)
{
    cl_uint count = 0;
    if (launches(q))
        BELOW(clGetKernelInfo)(q->kernel->handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    return count;
}

/* Its object is pinned. */
static struct kernel_argument argument_at(const struct inquiry *q, unsigned index)
{
    struct kernel_argument argument = {0};
    objects_lock();
    if (index < q->kernel->kernel.argument_count)
        argument = q->kernel->kernel.arguments[index];
    object_pin(argument.object);
    objects_unlock();
    return argument;
}

/* An extension's function can set an argument unseen, so only the driver's refusal shows that one is unset.
 */
static cl_int argument_not_set(struct inquiry *q)
{
    unsigned unset = 0;
    for (unsigned i = 0, count = q->status == CL_INVALID_KERNEL_ARGS ? argument_count(q) : 0; i < count;
         i++) {
        struct kernel_argument argument = argument_at(q, i);
        object_unpin(argument.object);
        if (!argument.is_set && unset++ < 8)
            cause_say(q->cause, "%s%s was never set", unset > 1 ? "; " : "", name_of_argument(q, i));
    }
    if (unset > 8)
        cause_say(q->cause, "; nor were %u more", unset - 8);
    return unset ? q->status : CL_SUCCESS;
}

static cl_int work_dimensions(struct inquiry *q)
{
    number most = 3;
    if (!HAS(work_dim) || (NUMBER(work_dim) && NUMBER(work_dim) <= most))
        return CL_SUCCESS;
    ask_device(q->device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, &most);
    if (NUMBER(work_dim) && NUMBER(work_dim) <= most)
        return CL_SUCCESS;
    return dangerous(q, CL_INVALID_WORK_DIMENSION, "work_dim is %llu, and must be from 1 to %llu",
                     NUMBER(work_dim), most);
}

/* OpenCL 2.1 made an empty launch legal. */
static cl_int global_size(struct inquiry *q)
{
    if (q->status != CL_INVALID_GLOBAL_WORK_SIZE && q->status != CL_INVALID_GLOBAL_OFFSET &&
        q->status != CL_INVALID_VALUE)
        return CL_SUCCESS;
    if (HAS(global_work_size) && !POINTER(global_work_size))
        return broken(q, q->status, "global_work_size is NULL");
    number bits = 8 * sizeof(size_t);
    ask_device(q->dimensions ? q->device : NULL, CL_DEVICE_ADDRESS_BITS, &bits);
    number most = bits == 32 ? UINT32_MAX : SIZE_MAX;
    for (unsigned i = 0; i < q->dimensions; i++) {
        if (!q->global[i])
            return broken(q, q->status,
                          "global_work_size[%u] is 0, and this driver does not allow an empty launch", i);
        if (q->global[i] > most || q->offset[i] > most - q->global[i])
            return broken(q, q->status,
                          "global_work_offset[%u] + global_work_size[%u] is %zu + %zu, more than the "
                          "device's size_t holds, %llu",
                          i, i, q->offset[i], q->global[i], most);
    }
    return CL_SUCCESS;
}

static cl_int required_group(struct inquiry *q)
{
    size_t required[3] = {0};
    if (!launches(q) || !q->dimensions ||
        !ask_kernel(q, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required) || !required[0])
        return CL_SUCCESS;
    /* Newer versions of OpenCL take NULL for the required size. */
    if (has_groups(q) ? memcmp(required, q->local, sizeof required) == 0
                      : q->status != CL_INVALID_WORK_GROUP_SIZE)
        return CL_SUCCESS;
    return dangerous(
        q, CL_INVALID_WORK_GROUP_SIZE, "%s requires work-groups of %s (reqd_work_group_size), but %s",
        kernel_name(q), name_of_sizes(q, required, 3),
        has_groups(q) ? phrase(q, "was launched with %s", name_of_sizes(q, q->local, q->dimensions))
                      : phrase(q, "local_work_size is NULL, with a global size of %s",
                               name_of_sizes(q, q->global, q->dimensions)));
}

/* NVIDIA runs larger groups than it reports for a kernel, so before a call only the device's limit counts. */
static cl_int group_too_large(struct inquiry *q)
{
    size_t group[3] = {0}, for_kernel = 0;
    if (has_groups(q))
        memcpy(group, q->local, sizeof group);
    else if (launches(q) && q->dimensions && rules_compare_profiles)
        ask_kernel(q, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof group, group);
    number items = product(product(group[0], group[1]), group[2]), for_device;
    if (!items || !ask_device(q->device, CL_DEVICE_MAX_WORK_GROUP_SIZE, &for_device) ||
        !ask_kernel(q, CL_KERNEL_WORK_GROUP_SIZE, sizeof for_kernel, &for_kernel))
        return CL_SUCCESS;
    bool is_refused = q->status == CL_INVALID_WORK_GROUP_SIZE || q->status == CL_OUT_OF_RESOURCES;
    if (items <= (is_refused ? for_kernel : for_device))
        return CL_SUCCESS;
    const char *owner = whose(q, NEED(CL_DEVICE_MAX_WORK_GROUP_SIZE, items), &for_device);
    if (q->shortfall.strictest)
        return broken(q, CL_INVALID_WORK_GROUP_SIZE,
                      "%s is launched in work-groups of %llu work-items%s, and %s allows at most %llu "
                      "(CL_DEVICE_MAX_WORK_GROUP_SIZE)",
                      kernel_name(q), items,
                      q->dimensions > 1 ? phrase(q, " (%s)", name_of_sizes(q, group, q->dimensions)) : "",
                      owner, for_device);
    return dangerous(q, is_refused ? q->status : CL_INVALID_WORK_GROUP_SIZE,
                     "a work-group of %s has %llu work-items, but %s allows at most %zu "
                     "(CL_KERNEL_WORK_GROUP_SIZE) and the device %llu",
                     name_of_sizes(q, group, q->dimensions), items, kernel_name(q), for_kernel, for_device);
}

static cl_int group_side(struct inquiry *q)
{
    size_t most[16] = {0};
    if (!has_groups(q) || BELOW(clGetDeviceInfo)(q->device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof most, most,
                                                 NULL) != CL_SUCCESS)
        return CL_SUCCESS;
    for (unsigned i = 0; i < q->dimensions; i++) {
        number limit = most[i];
        if (q->local[i] > limit) {
            const char *owner = whose(q, NEED(CL_DEVICE_MAX_WORK_ITEM_SIZES, q->local[i], i), &limit);
            return dangerous(q, CL_INVALID_WORK_ITEM_SIZE,
                             "local_work_size[%u] is %zu, and %s allows at most %llu there "
                             "(CL_DEVICE_MAX_WORK_ITEM_SIZES)",
                             i, q->local[i], owner, limit);
        }
        if (!q->local[i] && q->global[i])
            return broken(q, CL_INVALID_WORK_GROUP_SIZE,
                          "local_work_size[%u] is 0; to let the driver choose, pass NULL for all of it", i);
    }
    return CL_SUCCESS;
}

/* Groups may be uneven only in a program that is built as OpenCL C 2.0 or later, for a device that can. A
 * vendor's option may allow them in others, as Arm's does. */
static bool needs_even_groups(const struct inquiry *q)
{
    enum { LONGEST_OPTIONS = 64 * 1024 };
    char *options = q->program ? calloc(LONGEST_OPTIONS + 1, 1) : NULL;
    bool needs = false;
    if (options &&
        ASK(clGetProgramBuildInfo, q->program->handle, q->device, CL_PROGRAM_BUILD_OPTIONS, LONGEST_OPTIONS,
            options) &&
        !has_unknown_option(options))
        needs = devices_lack(q, CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT) ||
                (q->program->made_by == SLOT_clCreateProgramWithSource &&
                 (!strstr(options, "-cl-std=") || strstr(options, "-cl-std=CL1")));
    free(options);
    return needs;
}

static cl_int group_does_not_divide(struct inquiry *q)
{
    for (unsigned i = 0; has_groups(q) && i < q->dimensions; i++) {
        number global = q->global[i], local = q->local[i];
        if (!local || global % local == 0 ||
            (q->status != CL_INVALID_WORK_GROUP_SIZE && !needs_even_groups(q)))
            continue;
        broken(q, CL_INVALID_WORK_GROUP_SIZE,
               "global_work_size[%u] of %s is %llu, which is not a multiple of "
               "local_work_size[%u], %llu; the next one is %llu",
               i, kernel_name(q), global, i, local, sum(global, local - global % local));
        const char *owner = whose(q, NEED(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT), NULL);
        if (q->shortfall.strictest)
            cause_say(q->cause, ", and %s has no uneven work-groups", owner);
        return CL_INVALID_WORK_GROUP_SIZE;
    }
    return CL_SUCCESS;
}

static cl_int local_memory(struct inquiry *q)
{
    /* Drivers add a few bytes of their own to the figure, and launch a kernel that fills the memory all the
     * same. */
    enum { DRIVERS_OWN = 256 };
    number most, given = 0, largest = 0;
    unsigned largest_index = 0;
    cl_ulong reported = 0;
    if (!launches(q) || !ask_device(q->device, CL_DEVICE_LOCAL_MEM_SIZE, &most) || !most)
        return CL_SUCCESS;
    objects_lock();
    for (unsigned i = 0; i < q->kernel->kernel.argument_count; i++) {
        const struct kernel_argument *argument = &q->kernel->kernel.arguments[i];
        number size = argument->is_null && argument->size != sizeof(cl_mem)
                          ? argument->size
                          : 0; /* which may be a NULL buffer */
        given = sum(given, size);
        if (size > largest)
            largest = size, largest_index = i;
    }
    objects_unlock();
    ask_kernel(q, CL_KERNEL_LOCAL_MEM_SIZE, sizeof reported, &reported);
    if (given <= most && reported <= most + (q->is_before ? DRIVERS_OWN : 0))
        return CL_SUCCESS;
    number needed = reported > given ? reported : given;
    const char *owner = whose(q, NEED(CL_DEVICE_LOCAL_MEM_SIZE, needed), &most);
    return dangerous(q, CL_OUT_OF_RESOURCES,
                     "%s needs %llu bytes of local memory, and %s has %llu (CL_DEVICE_LOCAL_MEM_SIZE)%s",
                     kernel_name(q), needed, owner, most,
                     largest ? phrase(q, "; %s takes %llu", name_of_argument(q, largest_index), largest)
                             : "");
}

/* A buffer can be too large for a device's constant memory, or for the device. */
static cl_int argument_too_large(struct inquiry *q)
{
    bool is_refused = q->status == CL_OUT_OF_RESOURCES || q->status == CL_MEM_OBJECT_ALLOCATION_FAILURE;
    number most_constant, most_at_once;
    if (!launches(q) || (!is_refused && !q->is_before) ||
        !ask_device(q->device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, &most_constant) ||
        !ask_device(q->device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, &most_at_once))
        return CL_SUCCESS;
    cl_int status = CL_SUCCESS;
    for (unsigned i = 0, count = argument_count(q); i < count && !status; i++) {
        struct object *buffer = argument_at(q, i).object;
        struct parameter parameter;
        number size = buffer && held(buffer, ARG_MEM) ? buffer->size : 0;
        bool is_known = size > most_constant &&
                        signature_parameter(q->kernel, i, is_refused || rules_compare_profiles, &parameter);
        bool is_constant = is_known && parameter.space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
        if (size > most_constant && !is_known && rules_compare_profiles)
            coverage_add("arguments too large for constant memory",
                         "the driver does not tell their address space", 1);
        if (is_constant || (is_refused && size > most_at_once)) {
            cl_device_info query =
                is_constant ? CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE : CL_DEVICE_MAX_MEM_ALLOC_SIZE;
            number most = is_constant ? most_constant : most_at_once;
            const char *owner = whose(q, NEED(query, size), &most);
            status =
                broken(q, is_refused ? q->status : CL_OUT_OF_RESOURCES,
                       "%s is %s, of %llu bytes, and %s allows at most %llu (%s)", name_of_argument(q, i),
                       name_of(q, buffer), size, owner, most, names_of_enum(query));
        }
        object_unpin(buffer);
    }
    return status;
}

/* The kinds of argument of which a device takes only so many. */
enum counted { BYTES, CONSTANTS, READ_IMAGES, WRITTEN_IMAGES, SAMPLERS, COUNTED_KINDS };

static void count_arguments(const struct inquiry *q, number counts[COUNTED_KINDS])
{
    /* Every device takes this many of each kind, so a kernel with fewer is not worth a second build. */
    enum { ALWAYS_ALLOWED = 8 };
    for (unsigned i = 0, count = argument_count(q); i < count; i++) {
        struct kernel_argument argument = argument_at(q, i);
        struct parameter parameter;
        counts[BYTES] += argument.is_null || !argument.size ? sizeof(void *) : argument.size;
        if (argument.object && signature_parameter(q->kernel, i, count > ALWAYS_ALLOWED, &parameter)) {
            counts[CONSTANTS] += parameter.space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
            counts[READ_IMAGES] += parameter.access == CL_KERNEL_ARG_ACCESS_READ_ONLY && !parameter.is_pipe;
            counts[WRITTEN_IMAGES] +=
                parameter.access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY && !parameter.is_pipe;
            counts[SAMPLERS] += strcmp(parameter.type, "sampler_t") == 0;
        }
        object_unpin(argument.object);
    }
}

static cl_int too_many_arguments(struct inquiry *q)
{
    static const struct {
        cl_device_info query;
        const char *what;
    } kinds[COUNTED_KINDS] = {{CL_DEVICE_MAX_PARAMETER_SIZE, "bytes of arguments"},
                              {CL_DEVICE_MAX_CONSTANT_ARGS, "constant arguments"},
                              {CL_DEVICE_MAX_READ_IMAGE_ARGS, "images to read"},
                              {CL_DEVICE_MAX_WRITE_IMAGE_ARGS, "images to write"},
                              {CL_DEVICE_MAX_SAMPLERS, "samplers"}};
    number counts[COUNTED_KINDS] = {0}, most;
    if (is_refused_with(q, CL_OUT_OF_RESOURCES))
        count_arguments(q, counts);
    for (unsigned i = 0; i < COUNTED_KINDS; i++) {
        if (!counts[i] || !ask_device(q->device, kinds[i].query, &most) || counts[i] <= most)
            continue;
        const char *owner = whose(q, NEED(kinds[i].query, counts[i]), &most);
        if (!q->is_before || q->shortfall.strictest)
            return broken(q, CL_OUT_OF_RESOURCES, "%s has %llu %s, and %s allows at most %llu (%s)",
                          kernel_name(q), counts[i], kinds[i].what, owner, most,
                          names_of_enum(kinds[i].query));
    }
    return CL_SUCCESS;
}

static cl_int native_kernel(struct inquiry *q)
{
    number abilities;
    if (!IS(clEnqueueNativeKernel))
        return CL_SUCCESS;
    if (ask_device(q->device, CL_DEVICE_EXECUTION_CAPABILITIES, &abilities) &&
        !(abilities & CL_EXEC_NATIVE_KERNEL))
        return broken(q, CL_INVALID_OPERATION, "%s runs no native kernels: it lacks CL_EXEC_NATIVE_KERNEL",
                      whose(q, NEED(CL_DEVICE_EXECUTION_CAPABILITIES, .part = CL_EXEC_NATIVE_KERNEL), NULL));
    return POINTER(args) && !NUMBER(cb_args)
               ? broken(q, CL_INVALID_VALUE, "args is given, but its size, cb_args, is 0")
               : CL_SUCCESS;
}

const struct rule launch_rules[] = {RULE_AFTER("argument-not-set", argument_not_set),
                                    RULE("work-dimensions", work_dimensions),
                                    RULE_AFTER("global-size", global_size),
                                    RULE("required-work-group", required_group),
                                    LIMIT_RULE("work-group-too-large", group_too_large),
                                    LIMIT_RULE("work-group-side", group_side),
                                    LIMIT_RULE("work-group-does-not-divide", group_does_not_divide),
                                    LIMIT_RULE("local-memory", local_memory),
                                    LIMIT_RULE("argument-too-large", argument_too_large),
                                    LIMIT_RULE_AFTER("too-many-arguments", too_many_arguments),
                                    LIMIT_RULE("native-kernel", native_kernel),
                                    END_OF_RULES};

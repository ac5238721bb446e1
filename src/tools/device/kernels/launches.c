/* Runs a kernel's twin in its place. */
#include "tools/device/kernels/batches.h"
#include "tools/device/kernels/doubles.h"
#include "tools/device/kernels/kernels.h"
#include "tools/device/kernels/shadow.h"
#include "tools/device/rewriter.h"
#include "tools/model/commands.h"
#include "tools/model/kernels.h"
#include "tools/model/memory.h"
#include "tools/report/coverage.h"
#include "tools/unknown.h"

#include <stdlib.h>

enum { KERNEL_ACCESS = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY };

struct argument {
    struct kernel_argument given; /* its object is pinned */
    void *long_value;             /* a copy, which `given` points to; or NULL */
    cl_ulong2 extent;
};

struct launch {
    struct call *call;
    struct object *queue, *kernel;
    struct rewritten_kernel *rewritten;
    size_t largest_group;
    struct variant variant;
    bool has_shadow;
    struct argument *arguments;
    unsigned argument_count;
    uint64_t version; /* the kernel's, when they were copied */
    const char *why_not;
};

static bool has_long_value(const struct kernel_argument *argument)
{
    return !argument->is_pointer && !argument->is_null && argument->size > sizeof argument->value.few;
}

/* Another thread may set arguments meanwhile. That is its mistake, but it must not crash us. */
static bool copy_arguments(struct launch *launch)
{
    objects_lock();
    const struct kernel_argument *given = launch->kernel->kernel.arguments;
    bool has_all = launch->kernel->kernel.argument_count == launch->rewritten->parameter_count;
    for (unsigned i = 0; has_all && i < launch->argument_count; i++) {
        struct argument *copy = &launch->arguments[i];
        copy->given = given[i];
        object_pin(copy->given.object);
        if (has_long_value(&given[i]) && given[i].value.pointer && (copy->long_value = malloc(given[i].size)))
            copy->given.value.pointer = memcpy(copy->long_value, given[i].value.pointer, given[i].size);
        has_all = given[i].is_set && (!has_long_value(&given[i]) || copy->long_value);
    }
    launch->version = launch->kernel->kernel.version;
    launch->variant.shares_memory = launch->kernel->kernel.reaches_further;
    objects_unlock();
    return has_all;
}

static void drop_arguments(struct launch *launch)
{
    for (unsigned i = 0; i < launch->argument_count; i++) {
        object_unpin(launch->arguments[i].given.object);
        free(launch->arguments[i].long_value);
    }
}

static unsigned forbidden_uses(const struct object *memory)
{
    bool inherits = !(memory->flags & KERNEL_ACCESS) && memory->parent && memory->parent->kind == ARG_MEM;
    uint64_t flags = inherits ? memory->parent->flags : memory->flags;
    return flags & CL_MEM_READ_ONLY ? EXTENT_NO_WRITES : flags & CL_MEM_WRITE_ONLY ? EXTENT_NO_READS : 0;
}

static bool lies_in_svm(const struct object *buffer)
{
    struct object *allocation =
        buffer->mem.host_pointer ? objects_find_allocation(buffer->mem.host_pointer) : NULL;
    object_unpin(allocation);
    return allocation != NULL;
}

/* False for an argument that cannot safely be given to the driver again. */
static bool measure(struct launch *launch, const struct rewritten_parameter *parameter,
                    struct argument *argument)
{
    static const void *const null = NULL;
    const struct kernel_argument *given = &argument->given;
    const struct object *memory = given->object;
    uint64_t offset = 0, size = 0;
    if (parameter->kind == KIND_PRIVATE)
        return given->size == parameter->size;
    if (!parameter_is_pointer(parameter))
        return memory && object_is_alive(memory);

    if (parameter->kind == KIND_LOCAL) {
        size = given->size;
    } else if (given->is_pointer) {
        uintptr_t address = (uintptr_t)argument_value(given);
        if (memory && !object_is_alive(memory))
            return false;
        /* Without a record, it is the host's own memory, and anything goes. */
        offset = address - (memory ? (uintptr_t)memory->handle : 0);
        size = memory ? memory->size : address ? UINT64_MAX : 0;
        launch->variant.shares_memory = true;
    } else if (memory) {
        size_t asked = (size_t)memory->size;
        if (!object_is_usable(memory, ARG_MEM) ||
            (!asked && BELOW(clGetMemObjectInfo)(memory->handle, CL_MEM_SIZE, sizeof asked, &asked, NULL) !=
                           CL_SUCCESS))
            return false;
        size = asked;
    } else if (!given->is_null && memcmp(given->value.few, &null, sizeof null) != 0) {
        return false;
    }
    unsigned forbidden = memory ? forbidden_uses(memory) & parameter->access : 0;
    /* Addresses in SVM mean the same everywhere, so a pointer may go on from one part of a buffer to the
     * next. */
    if (memory && !given->is_pointer && lies_in_svm(memory_root(given->object))) {
        struct object *part = given->object, *whole = memory_root(part);
        offset = whole == part ? 0 : part->mem.offset;
        size = whole->size;
        argument->given.object = object_pin(whole);
        object_unpin(part);
        launch->variant.shares_memory = true;
    }
    launch->variant.has_forbidden |= forbidden != 0;
    argument->extent = (cl_ulong2){
        {offset % ((uint64_t)1 << EXTENT_FLAG_SHIFT) | (uint64_t)forbidden << EXTENT_FLAG_SHIFT, size}};
    return true;
}

/* Knowing the group's size lets the compiler drop most checks of local arrays. It must not let a launch
 * succeed that the kernel itself would fail. */
static void choose_group(struct launch *launch)
{
    const size_t *local = CALL_POINTER(launch->call, local_work_size),
                 *global = CALL_POINTER(launch->call, global_work_size);
    uint64_t dimensions = CALL_NUMBER(launch->call, work_dim);
    size_t group[3] = {1, 1, 1}, room = launch->largest_group;
    if (!local || !global || dimensions > 3 ||
        (launch->rewritten->traits & (TRAIT_USES_LOCAL | TRAIT_HAS_GROUP_SIZE)) != TRAIT_USES_LOCAL)
        return;
    for (unsigned i = 0; i < dimensions; i++) {
        if (!local[i] || global[i] % local[i] || !(room /= local[i]))
            return;
        group[i] = local[i];
    }
    memcpy(launch->variant.group, group, sizeof group);
}

static bool prepare(struct launch *launch)
{
    launch->why_not = "an extension that the checker does not know may have set its arguments";
    if (unknown_functions_may(UNKNOWN_SETS_ARGUMENTS))
        return false;
    launch->why_not = "an argument is unset, released or of the wrong size";
    if (!copy_arguments(launch))
        return false;
    for (unsigned i = 0; i < launch->argument_count; i++)
        if (!measure(launch, &launch->rewritten->parameters[i], &launch->arguments[i]))
            return false;
    launch->variant.shares_memory &= (launch->rewritten->traits & TRAIT_SEARCHES) != 0;
    return true;
}

static cl_int set_again(cl_kernel twin, cl_uint index, const struct kernel_argument *given)
{
    if (!given->is_pointer)
        return BELOW(clSetKernelArg)(twin, index, given->size, argument_value(given));
    if (given->set_by == SLOT_clSetKernelArgMemPointerINTEL)
        return BELOW(clSetKernelArgMemPointerINTEL)(twin, index, argument_value(given));
    return BELOW(clSetKernelArgSVMPointer)(twin, index, argument_value(given));
}

static bool set_arguments(const struct launch *launch, struct kernel_double *taken, cl_mem report,
                          cl_uint number, cl_mem shadow)
{
    cl_kernel twin = taken->handle;
    cl_uint next = launch->argument_count;
    cl_int status = BELOW(clSetKernelArg)(twin, next++, sizeof report, &report);
    status |= BELOW(clSetKernelArg)(twin, next++, sizeof number, &number);
    if (launch->variant.is_thorough)
        status |= BELOW(clSetKernelArg)(twin, next++, sizeof shadow, shadow ? &shadow : &report);
    for (cl_uint i = 0; i < launch->argument_count; i++) {
        const struct argument *argument = &launch->arguments[i];
        bool is_pointer = parameter_is_pointer(&launch->rewritten->parameters[i]);
        if (!taken->arguments_given || argument->given.version > taken->arguments_given) {
            status |= set_again(twin, i, &argument->given);
            if (is_pointer)
                status |= BELOW(clSetKernelArg)(twin, next, sizeof argument->extent, &argument->extent);
        }
        next += is_pointer;
    }
    taken->arguments_given = status == CL_SUCCESS ? launch->version : 0;
    return status == CL_SUCCESS;
}

static cl_mem new_shadow(const struct launch *launch)
{
    struct watched_argument *watched =
        launch->queue->context ? calloc(launch->argument_count + 1, sizeof *watched) : NULL;
    for (unsigned i = 0; watched && i < launch->argument_count; i++)
        if (launch->rewritten->parameters[i].kind != KIND_PRIVATE)
            watched[i] = (struct watched_argument){launch->arguments[i].given.object,
                                                   launch->arguments[i].extent.s[1]};
    cl_mem shadow = watched ? shadow_make(launch->queue->context->handle, launch->rewritten, watched) : NULL;
    free(watched);
    return shadow;
}

static struct launch_record *new_record(const struct launch *launch, const struct twin *twin)
{
    struct launch_record *record =
        malloc(sizeof *record + launch->argument_count * sizeof *record->arguments);
    if (!record)
        return NULL;
    *record = (struct launch_record){rewriting_pin(twin->rewriting), twin->kernel, call_place(launch->call),
                                     (unsigned)CALL_NUMBER(launch->call, work_dim),
                                     launch->has_shadow ? new_shadow(launch) : NULL};
    for (unsigned i = 0; i < launch->argument_count; i++)
        record->arguments[i] = object_pin(launch->arguments[i].given.object);
    return record;
}

/* The twin's event is the program's, so its type and its times are those of the launch. */
static bool enqueue(const struct launch *launch, cl_kernel twin, cl_event *launched)
{
    struct call *call = launch->call;
    cl_event *wanted = CALL_POINTER(call, event);
    bool needs_event = !queue_is_in_order(launch->queue);
    CALL_SET(call, kernel, twin);
    if (needs_event && !wanted)
        CALL_SET(call, event, launched);
    call_proceed(call);
    CALL_SET(call, kernel, launch->kernel->handle);
    CALL_SET(call, event, wanted);
    if (call->has_failed)
        *launched = NULL;
    else if (needs_event && wanted)
        BELOW(clRetainEvent)(*launched = *wanted);
    return !call->has_failed;
}

static bool run_double(struct launch *launch, struct kernel_double *taken)
{
    struct launch_record *record = taken->twin->kernel->parameter_count == launch->argument_count
                                       ? new_record(launch, taken->twin)
                                       : NULL;
    cl_mem shadow = record ? record->shadow : NULL;
    struct batch *batch = record && (shadow || !launch->has_shadow) ? batch_take(launch->queue) : NULL;
    cl_event launched = NULL;
    launch->why_not = "there was no memory for their report";
    if (!batch) {
        if (record)
            launch_record_free(record);
        return false;
    }
    launch->why_not = "the driver refused to launch its checked form";
    bool has_run = set_arguments(launch, taken, batch->report, batch_add_record(batch, record), shadow) &&
                   enqueue(launch, taken->handle, &launched);
    batch->launch_count += has_run;
    batch_give_back(batch, launched);
    if (launched)
        BELOW(clReleaseEvent)(launched);
    return has_run;
}

static bool run_variant(struct launch *launch)
{
    struct kernel_double *taken =
        doubles_take(launch->kernel, launch->queue->queue.device, &launch->variant, &launch->why_not);
    bool has_run = taken && run_double(launch, taken);
    if (taken)
        taken->is_taken = false;
    return has_run;
}

/* A thorough twin is larger, so the driver may refuse it and still take the other. */
static bool run_best_variant(struct launch *launch)
{
    const char *why_not = NULL;
    launch->has_shadow = kernels_are_thorough && shadow_is_due(launch->call, launch->rewritten,
                                                               launch->variant.is_on_llvmpipe, &why_not);
    launch->variant.is_thorough = launch->has_shadow || shadow_may_idle(launch->call, launch->rewritten);
    bool has_run = launch->variant.is_thorough && run_variant(launch);
    if (!has_run) {
        why_not = launch->has_shadow ? launch->why_not : why_not;
        launch->has_shadow = launch->variant.is_thorough = false;
        choose_group(launch);
        has_run = run_variant(launch);
    }
    if (launch->has_shadow)
        shadow_count(launch->call, launch->rewritten);
    else if (has_run && why_not)
        coverage_add(COVERED_THOROUGHLY, why_not, 1);
    return has_run;
}

static void count_sites(struct rewritten_kernel *kernel)
{
    if (kernel->is_counted || atomic_exchange(&kernel->is_counted, true))
        return;
    coverage_add(COVERED_SITES, NULL, kernel->site_count - kernel->blind_count);
    if (kernel->blind_count)
        coverage_add(COVERED_SITES, "their pointer's object is not known, or a vendor's function makes them",
                     kernel->blind_count);
}

static bool run_twin(struct launch *launch, const struct description *description)
{
    launch->rewritten = description->kernel;
    launch->largest_group = description->largest_group;
    launch->variant.is_on_llvmpipe = description->is_on_llvmpipe;
    launch->why_not = "there was no memory for the checker";
    launch->argument_count = launch->rewritten->parameter_count;
    struct argument *arguments = launch->arguments = calloc(launch->argument_count + 1, sizeof *arguments);
    if (!arguments)
        return false;
    bool has_run = prepare(launch) && run_best_variant(launch);
    drop_arguments(launch);
    free(arguments);
    return has_run;
}

static void count_unchecked(const struct launch *launch)
{
    struct text why;
    text_init(&why);
    if (launch->why_not != rewriter_is_missing && launch->kernel->name)
        text_format(&why, "%s: ", launch->kernel->name);
    text_add(&why, launch->why_not);
    coverage_add(COVERED_LAUNCHES, why.data, 1);
    text_free(&why);
}

void launch_around(struct call *call)
{
    struct launch launch = {call, call->objects[0], CALL_OBJECT(call, kernel),
                            .why_not = rewriter_is_missing};
    if (!object_is_usable(launch.queue, ARG_QUEUE) || !object_is_usable(launch.kernel, ARG_KERNEL)) {
        call_proceed(call);
        return;
    }
    const struct description *description =
        rewriter_path() ? doubles_describe(launch.kernel, launch.queue->queue.device, &launch.why_not) : NULL;
    if (description && run_twin(&launch, description)) {
        count_sites(launch.rewritten);
        if (call->command)
            call->command->is_checked_inside = !(launch.rewritten->traits & TRAIT_HIDES_ACCESSES);
        return;
    }
    call_proceed(call);
    if (!call->has_failed)
        count_unchecked(&launch);
}

/* Rules about handles that are released, of the wrong kind, or no handles at all. Before a call they need
 * certainty. Afterwards the driver's refusal is evidence too. */
#include "tools/model/kernels.h"
#include "tools/model/memory.h"
#include "tools/model/signature.h"
#include "tools/rules/handles.h"

enum fault {
    FAULT_NONE,
    FAULT_RELEASED_TWICE,
    FAULT_RELEASED,
    FAULT_ARGUMENT_RELEASED,
    FAULT_WRONG_KIND,
    FAULT_NO_OBJECT,
    FAULT_KEPT_ALIVE
};

static bool handles_are_opaque(void)
{
    return tools_host.has_opaque_handles && tools_host.has_opaque_handles();
}

/* Every object of the core starts with a pointer to its driver's table of functions. */
static bool looks_like_an_object(const void *handle, enum api_kind kind)
{
    static const enum api_slot samples[] = {SLOT_clGetDeviceInfo, SLOT_clReleaseContext, SLOT_clFinish};
    const void *table, *functions[SLOT_clFinish + 1];
    char byte;
    if (handles_are_opaque() || kind > ARG_EVENT)
        return true;
    if (!os_read_memory(&table, handle, sizeof table) || !os_read_memory(functions, table, sizeof functions))
        return false;
    for (size_t i = 0; (uintptr_t)functions[0] != API_ICD2_TAG && i < COUNT_OF(samples); i++)
        if (!os_read_memory(&byte, functions[samples[i]], 1))
            return false;
    return true;
}

/* The address of a dead object may since have gone to an object that the layer never saw. That is likeliest
 * for events, which a library with a loader of its own hands to its caller. */
static bool is_certainly_gone(const struct object *object)
{
    if (object->origin != ORIGIN_MADE || object->is_doubtful || object_is_alive(object))
        return false;
    bool may_be_reused =
        objects_may_be_unseen() || (object->kind == ARG_EVENT && object->has_left_quarantine);
    return object->is_quarantined || !may_be_reused || !looks_like_an_object(object->handle, object->kind);
}

static bool releases(const struct inquiry *q, const struct handle *handle)
{
    return handle->kind == ARG_SVM
               ? CALL_IS(q->call, clSVMFree) || (IS(clEnqueueSVMFree) && !POINTER(pfn_free_func))
               : call_does(q->call, DOES_RELEASE) && !CALL_IS(q->call, clSVMFree);
}

static enum fault certain_fault(const struct handle *handle, enum fault released)
{
    const struct object *object = handle->object;
    if (!object && !looks_like_an_object(handle->value, handle->kind))
        return FAULT_NO_OBJECT;
    if (!object && handle->kind > ARG_DEVICE)
        objects_note_unseen();
    /* Each request for a device's default queue gives the same handle again. */
    if (!object || object->origin == ORIGIN_FOREIGN ||
        (object->kind == ARG_QUEUE && object->flags & CL_QUEUE_ON_DEVICE_DEFAULT))
        return FAULT_NONE;
    if (object->kind != handle->kind)
        return object_is_alive(object) || is_certainly_gone(object) ? FAULT_WRONG_KIND : FAULT_NONE;
    if (object->references || object->origin == ORIGIN_PERMANENT ||
        (object->is_lent && released != FAULT_RELEASED_TWICE))
        return FAULT_NONE;
    if (object_is_alive(object))
        return released == FAULT_RELEASED_TWICE ? released
               : object->was_an_answer          ? FAULT_NONE
                                                : FAULT_KEPT_ALIVE;
    return is_certainly_gone(object) ? released : FAULT_NONE;
}

static enum fault refused_fault(const struct inquiry *q, const struct handle *handle, enum fault released)
{
    const struct object *object = handle->object;
    const bool is_blamed = q->status == handle->status;
    /* Drivers that take any pointer for an object find another context in it. */
    if (!object)
        return is_blamed || q->status == CL_INVALID_CONTEXT ? FAULT_NO_OBJECT : FAULT_NONE;
    if (object->kind != handle->kind)
        return object_is_usable(object, object->kind) ? FAULT_WRONG_KIND : FAULT_NONE;
    /* The callback of a failed build may have released its program. */
    return object->references || (!is_blamed && (POINTER(pfn_notify) || object->living_children)) ? FAULT_NONE
                                                                                                  : released;
}

static cl_int say_of_object(struct inquiry *q, const struct handle *handle, enum fault fault)
{
    const char *subject = name_of_handle(q, handle), *needed = noun_of_kind(handle->kind);
    if (fault == FAULT_NO_OBJECT)
        return dangerous(q, handle->status,
                         "%s is 0x%llx, which is not the handle of any OpenCL object%s, where %s is needed",
                         subject, (number)(uintptr_t)handle->value,
                         q->is_before ? "" : " that Clutch has seen", needed);
    const char *name = name_of(q, handle->object);
    if (fault == FAULT_WRONG_KIND)
        return dangerous(q, handle->status, "%s is %s, where %s is needed", subject, name, needed);
    if (fault == FAULT_KEPT_ALIVE)
        return broken(q, handle->status,
                      "%s is %s, whose last reference the program has released; other objects keep it alive",
                      subject, name);
    return dangerous(q, handle->status, "%s is %s, whose last reference the program has %sreleased", subject,
                     name, fault == FAULT_RELEASED_TWICE ? "already " : "");
}

static cl_int say_of_pointer(struct inquiry *q, const struct handle *handle, enum fault fault)
{
    const char *subject = name_of_handle(q, handle);
    const struct object *allocation = handle->object;
    if (!allocation)
        return dangerous(q, handle->status, "%s is not a pointer that %s gave", subject,
                         q->call->slot < API_SLOT_COUNT ? "clSVMAlloc" : "an allocation of USM");
    if (fault == FAULT_NO_OBJECT)
        return dangerous(q, handle->status,
                         "%s points %llu bytes into %s, and only the start of its %llu bytes can be freed",
                         subject, (number)((uintptr_t)handle->value - (uintptr_t)allocation->handle),
                         name_of(q, allocation), (number)allocation->size);
    return dangerous(q, handle->status, "%s points into %s, which the program has %sfreed", subject,
                     name_of(q, allocation), fault == FAULT_RELEASED_TWICE ? "already " : "");
}

/* Notes the fault, and states it if it is the one that is being looked for. */
static cl_int found(struct inquiry *q, const struct handle *handle, enum fault fault)
{
    q->faults_of_handles |= 1U << fault;
    if (fault == FAULT_NONE || fault != q->wanted_fault)
        return CL_SUCCESS;
    if (handle->object && handle->object->origin == ORIGIN_MADE)
        cause_point_to_object(q->cause, handle->object);
    return (handle->kind == ARG_SVM ? say_of_pointer : say_of_object)(q, handle, fault);
}

static cl_int check_handle(struct inquiry *q, const struct handle *handle)
{
    const enum fault released = releases(q, handle) ? FAULT_RELEASED_TWICE : FAULT_RELEASED;
    return !handle->value
               ? CL_SUCCESS
               : found(q, handle,
                       q->is_before ? certain_fault(handle, released) : refused_fault(q, handle, released));
}

static cl_int check_parent_of_image(struct inquiry *q)
{
    const cl_image_desc *description = q->is_before ? POINTER(image_desc) : NULL;
    if (!description || !description->buffer)
        return CL_SUCCESS;
    struct handle handle = {
        description->buffer, objects_find(description->buffer), ARG_MEM, CL_INVALID_IMAGE_DESCRIPTOR, 0, -1,
        AS_PARENT_OF_IMAGE};
    cl_int status = check_handle(q, &handle);
    object_unpin(handle.object);
    return status;
}

/* Once it has left the quarantine, freed memory may be plain host memory again. */
static cl_int check_pointer(struct inquiry *q, struct handle handle)
{
    const bool frees = releases(q, &handle);
    objects_lock();
    struct object *before = handle.value ? allocation_before_inlock(handle.value) : NULL;
    handle.object = before && (uintptr_t)handle.value - (uintptr_t)before->handle < before->size
                        ? object_pin(before)
                        : NULL;
    objects_unlock();
    enum fault fault = FAULT_NONE;
    if (handle.object && !object_is_alive(handle.object) &&
        (handle.object->is_quarantined || (frees && !objects_may_be_unseen())))
        fault = frees ? FAULT_RELEASED_TWICE : FAULT_RELEASED;
    else if (frees && handle.value &&
             (handle.object ? object_is_alive(handle.object) && handle.object->handle != handle.value
                            : !objects_may_be_unseen()))
        fault = FAULT_NO_OBJECT;
    cl_int status = found(q, &handle, fault);
    object_unpin(handle.object);
    return status;
}

/* A query may be about any pointer. */
static cl_int check_pointers(struct inquiry *q)
{
    const struct call *call = q->call;
    const cl_int invalid = HAS(arg_value) ? CL_INVALID_ARG_VALUE : CL_INVALID_VALUE;
    cl_int status = CL_SUCCESS;
    for (unsigned i = 0;
         !status && q->is_before && !call_does(call, DOES_ASK) && i < call->row->parameter_count; i++) {
        void *const *list = call->row->kinds[i] == ARG_SVMS ? call_pointer(call, i) : NULL;
        if (call->row->kinds[i] == ARG_SVM)
            status = check_pointer(
                q, (struct handle){call_pointer(call, i), NULL, ARG_SVM, invalid, i, -1, AS_PARAMETER});
        for (int j = 0; !status && list && (uint64_t)j < call->words[i - 1]; j++)
            status = check_pointer(q, (struct handle){list[j], NULL, ARG_SVM, invalid, i, j, AS_PARAMETER});
    }
    return status;
}

/* ARG_NONE if the kernel takes a plain value there, or if nobody can tell. */
static enum api_kind kind_taken(struct object *kernel, unsigned index)
{
    struct parameter parameter;
    if (!signature_parameter(kernel, index, true, &parameter))
        return ARG_NONE;
    if (parameter.space == CL_KERNEL_ARG_ADDRESS_GLOBAL || parameter.space == CL_KERNEL_ARG_ADDRESS_CONSTANT)
        return ARG_MEM;
    return strcmp(parameter.type, "sampler_t") == 0 ? ARG_SAMPLER : ARG_NONE;
}

/* A plain number hardly ever equals an object's address, but it may well equal an opaque handle. */
static bool is_meant_as_object(struct object *kernel, unsigned index, const struct object *object)
{
    return object && (object->kind == ARG_MEM || object->kind == ARG_SAMPLER) &&
           (!handles_are_opaque() || object->references || kind_taken(kernel, index) != ARG_NONE);
}

/* A value as wide as a handle may be a number, so only the kernel's signature can show it to be wrong. After
 * a refusal, `argument-not-an-object` says the same. */
static cl_int check_value_of_argument(struct inquiry *q)
{
    struct handle handle = {.index = (int)NUMBER(arg_index), .role = AS_ARGUMENT};
    if (q->is_before && q->kernel && NUMBER(arg_size) == sizeof handle.value && POINTER(arg_value))
        memcpy((void *)&handle.value, POINTER(arg_value), sizeof handle.value);
    if (!handle.value)
        return CL_SUCCESS;
    handle.object = objects_find(handle.value);
    handle.kind = is_meant_as_object(q->kernel, (unsigned)handle.index, handle.object)
                      ? handle.object->kind
                      : kind_taken(q->kernel, (unsigned)handle.index);
    handle.status = api_invalid_handle(handle.kind);
    cl_int status = handle.kind == ARG_NONE ? CL_SUCCESS : check_handle(q, &handle);
    object_unpin(handle.object);
    return status;
}

/* Setting an argument takes no reference, so the program must hold one until the launch. A call that the
 * layer did not see may have replaced the argument. */
static cl_int check_arguments(struct inquiry *q)
{
    bool is_suspect = q->is_before
                          ? !objects_may_be_unseen()
                          : q->status == CL_INVALID_KERNEL_ARGS || q->status == CL_INVALID_MEM_OBJECT ||
                                q->status == CL_INVALID_SAMPLER;
    struct object *object;
    cl_int status = CL_SUCCESS;
    for (unsigned i = 0; !status && is_suspect && argument_of(q->kernel, i, &object); i++) {
        if (object && object->origin == ORIGIN_MADE && !object_is_alive(object) &&
            (object->kind == ARG_SVM || is_meant_as_object(q->kernel, i, object)))
            status = found(q,
                           &(struct handle){object->handle, object, object->kind,
                                            q->is_before ? CL_INVALID_KERNEL_ARGS : q->status, 0, (int)i,
                                            AS_ARGUMENT},
                           FAULT_ARGUMENT_RELEASED);
        object_unpin(object);
    }
    return status;
}

static cl_int walk(struct inquiry *q, enum fault wanted)
{
    q->wanted_fault = wanted;
    cl_int status = check_each_handle(q, check_handle);
    status = status ? status : check_parent_of_image(q);
    status = status ? status : check_pointers(q);
    if (!status && IS(clSetKernelArg))
        return check_value_of_argument(q);
    return !status && call_command_does(q->call, DOES_LAUNCH) ? check_arguments(q) : status;
}

/* One walk serves all the rules of a call that breaks none. */
static cl_int look_for(struct inquiry *q, enum fault fault)
{
    if (!q->faults_of_handles) {
        q->faults_of_handles = 1U << FAULT_NONE;
        walk(q, FAULT_NONE);
    }
    return q->faults_of_handles & 1U << fault ? walk(q, fault) : CL_SUCCESS;
}

#define LOOK_FOR(function, fault)             \
    static cl_int function(struct inquiry *q) \
    {                                         \
        return look_for(q, fault);            \
    }
LOOK_FOR(released_twice, FAULT_RELEASED_TWICE)
LOOK_FOR(used_after_release, FAULT_RELEASED)
LOOK_FOR(wrong_kind, FAULT_WRONG_KIND)
LOOK_FOR(not_a_handle, FAULT_NO_OBJECT)
LOOK_FOR(argument_released, FAULT_ARGUMENT_RELEASED)
LOOK_FOR(kept_alive, FAULT_KEPT_ALIVE)

const struct rule lifetime_rules[] = {RULE("released-twice", released_twice),
                                      RULE("used-after-release", used_after_release),
                                      RULE("wrong-kind-of-handle", wrong_kind),
                                      RULE("not-a-handle", not_a_handle),
                                      RULE("argument-released", argument_released),
                                      RULE("released-but-kept-alive", kept_alive),
                                      END_OF_RULES};

/* Handles that are released, of the wrong kind, or no handles at all. */
#include "tools/guard/parts.h"
#include "tools/model/signature.h"

static bool handles_are_opaque(void)
{
    return tools_host.has_opaque_handles && tools_host.has_opaque_handles();
}

/* Every object of an ICD starts with a pointer to its driver's table of functions. */
static bool looks_like_an_object(const void *handle)
{
    static const enum api_slot samples[] = {SLOT_clGetDeviceInfo, SLOT_clReleaseContext, SLOT_clFinish};
    const void *table, *functions[SLOT_clFinish + 1];
    char byte;
    if (handles_are_opaque())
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
    const struct notes *notes = notes_of(object);
    if (object->origin != ORIGIN_MADE || object->is_doubtful || object_is_alive(object))
        return false;
    bool may_be_reused = check_has_strangers || (object->kind == ARG_EVENT && notes->has_left_quarantine);
    return notes->is_quarantined || !may_be_reused || !looks_like_an_object(object->handle);
}

enum fault { FAULT_NONE, FAULT_NO_OBJECT, FAULT_WRONG_KIND, FAULT_RELEASED, FAULT_KEPT_ALIVE };

static enum fault fault_of(const void *handle, const struct object *object, enum api_kind kind,
                           bool is_release)
{
    if (!handle)
        return FAULT_NONE;
    if (!object && (kind == ARG_COMMAND_BUFFER || kind == ARG_SEMAPHORE))
        return FAULT_NONE;
    if (!object) {
        if (!looks_like_an_object(handle))
            return FAULT_NO_OBJECT;
        if (kind > ARG_DEVICE)
            check_has_strangers = true;
        return FAULT_NONE;
    }
    /* Each request for a device's default queue gives the same handle again. */
    if (object->origin == ORIGIN_FOREIGN ||
        (object->kind == ARG_QUEUE && object->flags & CL_QUEUE_ON_DEVICE_DEFAULT))
        return FAULT_NONE;
    if (object->kind != kind)
        return object_is_alive(object) || is_certainly_gone(object) ? FAULT_WRONG_KIND : FAULT_NONE;
    if (object->references || object->origin == ORIGIN_PERMANENT ||
        (notes_of(object)->is_lent && !is_release))
        return FAULT_NONE;
    if (object_is_alive(object))
        return is_release ? FAULT_RELEASED : notes_of(object)->was_an_answer ? FAULT_NONE : FAULT_KEPT_ALIVE;
    return is_certainly_gone(object) ? FAULT_RELEASED : FAULT_NONE;
}

/* `subject` says which of the call's handles it is. */
static bool refuse(struct call *call, enum fault fault, const char *subject, const void *handle,
                   const struct object *object, enum api_kind kind, cl_int status)
{
    bool is_release = call_does(call, DOES_RELEASE) && call->slot != SLOT_clSVMFree;
    struct cause cause;
    cause_begin(&cause,
                fault == FAULT_NO_OBJECT                                           ? "not-a-handle"
                : fault == FAULT_WRONG_KIND                                        ? "wrong-kind-of-handle"
                : fault == FAULT_KEPT_ALIVE                                        ? "released-but-kept-alive"
                : is_release                                                       ? "released-twice"
                : call_does(call, DOES_LAUNCH) && status == CL_INVALID_KERNEL_ARGS ? "argument-released"
                                                                                   : "used-after-release",
                call_place(call));
    cause_say(&cause, "%s is ", subject);
    if (fault == FAULT_NO_OBJECT)
        cause_say(&cause, "0x%llx, which is not the handle of any OpenCL object",
                  (unsigned long long)(uintptr_t)handle);
    else
        object_add_name(&cause.message, object);
    if (fault == FAULT_NO_OBJECT || fault == FAULT_WRONG_KIND)
        cause_say(&cause, ", where a cl_%s is needed",
                  kind == ARG_QUEUE      ? "command_queue"
                  : kind == ARG_DEVICE   ? "device_id"
                  : kind == ARG_PLATFORM ? "platform_id"
                                         : object_kind_name(kind));
    else
        cause_say(&cause, ", whose last reference the program has %sreleased", is_release ? "already " : "");
    if (object && object->origin == ORIGIN_MADE)
        cause_point_to_object(&cause, object);
    if (fault != FAULT_KEPT_ALIVE) {
        cause_refuse(&cause, call, status);
        return true;
    }
    cause_say(&cause, "; other objects keep it alive, but some drivers refuse such a handle");
    cause_log(&cause, call);
    return false;
}

static bool refuse_if_bad(struct call *call, const char *subject, const void *handle,
                          const struct object *object, enum api_kind kind, cl_int status)
{
    enum fault fault =
        fault_of(handle, object, kind, call_does(call, DOES_RELEASE) && call->slot != SLOT_clSVMFree);
    return fault != FAULT_NONE && refuse(call, fault, subject, handle, object, kind, status);
}

static bool refuse_list(struct call *call, unsigned position, enum api_kind kind)
{
    const void *const *handles = call_pointer(call, position);
    enum api_parameter name = call->row->names[position];
    cl_int status = name == PARAMETER_event_wait_list ? CL_INVALID_EVENT_WAIT_LIST : api_invalid_handle(kind);
    bool is_refused = false;
    for (size_t i = 0; handles && i < call->words[position - 1] && !is_refused; i++) {
        struct object *object = objects_find(handles[i]);
        if (!object || object->kind != kind || !object->references) {
            struct text subject;
            text_init(&subject);
            text_format(&subject, "%s[%zu]", api_parameter_name(name), i);
            is_refused = refuse_if_bad(call, subject.data, handles[i], object, kind, status);
        }
        object_unpin(object);
    }
    return is_refused;
}

static bool refuse_parent_of_image(struct call *call)
{
    const cl_image_desc *description = CALL_POINTER(call, image_desc);
    if (!description || !description->buffer)
        return false;
    struct object *object = objects_find(description->buffer);
    bool is_refused = refuse_if_bad(call, "image_desc->buffer", description->buffer, object, ARG_MEM,
                                    CL_INVALID_IMAGE_DESCRIPTOR);
    object_unpin(object);
    return is_refused;
}

static bool refuse_argument(struct call *call, unsigned index, enum fault fault, const void *handle,
                            const struct object *object, enum api_kind kind, cl_int status)
{
    struct text subject;
    text_init(&subject);
    signature_add_argument(&subject, CALL_OBJECT(call, kernel), index);
    bool is_refused = refuse(call, fault, subject.data, handle, object, kind, status);
    text_free(&subject);
    return is_refused;
}

/* ARG_NONE if the kernel takes a plain value there, or if nobody can tell. */
static enum api_kind kind_taken(struct object *kernel, unsigned index)
{
    struct parameter parameter;
    if (!signature_parameter(kernel, index, true, &parameter))
        return ARG_NONE;
    return parameter.space == CL_KERNEL_ARG_ADDRESS_GLOBAL ||
                   parameter.space == CL_KERNEL_ARG_ADDRESS_CONSTANT
               ? ARG_MEM
           : strcmp(parameter.type, "sampler_t") == 0 ? ARG_SAMPLER
                                                      : ARG_NONE;
}

/* A plain number hardly ever equals an object's address, but it may well equal an opaque handle. */
static bool is_meant_as_object(struct object *kernel, unsigned index, const struct object *object)
{
    return object && (object->kind == ARG_MEM || object->kind == ARG_SAMPLER) &&
           (!handles_are_opaque() || object->references || kind_taken(kernel, index) != ARG_NONE);
}

/* A value as wide as a handle may be a number, so only the kernel's signature can show it to be wrong. */
static bool refuse_value_of_argument(struct call *call)
{
    const void *handle = NULL;
    unsigned index = (unsigned)CALL_NUMBER(call, arg_index);
    if (CALL_NUMBER(call, arg_size) == sizeof handle && CALL_POINTER(call, arg_value))
        memcpy(&handle, CALL_POINTER(call, arg_value), sizeof handle);
    if (!handle || !object_is_usable(CALL_OBJECT(call, kernel), ARG_KERNEL))
        return false;
    struct object *object = objects_find(handle);
    enum api_kind kind = is_meant_as_object(CALL_OBJECT(call, kernel), index, object)
                             ? object->kind
                             : kind_taken(CALL_OBJECT(call, kernel), index);
    enum fault fault = kind == ARG_NONE ? FAULT_NONE : fault_of(handle, object, kind, false);
    bool is_refused = fault != FAULT_NONE &&
                      refuse_argument(call, index, fault, handle, object, kind, api_invalid_handle(kind));
    object_unpin(object);
    return is_refused;
}

/* Setting an argument takes no reference, so the program must hold one until the launch. */
static bool refuse_released_arguments(struct call *call)
{
    struct object *object;
    bool is_refused = false;
    if (check_has_strangers) /* one of which may have replaced the argument */
        return false;
    for (unsigned index = 0; !is_refused && argument_of(CALL_OBJECT(call, kernel), index, &object); index++) {
        if (object && object->origin == ORIGIN_MADE && !object_is_alive(object) && !object->is_doubtful &&
            is_meant_as_object(CALL_OBJECT(call, kernel), index, object))
            is_refused = refuse_argument(call, index, FAULT_RELEASED, object->handle, object, object->kind,
                                         CL_INVALID_KERNEL_ARGS);
        object_unpin(object);
    }
    return is_refused;
}

static bool refuse_parameter(struct call *call, unsigned position)
{
    enum api_kind kind = call->row->kinds[position];
    switch (kind) {
    case ARG_DEVICES: return refuse_list(call, position, ARG_DEVICE);
    case ARG_MEMS: return refuse_list(call, position, ARG_MEM);
    case ARG_PROGRAMS: return refuse_list(call, position, ARG_PROGRAM);
    case ARG_EVENTS: return refuse_list(call, position, ARG_EVENT);
    case ARG_IMAGE_DESC: return refuse_parent_of_image(call);
    default:
        return kind < ARG_SVM && refuse_if_bad(call, api_parameter_name(call->row->names[position]),
                                               call_pointer(call, position), call->objects[position], kind,
                                               api_invalid_handle(kind));
    }
}

bool handles_refuse(struct call *call)
{
    for (unsigned position = call->row->first_given; position < call->row->parameter_count; position++)
        if (refuse_parameter(call, position))
            return true;
    return call->slot == SLOT_clSetKernelArg
               ? refuse_value_of_argument(call)
               : call_does(call, DOES_LAUNCH) && refuse_released_arguments(call);
}

static void lend(struct object *object)
{
    struct notes *notes = notes_for(object);
    if (notes)
        notes->is_lent = true;
}

static void lend_the_answer(struct call *call)
{
    const void *const *answer = CALL_POINTER(call, param_value);
    size_t count = 1;
    switch (CALL_NUMBER(call, param_name)) {
    case CL_CONTEXT_DEVICES:
    case CL_PROGRAM_DEVICES:
        count = answer ? *(const size_t *)CALL_POINTER(call, param_value_size_ret) / sizeof *answer : 0;
        break;
    case CL_DEVICE_PARENT_DEVICE:
    case CL_QUEUE_DEVICE:
    case CL_QUEUE_CONTEXT:
    case CL_QUEUE_DEVICE_DEFAULT:
    case CL_MEM_CONTEXT:
    case CL_MEM_ASSOCIATED_MEMOBJECT:
    case CL_IMAGE_BUFFER:
    case CL_SAMPLER_CONTEXT:
    case CL_PROGRAM_CONTEXT:
    case CL_KERNEL_CONTEXT:
    case CL_KERNEL_PROGRAM:
    case CL_EVENT_CONTEXT:
    case CL_EVENT_COMMAND_QUEUE: break;
    default: return;
    }
    for (size_t i = 0; answer && i < count && (i + 1) * sizeof *answer <= CALL_NUMBER(call, param_value_size);
         i++) {
        struct object *object = objects_find(answer[i]);
        struct notes *notes = notes_for(object);
        if (notes) {
            notes->was_an_answer = true;
            notes->is_lent |= !object_is_alive(object);
        }
        object_unpin(object);
    }
}

static bool changes_objects(const char *function)
{
    return function &&
           (strstr(function, "Create") || strstr(function, "Enqueue") || strstr(function, "Import") ||
            strstr(function, "Alloc") || strstr(function, "SetKernelArg"));
}

void handles_after(struct call *call)
{
    if (call_does(call, DOES_ASK))
        lend_the_answer(call);
    else if (CALL_HAS(call, func_name) && call->result && changes_objects(CALL_POINTER(call, func_name)))
        check_has_strangers = true;
}

/* A callback may use the handle that it is given after the program has released its own reference. */
void handles_before(struct call *call)
{
    if (call->slot == SLOT_clSetEventCallback)
        lend(CALL_OBJECT(call, event));
    else if (call_does(call, DOES_BUILD) && CALL_POINTER(call, pfn_notify))
        lend(CALL_OBJECT(call, program));
}

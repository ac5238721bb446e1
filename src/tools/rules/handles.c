/* Rules about the handles of any call, whether they are arguments or stand in a list. */
#include "tools/rules/handles.h"

enum { MOST_ITEMS_CHECKED = 1024 };

const char *name_of_handle(struct inquiry *q, const struct handle *handle)
{
    if (handle->role != AS_PARAMETER)
        return handle->role == AS_ARGUMENT ? name_of_argument(q, (unsigned)handle->index)
                                           : "image_desc->buffer";
    const char *name = parameter_name(q, handle->position);
    return handle->index < 0 ? name : phrase(q, "%s[%d]", name, handle->index);
}

const char *noun_of_kind(enum api_kind kind)
{
    static const char *const nouns[] = {
        "a platform", "a device", "a context", "a command queue",  "a memory object", "a sampler",
        "a program",  "a kernel", "an event",  "a command buffer", "a semaphore",     "an SVM allocation"};
    return nouns[kind];
}

static cl_int check_list(struct inquiry *q, unsigned position, enum api_kind kind, handle_check check)
{
    bool is_wait_list = q->call->row->names[position] == PARAMETER_event_wait_list;
    void *const *list = call_pointer(q->call, position), *value;
    uint64_t count = list ? q->call->words[position - 1] : 0;
    cl_int status = CL_SUCCESS;
    for (int i = 0; !status && (uint64_t)i < count && i < MOST_ITEMS_CHECKED &&
                    read_input(q, (void *)&value, &list[i], sizeof value);
         i++) {
        struct object *object = objects_find(value);
        status =
            check(q, &(struct handle){value, object, kind,
                                      is_wait_list ? CL_INVALID_EVENT_WAIT_LIST : api_invalid_handle(kind),
                                      position, i, AS_PARAMETER});
        object_unpin(object);
    }
    return status;
}

cl_int check_each_handle(struct inquiry *q, handle_check check)
{
    const struct call *call = q->call;
    cl_int status = CL_SUCCESS;
    for (unsigned i = call->row->first_given; !status && i < call->row->parameter_count; i++) {
        enum api_kind kind = call->row->kinds[i];
        if (kind < ARG_SVM)
            status = check(q, &(struct handle){call_pointer(call, i), call->objects[i], kind,
                                               api_invalid_handle(kind), i, -1, AS_PARAMETER});
        else if (kind >= ARG_DEVICES && kind <= ARG_EVENTS)
            status = check_list(q, i, api_item_kind(kind), check);
    }
    return status;
}

static cl_int check_null(struct inquiry *q, const struct handle *handle)
{
    bool stands_for_no_buffer = IS(clEnqueueNativeKernel) && handle->kind == ARG_MEM;
    if (handle->value || stands_for_no_buffer || api_may_be_null(q->call->row, handle->position))
        return CL_SUCCESS;
    return dangerous(q, handle->status, "%s is NULL, where %s is needed", name_of_handle(q, handle),
                     noun_of_kind(handle->kind));
}

static cl_int null_handle(struct inquiry *q)
{
    return check_each_handle(q, check_null);
}

/* The object whose context the others must share: the first argument, or the first event that is waited for.
 */
static struct object *leading_object(const struct inquiry *q)
{
    void *first;
    if (IS(clWaitForEvents) && NUMBER(num_events) &&
        read_input(q, (void *)&first, POINTER(event_list), sizeof first))
        return objects_find(first);
    return object_pin(q->call->objects[0]);
}

static cl_int check_context(struct inquiry *q, const struct handle *handle)
{
    const struct object *object = held(handle->object, handle->kind);
    struct object *leader = object && object->context ? leading_object(q) : NULL;
    cl_int status = CL_SUCCESS;
    if (leader && held(leader, leader->kind) && leader->context && leader->context != object->context) {
        cause_point_to_object(q->cause, object);
        cause_point_to_object(q->cause, leader);
        status = dangerous(q, CL_INVALID_CONTEXT, "%s is %s, which belongs to %s, but %s %s %s",
                           name_of_handle(q, handle), name_of(q, object), name_of(q, object->context),
                           leader == leader->context ? "the call" : name_of(q, leader),
                           leader == leader->context ? "is for" : "belongs to", name_of(q, leader->context));
    }
    object_unpin(leader);
    return status;
}

static cl_int other_context(struct inquiry *q)
{
    return check_each_handle(q, check_context);
}

static cl_int check_device(struct inquiry *q, const struct handle *handle)
{
    cl_device_id devices[MOST_DEVICES];
    unsigned count =
        handle->kind == ARG_DEVICE && held(handle->object, ARG_DEVICE) ? devices_of_context(q, devices) : 0;
    for (unsigned i = 0; i < count; i++)
        if (devices[i] == handle->value)
            return CL_SUCCESS;
    if (!count)
        return CL_SUCCESS;
    cause_point_to_object(q->cause, q->context);
    return broken(
        q, q->status, "%s is %s, %s, which is not one of the devices of %s; the first of those is %s",
        name_of_handle(q, handle), name_of(q, handle->object), name_of_device(q, handle->object->handle),
        name_of(q, q->context), name_of_device(q, devices[0]));
}

/* Drivers differ on whether a context of a device takes its sub-devices, so only their refusal counts. */
static cl_int device_not_in_context(struct inquiry *q)
{
    return q->status == CL_INVALID_DEVICE || q->status == CL_INVALID_CONTEXT
               ? check_each_handle(q, check_device)
               : CL_SUCCESS;
}

const struct rule handle_rules[] = {RULE("null-handle", null_handle), RULE("other-context", other_context),
                                    RULE_AFTER("device-not-in-context", device_not_in_context), END_OF_RULES};

/* Handles that the program may rightly use without holding a reference. */
#include "tools/model/lifetimes.h"

static size_t handles_in_answer(const struct call *call)
{
    const size_t *size = CALL_POINTER(call, param_value_size_ret);
    switch (CALL_NUMBER(call, param_name)) {
    case CL_CONTEXT_DEVICES:
    case CL_PROGRAM_DEVICES:
    case API_CL_COMMAND_BUFFER_QUEUES_KHR: return size ? *size / sizeof(void *) : 0;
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
    case CL_EVENT_COMMAND_QUEUE:
    case API_CL_COMMAND_BUFFER_CONTEXT_KHR:
    case API_CL_SEMAPHORE_CONTEXT_KHR: return 1;
    default: return 0;
    }
}

void lending_note_answer(const struct call *call)
{
    const void *const *answer = CALL_POINTER(call, param_value);
    size_t count = answer ? handles_in_answer(call) : 0;
    for (size_t i = 0; i < count && (i + 1) * sizeof *answer <= CALL_NUMBER(call, param_value_size); i++) {
        struct object *object = objects_find(answer[i]);
        if (object) {
            object->was_an_answer = true;
            object->is_lent |= !object_is_alive(object);
        }
        object_unpin(object);
    }
}

/* A callback may use the handle that it is given after the program has released its own reference. */
void lending_note_callback(const struct call *call)
{
    struct object *lent = call->slot == SLOT_clSetEventCallback ? CALL_OBJECT(call, event)
                          : call_does(call, DOES_BUILD) && CALL_POINTER(call, pfn_notify)
                              ? CALL_OBJECT(call, program)
                              : NULL;
    if (lent && lent->references)
        lent->is_lent = true;
}

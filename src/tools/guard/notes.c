#include "tools/guard/notes.h"

#include <stdlib.h>

atomic_bool check_has_strangers;

struct notes *notes_for(struct object *object)
{
    if (!object)
        return NULL;
    objects_lock();
    if (!object->state[TOOL_check])
        object->state[TOOL_check] = calloc(1, sizeof(struct notes));
    struct notes *notes = object->state[TOOL_check];
    objects_unlock();
    return notes;
}

const struct notes *notes_of(const struct object *object)
{
    static const struct notes none;
    objects_lock();
    const struct notes *notes = object ? object->state[TOOL_check] : NULL;
    objects_unlock();
    return notes ? notes : &none;
}

struct object *root_of(struct object *memory)
{
    while (memory && memory->kind == ARG_MEM && memory->parent && memory->parent->kind == ARG_MEM)
        memory = memory->parent;
    return memory;
}

bool argument_of(struct object *kernel, unsigned index, struct object **object)
{
    objects_lock();
    bool exists = kernel && kernel->kind == ARG_KERNEL && index < kernel->kernel.argument_count;
    *object = exists ? object_pin(kernel->kernel.arguments[index].object) : NULL;
    objects_unlock();
    return exists;
}

cl_event proceed_for_event(struct call *call)
{
    cl_event own = NULL, *wanted = CALL_POINTER(call, event);
    if (!wanted)
        CALL_SET(call, event, &own);
    call_proceed(call);
    CALL_SET(call, event, wanted);
    if (call->has_failed)
        return NULL;
    return wanted && *wanted && BELOW(clRetainEvent)(*wanted) == CL_SUCCESS ? *wanted : own;
}

cl_int event_state(cl_event event)
{
    cl_int state = CL_COMPLETE;
    cl_int status =
        BELOW(clGetEventInfo)(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return status == CL_SUCCESS ? state : status;
}

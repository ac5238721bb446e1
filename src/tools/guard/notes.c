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

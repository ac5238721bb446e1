#include "tools/guard/notes.h"

#include <stdlib.h>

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

void notes_hand_over(struct call *call)
{
    if (!call->notes[TOOL_check])
        return;
    objects_lock();
    if (call->made && !call->made->state[TOOL_check])
        call->made->state[TOOL_check] = call->notes[TOOL_check];
    else
        free(call->notes[TOOL_check]);
    objects_unlock();
}

void notes_leave_unguarded(struct call *call, const char *why)
{
    struct notes *notes = call->notes[TOOL_check] = calloc(1, sizeof *notes);
    if (notes)
        notes->why_unguarded = why;
}

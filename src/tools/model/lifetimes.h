/* What calls do to the model of objects. */
#ifndef CLUTCH_TOOLS_MODEL_LIFETIMES_H
#define CLUTCH_TOOLS_MODEL_LIFETIMES_H

#include "tools/call.h"

/* Finds and pins the call's objects. */
void lifetimes_begin(struct call *call);
/* Takes note of its outcome. By then another thread may have a new object at a released one's address, which
 * is why this works on the pinned records and not on handles. */
void lifetimes_note(struct call *call);
/* Unpins them. */
void lifetimes_end(struct call *call);

/* A shorter way, for when no tool needs the objects of a call that succeeds. A routine call returns a
 * status, and the model can note it under one taking of its lock, with no question to the driver and no look
 * at the program's stack. */
static inline bool lifetimes_is_routine(const struct call *call)
{
    return (call_does(call, DOES_ENQUEUE | DOES_WAIT | DOES_ASK) && !call_does(call, DOES_MAP) &&
            call->slot != SLOT_clEnqueueSVMFree) ||
           call->slot == SLOT_clSetKernelArg || call->slot == SLOT_clFlush ||
           call->slot == SLOT_clReleaseEvent;
}
/* A release is noted before the driver can give the address to another thread. False if nothing was held. */
bool lifetimes_release_early(const struct call *call);
/* After one has succeeded, in place of the three functions above. */
void lifetimes_note_routine(struct call *call);

/* lending.c */
void lending_note_answer(const struct call *call);
void lending_note_callback(const struct call *call);

#endif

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

#endif

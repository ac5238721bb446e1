/* Command buffers. What is recorded into one is a `struct command` with a kernel and accesses, but with no
 * number and no hooks. Enqueuing the buffer is one command, which has the accesses of all of them. */
#ifndef CLUTCH_TOOLS_MODEL_RECORDING_H
#define CLUTCH_TOOLS_MODEL_RECORDING_H

#include "tools/call.h"

void recording_note(struct call *call, struct object *buffer);
void recording_drop_inlock(struct object *buffer);

#endif

/* What the program's calls do to the commands in flight, which sweep.h keeps. */
#ifndef CLUTCH_TOOLS_DEVICE_PROFILE_FLIGHT_H
#define CLUTCH_TOOLS_DEVICE_PROFILE_FLIGHT_H

#include "tools/call.h"

/* Each of these takes a call's way to the driver, as `around` does. */
void flight_enqueue(struct call *call);
void flight_set_callback(struct call *call);

/* After a call that went through flight_enqueue and succeeded. Gives the command's number, or 0 if it is not
 * timed. */
uint64_t flight_note_enqueued(const struct call *call);
/* After a blocking call, and after flight_note_enqueued if that applies too. */
void flight_note_wait(const struct call *call);
/* The device waits for a build whatever the program does, so the gap before the next command is no stall. */
void flight_note_build(void);

#endif

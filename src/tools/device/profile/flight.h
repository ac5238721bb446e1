/* The profiler's part in the model's commands: it counts each when it is enqueued, and books its time when it
 * has ended. */
#ifndef CLUTCH_TOOLS_DEVICE_PROFILE_FLIGHT_H
#define CLUTCH_TOOLS_DEVICE_PROFILE_FLIGHT_H

#include "tools/model/commands.h"

/* Takes a call's way to the driver, as `around` does. */
void flight_enqueue(struct call *call);
/* After such a call has succeeded. A queue from an unknown function has no record until then, so its first
 * command is counted here, and gets no time. */
void flight_note_first_use(const struct call *call);
/* Whether the call has enqueued a command that will get a time. */
bool flight_is_timed(const struct call *call);

void flight_before_wait(void);
void flight_note_wait(void);
/* The device waits for a build whatever the program does, so the gap before the next command is no stall. */
void flight_note_build(void);

/* These are hooks of tool.h. */
void flight_host_learns_inlock(const struct sighting *sighting);
void flight_seen_inlock(struct command *command);
void flight_ended(struct command *command);
void flight_forget(struct command *command);

#endif

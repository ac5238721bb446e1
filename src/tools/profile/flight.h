/* Commands in flight. The profiler holds an event for each enqueued command, until a sweep finds that the
 * command has ended, books its time, and releases the event. A sweep only asks; it never flushes or waits. */
#ifndef CLUTCH_TOOLS_PROFILE_FLIGHT_H
#define CLUTCH_TOOLS_PROFILE_FLIGHT_H

#include "tools/call.h"

enum sweep {
    SWEEP_QUICK,    /* leaves a queue after a few unfinished commands, and yields to another thread's sweep */
    SWEEP_THOROUGH, /* looks at every command that may have ended */
    /* For the watcher's thread. It releases no event unless the program may be waiting for a destructor
     * callback, because a release from there is not safe in all drivers: Oclgrind's counts are not atomic. */
    SWEEP_IN_BACKGROUND,
};

void flight_sweep(enum sweep sweep);
/* Whether a sweep in the background may yet find something to do. */
bool flight_needs_watching_inlock(void);

/* Each of these takes a call's way to the driver, as `around` does. */
void flight_enqueue(struct call *call);
void flight_set_callback(struct call *call);
void flight_count_references(struct call *call);

/* After a call that went through flight_enqueue. Gives the arrow to its command for the timeline, or 0, and
 * the time at which that arrow starts. */
uint64_t flight_note_enqueued(struct call *call, uint64_t *time_ns);
/* After a blocking call, and after flight_note_enqueued if that applies too. */
void flight_note_wait(const struct call *call);
/* The device waits for a build whatever the program does, so the gap before the next command is no stall. */
void flight_note_build(void);
void flight_note_destructor_callback(void);

/* The commands in flight belong to the parent. */
void flight_continue_in_child(void);

#endif

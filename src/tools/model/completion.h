/* The events that the tools hold, and the program's callbacks on events.
 *
 * The model holds the event of each command that `wants_end`, until a collection finds that it has ended,
 * calls the tools' `ended`, and releases it. A collection only asks the driver: it never flushes or waits. */
#ifndef CLUTCH_TOOLS_MODEL_COMPLETION_H
#define CLUTCH_TOOLS_MODEL_COMPLETION_H

#include "tools/model/commands.h"

enum collection {
    COLLECT_QUICKLY, /* leaves a queue after a few unfinished commands, and yields to another thread's */
    COLLECT_ALL,     /* looks at every command that may have ended */
    /* For `tick`. It releases no event unless the program may be waiting for a destructor callback, because a
     * release from that thread is not safe in all drivers: Oclgrind's counts are not atomic. */
    COLLECT_IN_BACKGROUND,
};

/* The model does so itself when many have gathered, and wherever the program could notice a held event. */
void completion_collect(enum collection how);
/* How many events are held, and whether a collection in the background may yet find something to do. */
size_t completion_held_count(void);
bool completion_is_pending(void);

/* Takes over the event of a command that a tool has enqueued itself. Gives a pinned record whose `has_ended`
 * and `status` a collection sets, with no hook; or NULL, and then the event is released. */
struct command *completion_adopt(struct object *queue, cl_event event);

/* Asks the driver: CL_COMPLETE and so on, or an error. In `ended`, CL_COMPLETE may only have been inferred
 * from a later command of the queue. */
cl_int event_state(cl_event event);

/* True while some command waits for a user event that is not set, or a callback of the program's is due or
 * running. A tool that waits then may wait for something that only its own thread can do. */
bool waiting_could_deadlock(void);
/* Whether the program has asked to be told of some object's end, which a tool's reference would delay. */
extern atomic_bool program_awaits_destructors;

/* For the layer and the model's other files. */

void completion_start(void);
/* With NEEDS_COMMANDS: takes a call of the program's to the driver, by `proceed`. */
void completion_around(struct call *call, void (*proceed)(struct call *call));
/* Once the model has noted the call. */
void completion_after(struct call *call);

/* callbacks.c */
void callbacks_around(struct call *call, void (*proceed)(struct call *call));
void callbacks_note_user_events(const struct call *call);

#endif

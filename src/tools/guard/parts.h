/* The checker's parts, each a file. check.c sends every call through them. */
#ifndef CLUTCH_TOOLS_GUARD_PARTS_H
#define CLUTCH_TOOLS_GUARD_PARTS_H

#include "tools/guard/snapshots.h"
#include "tools/guard/watch.h"

/* quarantine.c */
void quarantine_before(struct call *call);
/* Takes over the freeing of an SVM allocation. False if the caller should free it now. */
bool quarantine_take_allocation(struct object *allocation);
/* Gives everything back to the driver. False if there was nothing. */
bool quarantine_empty(void);
void quarantine_forget_in_child(void);

/* buffers.c: guarded buffers. Its `around` gives false for a call that is none of its business. */
bool buffers_around(struct call *call);
void buffers_before_launch(const struct command *launch);
void buffers_after(struct call *call);

/* loans.c: keeps a guarded buffer's padded one, or a queue, from being destroyed. */
/* False if it is being released already. */
bool loans_begin(struct object *object);
void loans_end(struct object *object);
void loans_release_padded(struct object *memory);
/* Before the program releases a queue. */
void loans_before_release(struct object *queue);

/* wholes.c */
void wholes_hold(cl_mem whole, cl_mem part);
/* Releases those whose parts have been destroyed, and says whether there were any. */
bool wholes_let_go(void);
void wholes_forget_in_child(void);

/* contexts.c */
void contexts_start(void);
void contexts_after(struct call *call);
/* Gives NULL, or as a clause why memory of this size in this context goes without guards. */
const char *padding_for(struct object *context, uint64_t size, struct padding *padding);
/* Tries on a new context what its guards would change. It gives NULL, or why there can be none. */
const char *buffers_try(cl_context context, struct notes *notes_of_context, bool tries_images);

/* allocations.c: guarded SVM and USM. */
bool allocations_refuse(struct call *call);
bool allocations_around(struct call *call);

/* suspects.c */
void suspects_note_inlock(struct command *launch);
void suspects_after_launch(struct command *launch);
/* `queue` is the one that the program is about to wait for, or NULL if it may be any. */
void suspects_before_wait(const struct object *queue);
void suspects_read_all(void);
/* Looks at the guards that the host can read in place, where a suspect has ended. */
void suspects_inspect(bool may_ask_driver);
/* Before guarded memory is given back to the driver. */
void suspects_before_end(struct object *memory, bool may_ask_driver);
void suspects_finish(void);
void suspects_forget(struct notes *notes);
void suspects_forget_in_child(void);

/* neighbours.c: takes a launch on to the driver. */
void neighbours_launch(struct call *call);

/* mappings.c */
void mappings_before(struct call *call);
void mappings_after(struct call *call);
void mappings_finish(void);

/* leaks.c */
void leaks_finish(void);

#endif

/* Commands in flight: those that were enqueued, and that the program has not yet seen end. Some of them may
 * have ended, since the model never asks a driver. */
#ifndef CLUTCH_TOOLS_MODEL_COMMANDS_H
#define CLUTCH_TOOLS_MODEL_COMMANDS_H

#include "tools/call.h"

/* Takes note of a successful call: what it enqueued, and what it saw end. `place` may be NULL. */
void commands_note_inlock(struct call *call, const struct place *place);

/* Copies a queue's commands, oldest first, and gives their number. `has_more` says whether there are others
 * for which the queue had no room. The copies are pinned until commands_unpin. */
unsigned commands_copy(struct object *queue, struct command copies[MOST_COMMANDS], bool *has_more);
void commands_unpin(struct command *commands, unsigned count);

/* For a tool that has itself waited for all of a queue. */
void commands_end_all(struct object *queue);

/* `kernel "saxpy"` or `clEnqueueReadBuffer`. Not escaped. */
void command_add_name(struct text *out, const struct command *command);

#endif

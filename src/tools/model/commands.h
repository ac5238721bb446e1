/* The one record of an enqueued command.
 *
 * A command is *seen* once the program knows that it has ended: it has waited for it, polled it, or been
 * called back, or has done so for a command that had to follow it. That comes from the program's calls alone,
 * and so is the same on every run. It has *ended* once the driver says so, which the model asks only for
 * commands that a tool wants it for (completion.h).
 *
 * Each queue lists its unseen commands. Unless a tool has NEEDS_COMMANDS, equal ones share a record and no
 * hook runs. A record is pinned like an object's, and its changing members are guarded by objects_lock. */
#ifndef CLUTCH_TOOLS_MODEL_COMMANDS_H
#define CLUTCH_TOOLS_MODEL_COMMANDS_H

#include "tools/call.h"
#include "tools/model/accesses.h"

/* Both are pinned. `command` is NULL for a user event and for an unseen one, and `event` is NULL for the
 * barrier that a command of an out-of-order queue follows, or for an event that the model has no record of.
 */
struct awaited {
    struct object *event;
    struct command *command;
};

struct command {
    /* These are set before the tools' `around`, which finds the record in call->command. */
    enum api_slot slot;
    struct object *queue, *kernel; /* pinned; the second may be NULL */
    const void *caller;
    const struct place *place; /* with NEEDS_STACKS */

    /* For `around` to set. */
    bool wants_end; /* the model is to hold its event, and call `ended` */
    /* A launch whose accesses are checked inside the kernel, so that the guards can stand back. */
    bool is_checked_inside;
    void *state[TOOL_COUNT]; /* see `forget_command` in tool.h */

    /* These are set once the driver has accepted it. */
    uint64_t number;   /* counts the process's commands from 1 */
    uint64_t sequence; /* counts its queue's */
    /* It starts only after all of its queue's commands up to this sequence number have ended. */
    uint64_t follows;
    bool is_barrier;           /* later commands of an out-of-order queue wait for it */
    struct object *user_event; /* pinned, or NULL: one that it waits for, and that was not set then */
    /* The two lists are emptied once it is seen or unlisted, so that records do not form endless chains. */
    struct awaited *waits;
    struct access *accesses; /* with NEEDS_ACCESSES */
    unsigned wait_count, access_count;

    /* With `wants_end`: the model's own reference, from the driver's answer until after `ended`. */
    cl_event event;
    cl_int status; /* CL_COMPLETE or an error, once `has_ended` */
    atomic_bool has_ended;

    /* The rest is the model's own. */
    bool is_seen, is_listed, is_own;
    atomic_uint pins, callbacks;
    struct command *older, *newer, *next_held;
    struct awaited few_waits[2];
    struct access few_accesses[3];
};

/* How the host has learnt of an end: of all of a queue's commands up to a sequence number, or of one. */
struct sighting {
    struct object *queue;
    uint64_t up_to;          /* or 0 */
    struct command *command; /* or NULL */
    const struct call *call; /* NULL in an event's callback */
};

/* Both accept NULL. */
struct command *command_pin(struct command *command);
void command_unpin(struct command *command);

static inline bool command_is_seen_inlock(const struct command *command)
{
    return command->is_seen || (command->sequence && command->sequence <= command->queue->queue.seen_up_to);
}

/* Whether it may still be running, for all that the program or a tool knows. */
static inline bool command_is_in_flight_inlock(const struct command *command)
{
    return !command_is_seen_inlock(command) && command->sequence > command->queue->queue.finished_up_to;
}

static inline bool queue_is_in_order(const struct object *queue)
{
    return !(queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

/* The events that a call waits for, or makes its command wait for. */
const cl_event *call_awaited_events(const struct call *call, size_t *count);
/* The unset user event that this event is or waits for, or NULL. */
struct object *event_held_up_by(struct object *event);

/* For a tool that has itself waited for a queue's commands up to this one, which the program cannot know. */
void commands_note_finished(struct command *last);
/* Gives one of each different command that is in flight on a queue, pinned and oldest first, and
 * their number. `has_more` says whether there are others. */
size_t commands_in_flight(struct object *queue, struct command **copies, size_t room, bool *has_more);

/* `kernel "saxpy"` or `clEnqueueReadBuffer`. Not escaped. */
void command_add_name(struct text *out, const struct command *command);

/* For the model's other files. */

/* A pinned record that is in no list, or NULL. */
struct command *command_new(enum api_slot slot, struct object *queue);
void commands_begin_inlock(struct call *call);
/* Takes note of a successful call: what it enqueued, and what it saw end. */
void commands_note_inlock(struct call *call);
void commands_see_inlock(const struct sighting *sighting);
void commands_drop_all_inlock(struct object *queue);

#endif

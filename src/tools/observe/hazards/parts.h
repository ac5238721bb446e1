/* The tool's parts, each a file. hazards.c sends every call and command through them. */
#ifndef CLUTCH_TOOLS_OBSERVE_HAZARDS_PARTS_H
#define CLUTCH_TOOLS_OBSERVE_HAZARDS_PARTS_H

#include "tools/observe/hazards/hazards.h"
#include "tools/report/cause.h"
#include "tools/report/coverage.h"

/* The latest accesses to one memory by pending commands, the oldest first. */
struct ledger {
    struct entry {
        struct command *command;     /* pinned */
        const struct access *access; /* the command's own, so it lasts only while that is pending */
        uint64_t known_follower;     /* see order_follows_inlock */
    } * entries;
    unsigned count, room;
};

/* The `state` of an allocation, or of a buffer or an image that is not made from another. */
struct memory_notes {
    struct ledger ledger;

    /* unset.c: nothing outside these bounds has been written, if `was_made_empty`. */
    uint64_t written_from, written_to;
    bool was_made_empty;

    /* sharing.c */
    bool is_watched, was_used, was_written;
    unsigned unseen_count, rest_count;
    uint64_t fingerprint;     /* of its host memory since it came to rest, or 0 */
    const struct place *rest; /* of the last command before that, or of its making */
    struct object *partner;   /* pinned: an older buffer whose host memory overlaps */
};

/* hazards.c */
/* NULL for lack of memory. */
void *state_of_inlock(struct object *object, size_t size);
static inline struct memory_notes *notes_of_inlock(struct object *memory)
{
    return state_of_inlock(memory, sizeof(struct memory_notes));
}
/* Some command may have touched memory that its accesses do not list. */
bool accesses_are_incomplete(void);
/* `kernel "fill" on queue#1` */
void say_command(struct cause *cause, const struct command *command);
void point_to_command(struct cause *cause, const struct command *command);

/* ledger.c */
/* Tells unordered.c of the conflicts. */
void ledger_add_inlock(struct ledger *ledger, struct command *command, const struct access *access);
void ledger_remove_inlock(struct ledger *ledger, const struct command *command);
void ledger_clear_inlock(struct ledger *ledger);

/* unordered.c */
void unordered_suspect_inlock(const struct entry *earlier, struct command *later,
                              const struct access *access);
/* What the command may do by this access, by all that is known by now of its kernel. */
unsigned unordered_mode_of(const struct command *command, const struct access *access);
void unordered_user_event_is_set(void);
void unordered_after(const struct call *call);

/* host.c: host memory that transfers read and write. */
void host_before(struct call *call);
void host_after(const struct call *call);
void host_enqueued_inlock(const struct call *call, struct command *command);
void host_seen_inlock(const struct command *command, const struct access *access, const struct call *wait);
void host_finish(void);

/* sharing.c: memory that both the host and the device can reach. */
void sharing_made(const struct call *call);
void sharing_before(struct call *call);
void sharing_enqueued_inlock(struct memory_notes *notes);
void sharing_host_is_written_inlock(const struct range *range);
void sharing_seen_inlock(const struct command *command, const struct access *access, const struct call *wait);
void sharing_after(struct call *call);
bool sharing_lends_inlock(const struct range *range);

/* frees.c */
void frees_before(struct call *call);
void frees_enqueued_inlock(struct call *call, struct command *command);

/* flushes.c */
void flushes_before(struct call *call);
void flushes_enqueued_inlock(struct command *command);

/* unset.c */
void unset_made(const struct call *call);
void unset_enqueued_inlock(struct call *call, const struct access *access, struct memory_notes *notes);

/* arguments.c */
void arguments_before_launch(struct call *call);
void arguments_set(struct call *call);

/* piles.c */
void piles_made(struct call *call);
void piles_before_release(const struct call *call);

#endif

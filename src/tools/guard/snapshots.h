/* A snapshot is a copy of two zones of a guarded buffer, which commands of the checker's read on the
 * program's own queue. Nothing ever waits for them, and no command of the program's depends on them beyond
 * its queue's order. They read only buffers, which the driver keeps alive for them. */
#ifndef CLUTCH_TOOLS_GUARD_SNAPSHOTS_H
#define CLUTCH_TOOLS_GUARD_SNAPSHOTS_H

#include "tools/guard/zones.h"

struct snapshot {
    struct snapshot *next;
    struct object *memory, *queue; /* pinned */
    cl_mem padded;
    uint64_t sequence; /* of the last of the program's commands that it follows */
    /* The zones next to a sub-buffer are read before and after this launch. For guards it is all NULL. */
    struct blamed framed;
    struct zone zones[2];
    struct command *reads[4];
    unsigned read_count;
    bool is_void;
    unsigned char bytes[];
};

/* NULL if it cannot be had. With `reads_expected`, the zones' present content is read as what is expected. */
struct snapshot *snapshot_begin(struct object *memory, struct object *queue, const struct zone zones[2],
                                bool reads_expected);
/* Enqueues the reads of what is found. */
void snapshot_read(struct snapshot *snapshot);
/* Hands it over, to be judged once its reads have ended, unless it `is_void`. */
void snapshot_keep(struct snapshot *snapshot);

/* Judges those that have been read. At exit, when the driver may be gone, it takes all as they are. */
void snapshots_judge(bool is_at_exit);
void snapshots_forget_in_child(void);

/* suspects.c: judges one of guards. `is_sound` is false if its bytes cannot be trusted. */
void suspects_judge(const struct snapshot *snapshot, bool is_sound, bool may_ask_driver);

#endif

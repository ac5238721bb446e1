/* What the checker remembers of an object, beyond the model. Notes are guarded by objects_lock, except for
 * the members that are set when the object is made. */
#ifndef CLUTCH_TOOLS_GUARD_NOTES_H
#define CLUTCH_TOOLS_GUARD_NOTES_H

#include "tools/model/completion.h"
#include "tools/model/kernels.h"
#include "tools/model/memory.h"
#include "tools/report/cause.h"

/* The bytes that the checker adds on each side of a buffer, or behind an allocation. */
struct padding {
    size_t front, back;
};

/* In order of preference. buffers.c describes them. */
enum guards { GUARDS_NONE, GUARDS_BY_SUB_BUFFER, GUARDS_IN_HOST_MEMORY };

struct notes {
    enum guards guards;        /* of a buffer or an allocation, or of a context's buffers */
    const char *why_unguarded; /* a clause for the coverage, if there are none */
    /* A guarded buffer lies within this larger one. It is NULL again once the buffer is gone. */
    _Atomic cl_mem padded;
    struct padding padding;
    /* The program's bytes, while the host can read the guards around them in place. */
    unsigned char *in_place;
    const unsigned char *pattern;
    /* Both guards as they were last reported, so that a write is told once; NULL while they are whole. */
    unsigned char *reported;
    atomic_bool is_on_device; /* the padded buffer has been given to a command */
    atomic_uint mapped_parts, compared_launches;

    /* These are loans.c's own, for a buffer or a queue. */
    unsigned loans;
    bool is_leaving;
    void *owed; /* a reference to release with the last loan */

    /* These are suspects.c's own. */
    struct suspect *suspects;
    struct object *next_watched;
    bool is_watched, has_unlisted_suspects;
    unsigned snapshots, waits;

    /* A context's: the limits that its devices share, and the queues that it has had. */
    size_t alignment;
    uint64_t largest_buffer;
    cl_mem_flags default_flags; /* what the driver reports for a buffer that was made with none */
    bool is_on_cpu, has_queue_at_exit;
    atomic_bool has_several_devices_in_use, has_faulted;
    cl_device_id queue_device;
    atomic_uint queue_count;
};

/* Makes them if there are none. NULL without an object or without memory. */
struct notes *notes_for(struct object *object);
/* Never NULL: without any, they are all 0. */
const struct notes *notes_of(const struct object *object);
/* Gives the object that a call has made the notes that its `around` left in the call. */
void notes_hand_over(struct call *call);
/* For `around`: leaves notes for memory that goes without guards. */
void notes_leave_unguarded(struct call *call, const char *why);

#endif

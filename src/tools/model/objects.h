/* The one model of the program's objects, which all tools share.
 *
 * An object is *held* while the program has references to it, and *alive* while it is held or is the
 * parent of one that is alive. The records of the last thousand or more that died are kept, so that a stale
 * handle can be told from nonsense. A record is *pinned* by whoever keeps a pointer to it: it stays in
 * memory, whatever becomes of the object. A call pins its arguments.
 *
 * Members that change after an object is made are guarded by objects_lock, unless they are atomic. */
#ifndef CLUTCH_TOOLS_MODEL_OBJECTS_H
#define CLUTCH_TOOLS_MODEL_OBJECTS_H

#include "tools/place/place.h"
#include "tools/tool.h"

enum object_origin {
    ORIGIN_MADE,      /* by a call of this process that the layer saw: it should be released */
    ORIGIN_PERMANENT, /* a platform or a root device */
    ORIGIN_FOREIGN,   /* first met in use: from an extension, another loader or the parent process */
};

struct kernel_argument {
    bool is_set;
    bool is_null;    /* no value was given, as for local memory */
    bool is_pointer; /* it was given as a pointer of SVM or USM */
    enum api_slot set_by;
    size_t size;           /* 0 for a pointer */
    struct object *object; /* pinned: what the value was the handle of, or points into, if anything */
    uint64_t version;      /* the kernel's, when it was set */
    union {
        unsigned char few[16];
        void *pointer;
    } value; /* see argument_value in kernels.h */
};

struct mapping {
    struct mapping *next;
    void *pointer;
    uint64_t offset, size, flags; /* for an image, offset is 0 */
    const struct place *place;
};

struct object {
    void *handle;
    enum api_kind kind;
    enum object_origin origin;
    enum api_slot made_by;
    uint64_t number; /* counts objects of one kind from 1 */
    atomic_uint references;
    atomic_uint living_children;
    /* A release of it failed, so nobody knows whether it exists. */
    atomic_bool is_doubtful;
    /* It is foreign, and was not first met in a retain, so one of its references is only assumed. */
    bool has_assumed_reference;
    /* A query has answered with its handle, so the program may use it for as long as it is alive. */
    atomic_bool was_an_answer;
    /* The driver hands it to a callback, or has kept it alive for reasons that the model does not know. */
    atomic_bool is_lent;
    /* A tool keeps it from the driver after its death, so that its handle cannot mean another; or did so. */
    atomic_bool is_quarantined, has_left_quarantine;

    /* Pinned. A sub-buffer's or an image's buffer, a kernel's program, an event's queue; otherwise the
     * context. */
    struct object *parent;
    struct object *context; /* a context's is itself. Both are NULL if unknown. */

    const void *made_from; /* the caller's address */
    /* With `errors` alone, events have neither. */
    const struct place *made_at, *_Atomic released_at;

    uint64_t size;  /* of a buffer, a sub-buffer or an SVM allocation; otherwise 0 */
    uint64_t flags; /* the cl_mem_flags that the program gave, or a queue's properties */
    char *name;     /* a kernel's; otherwise NULL */

    union {
        struct {
            cl_device_id device;
            struct command *oldest, *newest; /* the unseen ones: see commands.h */
            unsigned command_count;
            /* Sequence numbers, or 0: of the last command; the last that left the list unseen; the last up to
             * which all are seen; and the last up to which a tool has waited. */
            uint64_t enqueued, unlisted, seen_up_to, finished_up_to;
            struct command *barrier;                   /* pinned: the latest, if the queue is out of order */
            struct command *oldest_held, *newest_held; /* these three are completion.c's own */
            struct object *next_busy;
        } queue;
        struct {
            struct command *oldest, *newest; /* the recorded ones, pinned and linked by `newer` */
            bool is_changed; /* by an update or a remapping, so that they no longer tell what it does */
        } command_buffer;
        struct {
            cl_mem_object_type type; /* 0 if it is shared with a graphics API */
            uint64_t offset;         /* of a sub-buffer */
            struct mapping *mappings;
            const struct place *unmapped_at; /* the last time; not with `errors` alone */
            uint64_t own_size;  /* 0 if it uses the memory of another object, or of a graphics API */
            void *host_pointer; /* with CL_MEM_USE_HOST_PTR */
            bool has_levels;    /* of a mipmap */
            struct object *lower, *higher; /* allocations.c's own */
        } mem;                             /* of an allocation too */
        struct {
            atomic_bool was_built; /* a build, a compilation or a link was asked for */
            unsigned builds;
            struct recipe *recipe;        /* see programs.h */
            struct signature *signatures; /* signature.c's own */
        } program;
        struct {
            struct kernel_argument *arguments; /* up to the last that was set */
            unsigned argument_count;
            uint64_t version;     /* counts the times that one was set */
            bool reaches_further; /* clSetKernelExecInfo has given it memory besides its arguments */
            const struct signature *signature, *newest_signature; /* signature.c's own */
        } kernel;
        struct {
            uint64_t sequence;
            struct command *command;   /* pinned while the event is alive, with NEEDS_COMMANDS */
            struct object *user_event; /* as in its command */
            const struct place *set_at;
            atomic_bool is_set;  /* a user event has its status */
            bool holds_commands; /* callbacks.c's own */
        } event;
    };

    /* For each tool's own use, as state[TOOL_name]. See `forget` in tool.h. */
    void *state[TOOL_COUNT];

    /* The rest is objects.c's own. */
    atomic_uint pins;
    struct object_list *list;
    struct object *next_in_bucket, *older, *newer;
};

/* The sum of `own_size` over the memory that is alive. */
extern _Atomic uint64_t objects_memory_bytes;

/* The holder may take it again. Do not call a driver while holding it. */
void objects_lock(void);
void objects_unlock(void);

/* The latest object with this handle, of any kind and alive or not, pinned; or NULL. */
struct object *objects_find(const void *handle);
/* The living allocation that holds this address, pinned; or NULL. */
struct object *objects_find_allocation(const void *address);
/* Both accept NULL. */
struct object *object_pin(struct object *object);
void object_unpin(struct object *object);

/* Visits the objects that are alive, oldest first, under the lock. */
void objects_each(void (*visit)(struct object *object, void *context), void *context);

static inline bool object_is_alive(const struct object *object)
{
    return object->references || object->living_children;
}

/* Whether it is of this kind, and certain to exist, so that a driver may be asked about it. */
bool object_is_usable(const struct object *object, enum api_kind kind);

/* Whether the program may have objects or commands that did not pass the layer. They come from an unknown
 * function of an extension, or through another copy of a loader. */
bool objects_may_be_unseen(void);
/* Says that the program has used a handle that the model has no record of. */
void objects_note_unseen(void);

/* "queue", "kernel", ... */
const char *object_kind_name(enum api_kind kind);
/* `mem#3` or `kernel#1 "saxpy"`. Not escaped. */
void object_add_name(struct text *out, const struct object *object);

/* For the model's other files. */

void objects_start(void);
struct object *objects_find_inlock(const void *handle);
/* A pinned record with one reference that is not in the table yet, or NULL. */
struct object *object_new(void *handle, enum api_kind kind, enum object_origin origin, struct object *parent);
/* Gives it its number. One that is MADE replaces whatever had its handle; others only what is dead. */
void objects_add(struct object *object);
void object_retain(struct object *object);
/* `place` is kept if this is the program's last reference. */
void object_release(struct object *object, const struct place *place);

#endif

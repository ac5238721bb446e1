/* What the checker remembers of an object, beyond the model. Notes are guarded by objects_lock, except for
 * the members that are set when the object is made. */
#ifndef CLUTCH_TOOLS_GUARD_NOTES_H
#define CLUTCH_TOOLS_GUARD_NOTES_H

#include "tools/model/completion.h"
#include "tools/model/kernels.h"
#include "tools/model/memory.h"
#include "tools/report/cause.h"

/* The bytes that the checker adds on each side of a buffer or an SVM allocation. */
struct padding {
    size_t front, back;
};

/* In order of preference. buffers.c describes them. */
enum guards { GUARDS_NONE, GUARDS_BY_SUB_BUFFER, GUARDS_IN_HOST_MEMORY };

struct notes {
    enum guards guards; /* of a buffer, or of a context's buffers */
    /* A guarded buffer lies within this larger one. It is NULL again once the buffer is gone. */
    _Atomic cl_mem padded;
    struct padding padding;
    /* The program's sub-buffer of a guarded buffer holds a reference to that buffer. */
    _Atomic cl_mem held_whole;
    atomic_uint mapped_parts;

    /* A context's: the limits that its devices share, and the queues that it has had. */
    size_t alignment;
    uint64_t largest_buffer;
    atomic_bool has_several_devices_in_use;
    bool has_queue_at_exit;
    cl_device_id queue_device;
    atomic_uint queue_count;

    /* A kernel's: for each argument, the allocation that it points into, pinned; or NULL. */
    struct object **svm_arguments;
    size_t svm_argument_count;

    atomic_bool is_quarantined, has_left_quarantine;
    /* A query has answered with its handle, so the program may use it for as long as it is alive. */
    atomic_bool was_an_answer;
    /* The driver hands it to a callback, or has kept it alive for reasons that the model does not know. */
    atomic_bool is_lent;
};

/* Makes them if there are none. NULL without an object or without memory. */
struct notes *notes_for(struct object *object);
/* Never NULL: without any, they are all 0. */
const struct notes *notes_of(const struct object *object);

/* Whether the program may have objects or commands that did not pass the layer. They come from an
 * extension's functions, or through another copy of a loader. */
extern atomic_bool check_has_strangers;

/* For `around`: call_proceed, which gives a reference to the command's event, or NULL if the call fails. */
cl_event proceed_for_event(struct call *call);

#endif

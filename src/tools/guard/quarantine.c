/* A driver soon gives a released object's address to a new object, and a stale handle then means the wrong
 * thing without anyone knowing. So the checker keeps a reference to the objects that were released last.
 * It gives them all back before any call that could notice. */
#include "tools/guard/parts.h"

enum {
    MOST_OBJECTS = 1024,
    MOST_BYTES = 32 << 20,
    LARGEST_OBJECT = MOST_BYTES / 4,
    BYTES_OF_A_PROGRAM = 1 << 20
};

static struct entry {
    struct object *object;
    size_t bytes;
} entries[MOST_OBJECTS];
static size_t oldest, count, bytes_held;

static cl_int change_references(const struct object *object, bool retains)
{
    void *handle = object->handle;
    switch (object->kind) {
    case ARG_MEM: return (retains ? BELOW(clRetainMemObject) : BELOW(clReleaseMemObject))(handle);
    case ARG_SAMPLER: return (retains ? BELOW(clRetainSampler) : BELOW(clReleaseSampler))(handle);
    case ARG_PROGRAM: return (retains ? BELOW(clRetainProgram) : BELOW(clReleaseProgram))(handle);
    case ARG_KERNEL: return (retains ? BELOW(clRetainKernel) : BELOW(clReleaseKernel))(handle);
    case ARG_EVENT: return (retains ? BELOW(clRetainEvent) : BELOW(clReleaseEvent))(handle);
    default: return CL_INVALID_VALUE;
    }
}

static struct object *take_oldest_inlock(void)
{
    struct entry entry = entries[oldest];
    entries[oldest].object = NULL;
    oldest = (oldest + 1) % MOST_OBJECTS;
    count--;
    bytes_held -= entry.bytes;
    return entry.object;
}

static void give_back(struct object *object)
{
    object->has_left_quarantine = true;
    object->is_quarantined = false;
    if (object->kind == ARG_SVM)
        BELOW(clSVMFree)(object->context->handle, object->handle);
    else
        change_references(object, false);
    object_unpin(object);
}

static void add(struct object *object, size_t bytes)
{
    object->is_quarantined = true;
    objects_lock();
    while (count == MOST_OBJECTS || bytes_held + bytes > MOST_BYTES) {
        struct object *leaving = take_oldest_inlock();
        objects_unlock();
        give_back(leaving);
        objects_lock();
    }
    entries[(oldest + count++) % MOST_OBJECTS] = (struct entry){object_pin(object), bytes};
    bytes_held += bytes;
    objects_unlock();
}

bool quarantine_empty(void)
{
    for (bool had_any = false;; had_any = true) {
        objects_lock();
        struct object *leaving = count ? take_oldest_inlock() : NULL;
        objects_unlock();
        if (!leaving)
            return had_any;
        give_back(leaving);
    }
}

void quarantine_forget_in_child(void)
{
    count = bytes_held = 0;
}

/* The memory that would stay in use, or UINT64_MAX if it is not the driver's own to keep. */
static uint64_t bytes_kept_by(struct object *object)
{
    if (object->kind == ARG_PROGRAM || object->kind == ARG_KERNEL)
        return BYTES_OF_A_PROGRAM;
    if (object->kind != ARG_MEM && object->kind != ARG_SVM)
        return 0;
    const struct object *root = memory_root(object);
    size_t size = (size_t)root->size;
    if (root->kind == ARG_MEM &&
        (root->flags & CL_MEM_USE_HOST_PTR || !root->mem.type || root->origin != ORIGIN_MADE))
        return UINT64_MAX;
    if (!size &&
        BELOW(clGetMemObjectInfo)(object->handle, CL_MEM_SIZE, sizeof size, &size, NULL) != CL_SUCCESS)
        return UINT64_MAX;
    return (uint64_t)size + notes_of(root)->padding.front + notes_of(root)->padding.back;
}

/* A program that asks to be told of an object's end must be told in time, so that ends the quarantine. */
static bool may_keep(struct object *object)
{
    return !program_awaits_destructors && object->origin == ORIGIN_MADE && object->context &&
           object->context->references && !object->is_quarantined;
}

/* A GPU's driver may wait for the device when it frees, so there that must happen at the program's own call.
 */
bool quarantine_take_allocation(struct object *allocation)
{
    uint64_t bytes = bytes_kept_by(allocation);
    if (bytes > LARGEST_OBJECT || !may_keep(allocation) || !notes_of(allocation->context)->is_on_cpu)
        return false;
    add(allocation, (size_t)bytes);
    return true;
}

static void before_last_release(struct object *object)
{
    if (object->kind == ARG_CONTEXT || object->kind == ARG_QUEUE) {
        quarantine_empty();
        return;
    }
    /* NVIDIA's driver crashes when a thousand overlapping sub-buffers of one buffer are alive. */
    if (object != memory_root(object) && !notes_of(object->context)->is_on_cpu)
        return;
    uint64_t bytes = bytes_kept_by(object);
    if (bytes > LARGEST_OBJECT) /* some drivers' events and kernels hold the buffers that they used */
        quarantine_empty();
    else if (may_keep(object) && change_references(object, true) == CL_SUCCESS)
        add(object, (size_t)bytes);
}

void quarantine_before(struct call *call)
{
    const struct object *program = CALL_OBJECT(call, program);
    /* A program cannot be built again while it has kernels. */
    bool builds_again =
        call_does(call, DOES_BUILD) && program && program->kind == ARG_PROGRAM && program->program.was_built;
    struct object *released =
        call_does(call, DOES_RELEASE) ? call->objects[call->row->parameter_count - 1] : NULL;
    if (call->slot == SLOT_clSetMemObjectDestructorCallback ||
        call->slot == SLOT_clSetProgramReleaseCallback || call->slot == SLOT_clSetContextDestructorCallback) {
        program_awaits_destructors = true;
        quarantine_empty();
    } else if (call_asks_for_references(call) || builds_again) {
        quarantine_empty();
    } else if (released && released->references == 1 && released->kind != ARG_SVM) {
        before_last_release(released);
    }
}

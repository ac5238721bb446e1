/* The profiler's state of a memory object is not a pointer, but the number of bytes that it counts for. */
#include "tools/device/profile/memory.h"

#include "record/log.h"
#include "tools/device/profile/process.h"
#include "tools/device/profile/timeline.h"

static uint64_t bytes_in_use;

static void count_as(struct object *object, size_t size)
{
    objects_lock();
    uintptr_t before = (uintptr_t)object->state[TOOL_profile];
    object->state[TOOL_profile] = (void *)(uintptr_t)size;
    bytes_in_use = bytes_in_use + size - before;
    if (size && bytes_in_use > totals_inlock()->peak_memory)
        totals_inlock()->peak_memory = bytes_in_use;
    if (size != before && log_wants(LOG_TIMELINE))
        timeline_add_memory_inlock(bytes_in_use);
    objects_unlock();
}

/* A sub-buffer, an image of a buffer and an object shared with a graphics API use memory that is not their
 * own. */
static size_t own_size(const struct call *call, const struct object *made)
{
    const cl_image_desc *description = CALL_POINTER(call, image_desc);
    size_t size = call_does(call, DOES_ALLOCATE) ? (size_t)made->size : 0;
    if (!size && made->kind == ARG_MEM && made->mem.type && made->mem.type != CL_MEM_OBJECT_BUFFER &&
        !(description && description->buffer))
        BELOW(clGetMemObjectInfo)(made->handle, CL_MEM_SIZE, sizeof size, &size, NULL);
    return size;
}

static bool is_memory(const struct object *object)
{
    return object && (object->kind == ARG_MEM || object->kind == ARG_SVM);
}

/* A buffer lasts until its last sub-buffer is released. */
static void discount_if_dead(struct object *object)
{
    for (; is_memory(object) && !object_is_alive(object); object = object->parent)
        count_as(object, 0);
}

void memory_note(const struct call *call)
{
    if (is_memory(call->made))
        count_as(call->made, own_size(call, call->made));
    if (call_does(call, DOES_RELEASE))
        discount_if_dead(call->objects[call->row->parameter_count - 1]);
    void *const *freed = call->slot == SLOT_clEnqueueSVMFree ? CALL_POINTER(call, svm_pointers) : NULL;
    for (size_t i = 0; freed && i < CALL_NUMBER(call, num_svm_pointers); i++) {
        struct object *allocation = objects_find(freed[i]);
        discount_if_dead(allocation);
        object_unpin(allocation);
    }
}

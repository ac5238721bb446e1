/* One thread's wait takes snapshots of other threads' buffers, on their queues. The owner may release either
 * at that very moment. So the checker borrows both while it enqueues, and a release then waits for the last
 * loan. */
#include "tools/guard/parts.h"

bool loans_begin(struct object *object)
{
    struct notes *notes = notes_for(object);
    objects_lock();
    const bool may_borrow = notes && !notes->is_leaving;
    if (may_borrow)
        notes->loans++;
    objects_unlock();
    return may_borrow;
}

void loans_end(struct object *object)
{
    struct notes *notes = notes_for(object);
    objects_lock();
    void *owed = --notes->loans ? NULL : notes->owed;
    if (owed)
        notes->owed = NULL;
    objects_unlock();
    if (owed && object->kind == ARG_QUEUE)
        BELOW(clReleaseCommandQueue)(owed);
    else if (owed)
        BELOW(clReleaseMemObject)(owed);
}

void loans_release_padded(struct object *memory)
{
    if (!loans_begin(memory))
        return;
    struct notes *notes = notes_for(memory);
    objects_lock();
    notes->is_leaving = true;
    notes->owed = atomic_exchange(&notes->padded, NULL);
    objects_unlock();
    loans_end(memory);
}

void loans_before_release(struct object *queue)
{
    if (!object_is_usable(queue, ARG_QUEUE) || queue->references != 1 || !loans_begin(queue))
        return;
    struct notes *notes = notes_for(queue);
    objects_lock();
    notes->is_leaving = true;
    const bool is_lent = notes->loans > 1;
    objects_unlock();
    if (is_lent && BELOW(clRetainCommandQueue)(queue->handle) == CL_SUCCESS) {
        objects_lock();
        notes->owed = queue->handle;
        objects_unlock();
    }
    loans_end(queue);
}

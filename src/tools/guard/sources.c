/* Host memory that changes while a non-blocking write may still read it.
 *
 * The *source* of such a write must stay as it is until the program knows that the write has ended. It can
 * learn that only from certain calls, which *observe*: those that wait, and queries of events. So the source
 * is hashed when the write is enqueued, and again on the way into a call that observes. That finds the
 * mistake even if the driver happened to be quick. OpenCL's own commands may rightly change host memory, so a
 * source is not watched if it overlaps the *destination* of a pending read or memory that a kernel can reach.
 */
#include "tools/guard/parts.h"

#include <stdlib.h>

enum { MOST_TRANSFERS = 1024, MOST_COMPARISONS = 8, MOST_HOST_BUFFERS = 1024 };

struct rows {
    uintptr_t start;
    size_t length, count, pitch, slice_count, slice_pitch;
};

struct transfer {
    struct transfer *next;
    cl_event event;
    struct rows rows;
    enum { IS_DESTINATION, IS_WATCHED, IS_OBSERVED, IS_DISMISSED } state;
    unsigned comparisons;
    uint64_t hash;
    enum api_slot slot;
    const struct place *place;
    struct object *memory; /* pinned, or NULL */
};

/* All is guarded by objects_lock. A thread takes the list away while it asks the driver about its events. */
static struct transfer *transfers;
static size_t transfer_count;
static unsigned lists_taken, observers, changes;
/* Reads that the driver may be running already, and that are not in the list yet. */
static atomic_uint unlisted_reads;
static bool has_lost_track;
/* Those that were made with CL_MEM_USE_HOST_PTR. */
static struct host_buffer {
    struct object *object; /* pinned */
    struct rows rows;
} * host_buffers;
static size_t host_buffer_count;

static struct rows one_row(const void *start, size_t length)
{
    return (struct rows){(uintptr_t)start, length, 1, length, 1, length};
}

static const struct rows everything = {0, SIZE_MAX, 1, 0, 1, 0};

static uintptr_t end_of(const struct rows *rows)
{
    return rows->start + (rows->slice_count - 1) * rows->slice_pitch + (rows->count - 1) * rows->pitch +
           rows->length;
}

static bool overlap(const struct rows *one, const struct rows *other)
{
    return one->start < end_of(other) && other->start < end_of(one);
}

/* The host memory of a transfer that the driver has accepted. */
static struct rows rows_of(const struct call *call, const void *pointer)
{
    const size_t *region = CALL_POINTER(call, region), *origin = CALL_POINTER(call, host_origin);
    const struct object *image = CALL_OBJECT(call, image);
    if (!region)
        return one_row(pointer, (size_t)CALL_NUMBER(call, size));
    if (!region[1] || !region[2])
        return one_row(pointer, 0);
    struct rows rows = {(uintptr_t)pointer,
                        (size_t)(call_bytes(call) / region[1] / region[2]),
                        region[1],
                        (size_t)(CALL_NUMBER(call, host_row_pitch) + CALL_NUMBER(call, row_pitch) +
                                 CALL_NUMBER(call, input_row_pitch)),
                        region[2],
                        (size_t)(CALL_NUMBER(call, host_slice_pitch) + CALL_NUMBER(call, slice_pitch) +
                                 CALL_NUMBER(call, input_slice_pitch))};
    if (image && image->mem.type == CL_MEM_OBJECT_IMAGE1D_ARRAY && rows.slice_pitch)
        rows.pitch = rows.slice_pitch;
    if (!rows.pitch)
        rows.pitch = rows.length;
    if (!rows.slice_pitch)
        rows.slice_pitch = rows.pitch * rows.count;
    if (origin)
        rows.start += origin[0] + origin[1] * rows.pitch + origin[2] * rows.slice_pitch;
    if (rows.pitch == rows.length && rows.slice_pitch == rows.pitch * rows.count)
        return one_row((const void *)rows.start, rows.slice_pitch * rows.slice_count);
    return rows;
}

/* The memory may have been freed, so it is copied by the system. It gives 0 if some cannot be read. */
static uint64_t hash_of(const struct rows *rows)
{
    uint64_t hash = 1, block[512];
    for (size_t row = 0; row < rows->count * rows->slice_count; row++) {
        uintptr_t start =
            rows->start + row / rows->count * rows->slice_pitch + row % rows->count * rows->pitch;
        for (size_t done = 0, size; done < rows->length; done += size) {
            size = rows->length - done < sizeof block ? rows->length - done : sizeof block;
            block[(size - 1) / sizeof *block] = 0;
            if (!os_read_memory(block, (const void *)(start + done), size))
                return 0;
            for (size_t i = 0; i * sizeof *block < size; i++)
                hash = (hash ^ hash >> 29 ^ block[i]) * 0x9E3779B97F4A7C15U;
        }
    }
    return hash ? hash : 1;
}

static void compare_inlock(struct transfer *transfer, struct call *call)
{
    uint64_t hash = hash_of(&transfer->rows);
    if (hash == transfer->hash)
        return;
    struct cause cause;
    transfer->state = IS_DISMISSED;
    cause_begin(&cause, "source-changed", transfer->place);
    cause_say(&cause, "a non-blocking %s of %zu bytes", api_name(transfer->slot),
              transfer->rows.length * transfer->rows.count * transfer->rows.slice_count);
    if (transfer->memory) {
        cause_say(&cause, " to ");
        object_add_name(&cause.message, transfer->memory);
    }
    cause_say(&cause, " had its host memory %s before the program had waited for it",
              hash ? "changed" : "freed");
    cause_point_to(&cause, call_place(call), "that had happened by the time of %s", api_name(call->slot));
    cause_log(&cause, NULL);
}

static void dismiss_inlock(const struct rows *rows)
{
    changes++;
    for (struct transfer *transfer = transfers; transfer; transfer = transfer->next)
        if (transfer->state != IS_DESTINATION && overlap(&transfer->rows, rows))
            transfer->state = IS_DISMISSED;
}

static bool observes(const struct call *call)
{
    return call_blocks(call) || call->slot == SLOT_clGetEventInfo ||
           call->slot == SLOT_clGetEventProfilingInfo || call->slot == SLOT_clReleaseCommandQueue;
}

/* After these the program may be told of a write's end by a callback, or the source may rightly go away. */
static bool ends_all_watching(const struct call *call)
{
    return call->slot == SLOT_clSetEventCallback || call->slot == SLOT_clEnqueueNativeKernel ||
           call->slot == SLOT_clEnqueueSVMFree || call->slot == SLOT_clEnqueueUnmapMemObject ||
           (call->slot == SLOT_clReleaseMemObject && program_awaits_destructors);
}

void sources_before(struct call *call)
{
    bool is_observer = observes(call), is_last_look = ends_all_watching(call);
    if (!is_observer && !is_last_look && call->slot != SLOT_clSetUserEventStatus)
        return;
    objects_lock();
    observers += is_observer;
    changes++;
    for (struct transfer *transfer = transfers; transfer; transfer = transfer->next) {
        if (transfer->state == IS_WATCHED && !objects_may_be_unseen() && !unlisted_reads)
            compare_inlock(transfer, call);
        if (transfer->state == IS_WATCHED && ++transfer->comparisons == MOST_COMPARISONS)
            transfer->state = IS_DISMISSED;
        else if (transfer->state == IS_WATCHED && is_observer)
            transfer->state = IS_OBSERVED;
    }
    if (is_last_look)
        dismiss_inlock(&everything);
    objects_unlock();
}

static void free_transfer(struct transfer *transfer)
{
    BELOW(clReleaseEvent)(transfer->event);
    object_unpin(transfer->memory);
    free(transfer);
}

/* Drops what has ended. A write that has not ended cannot have been seen to, so it is watched again, unless
 * another thread has been at work meanwhile. */
static void review(bool is_observer)
{
    objects_lock();
    struct transfer *taken = transfers, **link = &taken;
    unsigned changes_before = changes;
    bool was_alone = (observers -= is_observer) == 0;
    size_t dropped = 0;
    transfers = NULL;
    lists_taken += taken != NULL;
    objects_unlock();
    if (!taken)
        return;
    for (struct transfer *transfer; (transfer = *link);) {
        if (transfer->state == IS_DISMISSED || event_state(transfer->event) <= CL_COMPLETE) {
            *link = transfer->next;
            free_transfer(transfer);
            dropped++;
        } else {
            link = &transfer->next;
        }
    }
    objects_lock();
    for (struct transfer *transfer = taken; transfer; transfer = transfer->next)
        if (transfer->state != IS_DESTINATION)
            transfer->state = was_alone && changes == changes_before ? IS_WATCHED : IS_DISMISSED;
    *link = transfers;
    transfers = taken;
    transfer_count -= dropped;
    lists_taken--;
    objects_unlock();
}

static bool may_rightly_change_inlock(const struct rows *rows)
{
    struct object *allocation = objects_find_allocation((const void *)rows->start);
    if (allocation) {
        object_unpin(allocation);
        return true;
    }
    for (const struct transfer *transfer = transfers; transfer; transfer = transfer->next)
        if (transfer->state == IS_DESTINATION && overlap(&transfer->rows, rows))
            return true;
    for (size_t i = 0; i < host_buffer_count; i++)
        if (overlap(&host_buffers[i].rows, rows))
            return true;
    return has_lost_track || lists_taken || objects_may_be_unseen();
}

/* Takes over a reference to `event`. */
static void add(struct call *call, cl_event event, struct rows rows, bool is_source)
{
    if (transfer_count >= MOST_TRANSFERS)
        review(false);
    struct transfer *transfer = transfer_count < MOST_TRANSFERS ? malloc(sizeof *transfer) : NULL;
    const struct place *place = call_place(call);
    objects_lock();
    bool is_wanted = !is_source || (rows.length && !may_rightly_change_inlock(&rows));
    if (!is_source)
        dismiss_inlock(&rows);
    if (transfer && is_wanted) {
        *transfer = (struct transfer){transfers,
                                      event,
                                      rows,
                                      is_source ? IS_WATCHED : IS_DESTINATION,
                                      0,
                                      is_source ? hash_of(&rows) : 0,
                                      call->slot,
                                      place,
                                      object_pin(call->objects[call_position_of_kind(call, ARG_MEM)])};
        transfers = transfer;
        transfer_count++;
    }
    has_lost_track |= !transfer && !is_source;
    objects_unlock();
    if (!transfer || !is_wanted) {
        free(transfer);
        BELOW(clReleaseEvent)(event);
    }
}

static void add_both_ends(struct call *call, cl_event event)
{
    bool is_svm_copy = call->slot == SLOT_clEnqueueSVMMemcpy,
         is_native = call->slot == SLOT_clEnqueueNativeKernel;
    if (is_svm_copy && BELOW(clRetainEvent)(event) == CL_SUCCESS)
        add(call, event, rows_of(call, CALL_POINTER(call, dst_ptr)), false);
    if (is_native || call->slot == SLOT_clEnqueueMapImage)
        add(call, event, everything, false);
    else if (call_does(call, DOES_MAP))
        add(call, event, rows_of(call, (const void *)(uintptr_t)call->result), false);
    else
        add(call, event, rows_of(call, is_svm_copy ? CALL_POINTER(call, src_ptr) : CALL_POINTER(call, ptr)),
            !call_does(call, DOES_READ));
}

static cl_event proceed_for_event(struct call *call)
{
    cl_event own = NULL, *wanted = CALL_POINTER(call, event);
    if (!wanted)
        CALL_SET(call, event, &own);
    call_proceed(call);
    CALL_SET(call, event, wanted);
    if (call->has_failed)
        return NULL;
    return wanted && *wanted && BELOW(clRetainEvent)(*wanted) == CL_SUCCESS ? *wanted : own;
}

bool sources_around(struct call *call)
{
    bool is_svm_copy = call->slot == SLOT_clEnqueueSVMMemcpy,
         is_native = call->slot == SLOT_clEnqueueNativeKernel;
    if (call_blocks(call) ||
        !(is_svm_copy || is_native || call_does(call, DOES_WRITE | DOES_READ | DOES_MAP)) ||
        call->slot == SLOT_clEnqueueSVMMap)
        return false;
    bool changes_host = !call_does(call, DOES_WRITE);
    unlisted_reads += changes_host;
    cl_event event = proceed_for_event(call);
    if (event)
        add_both_ends(call, event);
    unlisted_reads -= changes_host;
    return true;
}

void sources_proceeded(struct call *call)
{
    if (!observes(call))
        return;
    /* On a queue that is in order, a blocking read may rightly overwrite the source of an earlier write. */
    if (!call->has_failed && call_does(call, DOES_READ | DOES_COPY | DOES_MAP)) {
        objects_lock();
        dismiss_inlock(&everything);
        objects_unlock();
    }
    review(true);
}

static void note_host_buffer(struct call *call)
{
    size_t size = 0;
    BELOW(clGetMemObjectInfo)(call->made->handle, CL_MEM_SIZE, sizeof size, &size, NULL);
    struct host_buffer buffer = {call->made, one_row(CALL_POINTER(call, host_ptr), size)};
    objects_lock();
    dismiss_inlock(&buffer.rows);
    if (!host_buffers)
        host_buffers = malloc(MOST_HOST_BUFFERS * sizeof buffer);
    if (host_buffers && host_buffer_count < MOST_HOST_BUFFERS) {
        host_buffers[host_buffer_count++] = buffer;
        object_pin(buffer.object);
    } else {
        has_lost_track = true;
    }
    objects_unlock();
}

void sources_after(struct call *call)
{
    if (call->made && call->made->kind == ARG_MEM && call->made->flags & CL_MEM_USE_HOST_PTR)
        note_host_buffer(call);
    if (call->slot != SLOT_clReleaseMemObject)
        return;
    objects_lock();
    for (size_t i = host_buffer_count; i--;) {
        if (!object_is_alive(host_buffers[i].object)) {
            object_unpin(host_buffers[i].object);
            host_buffers[i] = host_buffers[--host_buffer_count];
        }
    }
    objects_unlock();
}

void sources_forget_in_child(void)
{
    transfers = NULL;
    transfer_count = lists_taken = observers = 0;
    unlisted_reads = 0;
}

#include "tools/guard/parts.h"

#include <stdlib.h>

enum { MOST_PENDING_BYTES = 32 << 20 };

/* Oldest first, and guarded by objects_lock. */
static struct snapshot *pending, **pending_end = &pending;
static atomic_size_t pending_bytes;

static size_t bytes_of(const struct zone zones[2])
{
    return zones[0].length + zones[1].length;
}

/* On a queue that is out of order, a marker puts the reads behind the earlier commands without holding up any
 * later one. */
static void enqueue_reads(struct snapshot *snapshot, unsigned char *to)
{
    const struct notes *notes = notes_of(snapshot->memory);
    cl_command_queue queue = snapshot->queue->handle;
    cl_event marker = NULL, event;
    if (!queue_is_in_order(snapshot->queue))
        snapshot->is_void |= BELOW(clEnqueueMarkerWithWaitList)(queue, 0, NULL, &marker) != CL_SUCCESS;
    for (const struct zone *zone = snapshot->zones; zone < snapshot->zones + 2 && !snapshot->is_void;
         to += zone++->length) {
        if (!zone->length)
            continue;
        snapshot->is_void =
            BELOW(clEnqueueReadBuffer)(queue, snapshot->padded, CL_FALSE,
                                       (size_t)((long long)notes->padding.front + zone->offset), zone->length,
                                       to, marker != NULL, marker ? &marker : NULL, &event) != CL_SUCCESS;
        if (!snapshot->is_void)
            snapshot->reads[snapshot->read_count++] = completion_adopt(snapshot->queue, event);
    }
    if (marker)
        BELOW(clReleaseEvent)(marker);
}

static bool borrow(struct object *memory, struct object *queue)
{
    if (!loans_begin(memory))
        return false;
    if (loans_begin(queue))
        return true;
    loans_end(memory);
    return false;
}

struct snapshot *snapshot_begin(struct object *memory, struct object *queue, const struct zone zones[2],
                                bool reads_expected)
{
    const size_t size = bytes_of(zones);
    cl_mem padded = notes_of(memory)->padded;
    bool is_possible = size && pending_bytes < MOST_PENDING_BYTES && object_is_usable(queue, ARG_QUEUE) &&
                       queue->references && padded;
    struct snapshot *snapshot =
        is_possible ? malloc(sizeof *snapshot + (reads_expected ? 2 : 1) * size) : NULL;
    if (!snapshot || !borrow(memory, queue)) {
        free(snapshot);
        return NULL;
    }
    pending_bytes += size;
    *snapshot = (struct snapshot){.memory = object_pin(memory),
                                  .queue = object_pin(queue),
                                  .padded = padded,
                                  .zones = {zones[0], zones[1]}};
    for (size_t i = 0, at = 0; i < COUNT_OF(snapshot->zones); at += zones[i++].length) {
        snapshot->zones[i].found = snapshot->bytes + at;
        if (reads_expected)
            snapshot->zones[i].expected = snapshot->bytes + size + at;
        else /* so that a read that never ran shows nothing */
            memcpy(snapshot->bytes + at, zones[i].expected, zones[i].length);
    }
    if (reads_expected)
        enqueue_reads(snapshot, snapshot->bytes + size);
    return snapshot;
}

void snapshot_keep(struct snapshot *snapshot)
{
    loans_end(snapshot->memory);
    loans_end(snapshot->queue);
    objects_lock();
    *pending_end = snapshot;
    pending_end = &snapshot->next;
    objects_unlock();
}

void snapshot_read(struct snapshot *snapshot)
{
    objects_lock();
    snapshot->sequence = snapshot->queue->queue.enqueued;
    objects_unlock();
    enqueue_reads(snapshot, snapshot->bytes);
}

/* A read that the model could not keep is never known to have ended, and its memory is never freed. */
static bool has_been_read(const struct snapshot *snapshot)
{
    for (unsigned i = 0; i < snapshot->read_count; i++)
        if (!snapshot->reads[i] || !snapshot->reads[i]->has_ended)
            return false;
    return true;
}

/* Once a kernel has faulted, NVIDIA's driver calls reads complete that have brought nothing but garbage. */
static bool is_sound(const struct snapshot *snapshot)
{
    bool is_all_changed = true;
    for (const struct zone *zone = snapshot->zones; zone < snapshot->zones + 2; zone++)
        is_all_changed = is_all_changed && zone->length > sizeof(cl_long) &&
                         memcmp(zone->found, zone->expected, sizeof(cl_long)) != 0 &&
                         memcmp(zone->found + zone->length - sizeof(cl_long),
                                zone->expected + zone->length - sizeof(cl_long), sizeof(cl_long)) != 0;
    for (unsigned i = 0; i < snapshot->read_count; i++)
        if (snapshot->reads[i] && snapshot->reads[i]->has_ended && snapshot->reads[i]->status != CL_COMPLETE)
            return false;
    return !is_all_changed && !notes_of(snapshot->memory->context)->has_faulted;
}

static void judge(const struct snapshot *snapshot, bool is_at_exit)
{
    if (!snapshot->framed.launch) {
        suspects_judge(snapshot, !snapshot->is_void && is_sound(snapshot), !is_at_exit);
    } else if (!snapshot->is_void && has_been_read(snapshot) && is_sound(snapshot)) {
        struct verdict verdict = {
            .sides = {zone_compare(&snapshot->zones[0], NULL), zone_compare(&snapshot->zones[1], NULL)}};
        verdict_blame(&verdict, snapshot->framed);
        verdict_report(&verdict, !is_at_exit);
    }
}

static void discard(struct snapshot *snapshot)
{
    pending_bytes -= bytes_of(snapshot->zones);
    while (snapshot->read_count)
        command_unpin(snapshot->reads[--snapshot->read_count]);
    command_unpin(snapshot->framed.launch);
    object_unpin(snapshot->framed.named);
    object_unpin(snapshot->memory);
    object_unpin(snapshot->queue);
    free(snapshot);
}

/* One thread judges at a time, so that a buffer's snapshots are judged in order. */
void snapshots_judge(bool is_at_exit)
{
    static atomic_bool is_judging;
    if (!pending_bytes || atomic_exchange(&is_judging, true))
        return;
    if (!is_at_exit)
        completion_collect(COLLECT_QUICKLY);
    objects_lock();
    for (struct snapshot **link = &pending, *snapshot; (snapshot = *link);) {
        if (!is_at_exit && !has_been_read(snapshot)) {
            link = &snapshot->next;
            continue;
        }
        *link = snapshot->next;
        pending_end = *link ? pending_end : link;
        objects_unlock();
        judge(snapshot, is_at_exit);
        if (!is_at_exit)
            discard(snapshot);
        objects_lock();
    }
    objects_unlock();
    is_judging = false;
}

void snapshots_forget_in_child(void)
{
    pending = NULL;
    pending_end = &pending;
    pending_bytes = 0;
}

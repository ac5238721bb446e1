/* Writes of a kernel beyond a sub-buffer. Next to it lie the program's own data, so those are read before and
 * after a launch. They can be compared only if nothing else can have changed them meanwhile. */
#include "tools/guard/parts.h"
#include "tools/observe/hazards/hazards.h"
#include "tools/report/coverage.h"

enum { MOST_PARTS = 8, COMPARED_LAUNCHES = 64 };

/* Whether another argument of the kernel may rightly write to these bytes of the part's buffer. */
static bool is_shared(struct object *kernel, struct object *part, uint64_t start, uint64_t end)
{
    struct object *other;
    bool overlaps = false;
    for (unsigned index = 0; !overlaps && argument_of(kernel, index, &other); index++) {
        overlaps = other && other != part && memory_root(other) == memory_root(part) &&
                   (!other->size || (other->mem.offset < end && start < other->mem.offset + other->size));
        object_unpin(other);
    }
    return overlaps;
}

static struct zone zone_between(struct object *kernel, struct object *part, uint64_t start, uint64_t end)
{
    return (struct zone){(long long)start, is_shared(kernel, part, start, end) ? 0 : (size_t)(end - start),
                         NULL, NULL};
}

static struct snapshot *read_before(struct command *launch, struct object *part, unsigned index)
{
    struct object *whole = memory_root(part);
    struct notes *notes = notes_for(part);
    if (!notes || !queue_is_in_order(launch->queue) || notes_of(whole->context)->queue_count != 1 ||
        notes_of(whole)->mapped_parts || objects_may_be_unseen() ||
        notes->compared_launches >= COMPARED_LAUNCHES)
        return NULL;
    notes->compared_launches++;
    const uint64_t start = part->mem.offset, end = start + part->size;
    const struct zone zones[] = {
        zone_between(launch->kernel, part, start < FRONT_GUARD ? 0 : start - FRONT_GUARD, start),
        zone_between(launch->kernel, part, end,
                     whole->size - end < FRONT_GUARD ? whole->size : end + FRONT_GUARD)};
    struct snapshot *snapshot = snapshot_begin(whole, launch->queue, zones, true);
    if (snapshot)
        snapshot->framed = (struct blamed){command_pin(launch), object_pin(part), index};
    return snapshot;
}

void neighbours_launch(struct call *call)
{
    struct command *launch = call->command;
    struct snapshot *snapshots[MOST_PARTS];
    size_t count = 0, parts = 0;
    const unsigned enqueues = hazards_enqueues_begun;
    const bool was_alone = hazards_enqueues_in_progress == 1;
    struct object *part;
    for (unsigned index = 0; argument_of(launch->kernel, index, &part); index++) {
        if (part && part->kind == ARG_MEM && part->size && part != memory_root(part) &&
            object_is_alive(part) && part->context == launch->queue->context &&
            notes_of(memory_root(part))->padded) {
            parts++;
            if (count < MOST_PARTS && was_alone && (snapshots[count] = read_before(launch, part, index)))
                count++;
        }
        object_unpin(part);
    }
    call_proceed(call);
    const bool is_wanted = !call->has_failed && !launch->is_checked_inside;
    for (size_t i = 0; i < count; i++) {
        if (is_wanted)
            snapshot_read(snapshots[i]);
        /* Another thread's command between ours could rightly have changed the program's data. */
        snapshots[i]->is_void |= !is_wanted || enqueues != hazards_enqueues_begun;
        snapshot_keep(snapshots[i]);
    }
    if (is_wanted)
        coverage_add("edges of sub-buffers",
                     "they are compared only in a sub-buffer's first launches, and only if its context has "
                     "one queue, which is in order",
                     parts - count);
}

/* Which launch has written to a guard.
 *
 * Guards are filled once, and are not looked at after every launch. A launch is a *suspect* of its memory
 * until an inspection that came after it. If the host can read the guards in place, as on a CPU, they are
 * inspected whenever the program has learnt that a suspect has ended. Otherwise a snapshot is enqueued just
 * before the program waits. So no write goes unseen, but there may be several suspects for it. To tell them
 * apart, a snapshot also follows the first few launches of each kernel from each place. */
#include "base/index.h"
#include "record/log.h"
#include "tools/guard/parts.h"
#include "tools/report/coverage.h"

#include <stdlib.h>

enum { SINGLED_OUT_LAUNCHES = 4, MOST_SUSPECTS = 64, WAITS_WITH_SNAPSHOTS = 64, LATER_EVERY = 32 };

/* The launches of one kernel from one place on one queue, through one argument. */
struct suspect {
    struct suspect *next;
    uint64_t key;
    unsigned launches;
    /* The latest that has not been cleared, or all NULL; and where in its queue the first such one is. */
    struct blamed latest;
    uint64_t first_sequence, uncleared;
    uint64_t covered_up_to; /* the sequence number of the last that a snapshot follows */
    bool wants_snapshot;
};

/* The memory that has uncleared suspects, pinned. Guarded by objects_lock. */
static struct object *watched;
static atomic_bool wants_snapshots;

static struct notes *notes_inlock(const struct object *memory)
{
    return memory->state[TOOL_check];
}

static void clear_inlock(struct suspect *suspect, const char *why_not)
{
    coverage_add("arguments", why_not, suspect->uncleared);
    command_unpin(suspect->latest.launch);
    object_unpin(suspect->latest.named);
    suspect->latest = (struct blamed){0};
    suspect->uncleared = 0;
}

static struct suspect *suspect_for_inlock(struct notes *notes, uint64_t key)
{
    struct suspect **link = &notes->suspects, *idle = NULL;
    size_t count = 0;
    for (; *link && (*link)->key != key; link = &(*link)->next, count++)
        idle = idle || (*link)->latest.launch ? idle : *link;
    if (*link)
        return *link;
    struct suspect *suspect = count < MOST_SUSPECTS ? (*link = calloc(1, sizeof *suspect)) : idle;
    if (suspect)
        *suspect = (struct suspect){.next = suspect->next, .key = key, .launches = suspect->launches};
    return suspect;
}

static void add_inlock(struct command *launch, const struct access *access, uint64_t key)
{
    struct notes *notes = notes_inlock(access->memory);
    struct suspect *suspect = suspect_for_inlock(notes, key + (uint64_t)access->argument);
    if (!suspect) {
        notes->has_unlisted_suspects = true;
        coverage_add("arguments", NULL, 1);
        return;
    }
    struct blamed before = suspect->latest;
    suspect->latest =
        (struct blamed){command_pin(launch), object_pin(access->named), (unsigned)access->argument};
    suspect->first_sequence = before.launch ? suspect->first_sequence : launch->sequence;
    suspect->uncleared++;
    command_unpin(before.launch);
    object_unpin(before.named);
    bool is_singled_out = log_wants(LOG_SYNC) ? !notes->in_place : suspect->launches < SINGLED_OUT_LAUNCHES;
    if (is_singled_out && notes->padded) {
        suspect->launches++;
        wants_snapshots = suspect->wants_snapshot = true;
    }
    if (!notes->is_watched) {
        notes->is_watched = true;
        notes->next_watched = watched;
        watched = object_pin(access->memory);
    }
}

static const char *why_unguarded_inlock(const struct access *access)
{
    const struct notes *notes = notes_inlock(access->memory);
    if (access->named->kind == ARG_MEM && access->named->mem.type != CL_MEM_OBJECT_BUFFER &&
        access->named->mem.type)
        return "images and pipes have no guards";
    if (!notes || (!notes->padded && !notes->in_place))
        return notes && notes->why_unguarded ? notes->why_unguarded
                                             : "their memory was made in a way that has no guards";
    /* Reading a padded buffer on one device could undo what another has written. */
    if (!notes->in_place && notes_of(access->memory->context)->has_several_devices_in_use)
        return "guards do not work where a context has several GPUs in use";
    return NULL;
}

void suspects_note_inlock(struct command *launch)
{
    uint64_t key = 0;
    for (const struct access *access = launch->accesses; access < launch->accesses + launch->access_count;
         access++) {
        if (access->argument < 0)
            continue;
        const char *why_not = launch->is_checked_inside ? NULL : why_unguarded_inlock(access);
        bool cannot_write = !(access->mode & ACCESS_WRITES) && !(access->named->flags & CL_MEM_READ_ONLY);
        if (launch->is_checked_inside || why_not || cannot_write) {
            coverage_add("arguments", why_not, 1);
            continue;
        }
        if (!key)
            key = hash_string((uintptr_t)launch->place * 31 + (uintptr_t)launch->queue,
                              launch->kernel && launch->kernel->name ? launch->kernel->name : "");
        add_inlock(launch, access, key);
    }
}

/* Gives whether the guards have new damage. */
static bool compare_inlock(struct notes *notes, const struct zone zones[2], struct verdict *verdict)
{
    if (!notes->reported && !zone_compare(&zones[0], NULL).exists && !zone_compare(&zones[1], NULL).exists)
        return false;
    if (!notes->reported && (notes->reported = malloc(zones[0].length + zones[1].length))) {
        memcpy(notes->reported, zones[0].expected, zones[0].length);
        memcpy(notes->reported + zones[0].length, zones[1].expected, zones[1].length);
    }
    verdict->sides[0] = zone_compare(&zones[0], notes->reported);
    verdict->sides[1] = zone_compare(&zones[1], notes->reported ? notes->reported + zones[0].length : NULL);
    verdict->has_more_blamed = notes->has_unlisted_suspects;
    return verdict->sides[0].exists || verdict->sides[1].exists;
}

void suspects_judge(const struct snapshot *snapshot, bool is_sound, bool may_ask_driver)
{
    struct verdict verdict = {0};
    objects_lock();
    struct notes *notes = notes_inlock(snapshot->memory);
    bool is_damaged = is_sound && compare_inlock(notes, snapshot->zones, &verdict);
    for (struct suspect *suspect = notes->suspects; suspect; suspect = suspect->next) {
        const struct command *latest = suspect->latest.launch;
        bool is_on_its_queue = latest && latest->queue == snapshot->queue;
        bool came_later = is_on_its_queue && suspect->first_sequence > snapshot->sequence;
        if (is_damaged && latest && !(came_later && queue_is_in_order(snapshot->queue)))
            verdict_blame(&verdict, suspect->latest);
        if (!is_on_its_queue || came_later || (!is_sound && notes->in_place))
            continue;
        if (latest->sequence > snapshot->sequence)
            suspect->first_sequence = snapshot->sequence + 1;
        else
            clear_inlock(suspect, is_sound ? NULL : "their guards could not be read back");
    }
    notes->snapshots--;
    objects_unlock();
    verdict_report(&verdict, may_ask_driver);
}

/* With `is_final`, the memory is about to go, and suspects that are in flight cannot be cleared later. */
static void inspect_in_place_inlock(struct object *memory, bool is_final, struct verdict *verdict)
{
    struct notes *notes = notes_inlock(memory);
    struct zone zones[2];
    bool has_any_ended = false, are_all_cleared = true;
    for (const struct suspect *suspect = notes->suspects; suspect; suspect = suspect->next)
        has_any_ended |=
            suspect->latest.launch && (is_final || !command_is_in_flight_inlock(suspect->latest.launch));
    if (!notes->in_place || !has_any_ended)
        return;
    zones_of_guards(notes, notes->in_place, (size_t)memory->size, zones);
    bool is_damaged = compare_inlock(notes, zones, verdict);
    for (struct suspect *suspect = notes->suspects; suspect; suspect = suspect->next) {
        if (suspect->latest.launch && is_damaged)
            verdict_blame(verdict, suspect->latest);
        if (suspect->latest.launch && !command_is_in_flight_inlock(suspect->latest.launch))
            clear_inlock(suspect, NULL);
        are_all_cleared &= !suspect->latest.launch;
    }
    notes->has_unlisted_suspects &= !are_all_cleared;
    /* The pattern is put back, so that the same write by a later launch shows again. */
    if (notes->reported && are_all_cleared && !notes->snapshots) {
        zones_arm(notes, notes->in_place, (size_t)memory->size);
        free(notes->reported);
        notes->reported = NULL;
    }
}

static bool has_suspects_inlock(const struct notes *notes)
{
    for (const struct suspect *suspect = notes->suspects; suspect; suspect = suspect->next)
        if (suspect->latest.launch)
            return true;
    return false;
}

/* The lock is let go for each report, and the walk then starts again. */
static void inspect_all(bool is_final, bool may_ask_driver)
{
    objects_lock();
    for (struct object **link = &watched, *memory; (memory = *link);) {
        struct notes *notes = notes_inlock(memory);
        struct verdict verdict = {0};
        inspect_in_place_inlock(memory, is_final, &verdict);
        if (has_suspects_inlock(notes)) {
            link = &notes->next_watched;
        } else {
            *link = notes->next_watched;
            notes->is_watched = false;
            object_unpin(memory);
        }
        if (verdict.blamed_count) {
            objects_unlock();
            verdict_report(&verdict, may_ask_driver);
            objects_lock();
            link = &watched;
        }
    }
    objects_unlock();
}

void suspects_inspect(bool may_ask_driver)
{
    inspect_all(false, may_ask_driver);
}

enum occasion { AFTER_LAUNCH, BEFORE_WAIT, ON_DEMAND, AT_RELEASE };

/* A snapshot takes as long as twenty tiny launches on NVIDIA's driver, so a loop that waits for each launch
 * gets one only now and then. A stray write stays in its guard until then. */
static bool is_its_turn_inlock(struct notes *notes)
{
    notes->waits++;
    return notes->waits <= WAITS_WITH_SNAPSHOTS || notes->waits % LATER_EVERY == 0;
}

/* Gives a queue on which this memory needs a snapshot now, pinned, and takes that as done. */
static struct object *queue_to_read_on_inlock(struct notes *notes, enum occasion occasion,
                                              const struct object *waited_for)
{
    struct object *queue = NULL;
    for (struct suspect *suspect = notes->padded ? notes->suspects : NULL; suspect; suspect = suspect->next) {
        const struct command *latest = suspect->latest.launch;
        bool is_uncovered = latest && latest->sequence > suspect->covered_up_to;
        bool is_due = occasion == AFTER_LAUNCH
                          ? suspect->wants_snapshot
                          : occasion == AT_RELEASE ||
                                (!notes->in_place && latest && (!waited_for || waited_for == latest->queue));
        if (!queue && is_uncovered && is_due)
            queue = latest->queue;
    }
    if (queue && occasion == BEFORE_WAIT && !is_its_turn_inlock(notes))
        return NULL;
    for (struct suspect *suspect = queue ? notes->suspects : NULL; suspect; suspect = suspect->next) {
        if (suspect->latest.launch && suspect->latest.launch->queue == queue) {
            suspect->covered_up_to = suspect->latest.launch->sequence;
            suspect->wants_snapshot = false;
        }
    }
    notes->snapshots += queue != NULL;
    return object_pin(queue);
}

/* It lets go of the lock meanwhile. */
static void take_snapshots_inlock(struct object *memory, enum occasion occasion,
                                  const struct object *waited_for)
{
    struct notes *notes = notes_inlock(memory);
    for (struct object *queue; (queue = queue_to_read_on_inlock(notes, occasion, waited_for));) {
        struct zone zones[2];
        zones_of_guards(notes, NULL, (size_t)memory->size, zones);
        objects_unlock();
        struct snapshot *snapshot = snapshot_begin(memory, queue, zones, false);
        if (snapshot) {
            snapshot_read(snapshot);
            snapshot_keep(snapshot);
        }
        objects_lock();
        notes->snapshots -= !snapshot;
        object_unpin(queue);
    }
}

/* The list may change while a snapshot is taken, and the walk starts again if its memory has left it. */
static void take_all(enum occasion occasion, const struct object *waited_for)
{
    objects_lock();
    for (struct object *memory = object_pin(watched), *next; memory; memory = next) {
        take_snapshots_inlock(memory, occasion, waited_for);
        next = object_pin(notes_inlock(memory)->is_watched ? notes_inlock(memory)->next_watched : watched);
        object_unpin(memory);
    }
    objects_unlock();
}

void suspects_after_launch(struct command *launch)
{
    if (!wants_snapshots || !atomic_exchange(&wants_snapshots, false))
        return;
    snapshots_judge(false);
    struct object *memory;
    for (unsigned index = 0; argument_of(launch->kernel, index, &memory); index++) {
        objects_lock();
        if (memory && memory->kind == ARG_MEM && notes_inlock(memory_root(memory)))
            take_snapshots_inlock(memory_root(memory), AFTER_LAUNCH, NULL);
        object_unpin(memory);
        objects_unlock();
    }
}

void suspects_before_wait(const struct object *queue)
{
    take_all(BEFORE_WAIT, queue);
}

void suspects_read_all(void)
{
    take_all(ON_DEMAND, NULL);
}

void suspects_before_end(struct object *memory, bool may_ask_driver)
{
    struct verdict verdict = {0};
    objects_lock();
    struct notes *notes = notes_inlock(memory);
    if (notes && notes->is_watched) {
        inspect_in_place_inlock(memory, !notes->padded, &verdict);
        take_snapshots_inlock(memory, AT_RELEASE, NULL);
        for (struct suspect *suspect = notes->snapshots ? NULL : notes->suspects; suspect;
             suspect = suspect->next)
            clear_inlock(suspect, "their memory was freed before the program had waited for the launch");
    }
    if (notes)
        notes->in_place = NULL;
    objects_unlock();
    verdict_report(&verdict, may_ask_driver);
}

void suspects_finish(void)
{
    snapshots_judge(true);
    inspect_all(true, false);
    objects_lock();
    for (const struct object *memory = watched; memory; memory = notes_inlock(memory)->next_watched)
        for (struct suspect *suspect = notes_inlock(memory)->suspects; suspect; suspect = suspect->next)
            clear_inlock(suspect, "the program ended before their guards had been looked at");
    objects_unlock();
}

void suspects_forget(struct notes *notes)
{
    for (struct suspect *suspect; (suspect = notes->suspects); free(suspect))
        notes->suspects = suspect->next;
    free(notes->reported);
}

void suspects_forget_in_child(void)
{
    watched = NULL;
}

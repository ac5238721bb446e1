/* The rule `events-pile-up`. An event holds the driver's memory, and on some drivers its command's buffers,
 * so a program that releases its events only at the end grows for as long as it runs. */
#include "tools/observe/hazards/parts.h"

enum { PILE_COUNT = 256, LARGE_PILE = 1000, LOOK_EVERY = 250 };

/* The events from one place, of which none has been released. Guarded by objects_lock. Places that share a
 * slot take it from each other while their piles are small. */
static struct pile {
    const struct place *place;
    unsigned count, marked_count;
    struct command *mark; /* pinned: the command of the event that made it `marked_count` */
    bool is_closed;
} piles[PILE_COUNT];

static struct pile *pile_of(const struct place *place)
{
    return &piles[((uintptr_t)place >> 4) * 2654435761U % 65521 % PILE_COUNT];
}

static void report_inlock(struct call *call, struct pile *pile)
{
    struct cause cause;
    cause_begin(&cause, "events-pile-up", pile->place);
    cause.is_warning = true;
    cause_say(&cause, "the program holds %u events of ", pile->count);
    command_add_name(&cause.message, call->command);
    cause_say(
        &cause,
        " from this place, has waited for the first %u, and has released none; release each event once it "
        "has served, or ask for none",
        pile->marked_count);
    cause_log(&cause, NULL);
    pile->is_closed = true;
}

void piles_made(struct call *call)
{
    const struct place *place = call->made->made_at;
    struct pile *pile = pile_of(place);
    objects_lock();
    if (pile->place != place && !pile->mark)
        *pile = (struct pile){.place = place};
    if (place && pile->place == place && !pile->is_closed && ++pile->count >= LARGE_PILE &&
        pile->count % LOOK_EVERY == 0) {
        if (!pile->mark) {
            pile->mark = command_pin(call->command);
            pile->marked_count = pile->count;
        } else if (command_is_seen_inlock(pile->mark)) {
            report_inlock(call, pile);
        }
    }
    objects_unlock();
}

void piles_before_release(const struct call *call)
{
    const struct object *event = call->objects[0];
    if (!event || event->kind != ARG_EVENT || event->references != 1)
        return;
    struct pile *pile = pile_of(event->made_at);
    objects_lock();
    if (pile->place == event->made_at) {
        pile->is_closed = true;
        command_unpin(pile->mark);
        pile->mark = NULL;
    }
    objects_unlock();
}

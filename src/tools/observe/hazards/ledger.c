/* Finds the pending commands that conflict with a new one, and that it does not follow. */
#include "tools/observe/hazards/parts.h"

#include <stdlib.h>

/* Each new access is compared with all entries, so they must be few. */
enum { MOST_ENTRIES = 64 };

static bool writes(const struct access *access)
{
    return access->mode & ACCESS_WRITES;
}

/* Whether a command that conflicts with the entry is sure to conflict with the new access too. A kernel's
 * argument may yet turn out to be const. */
static bool replaces(const struct command *command, const struct access *access, const struct entry *entry)
{
    const bool is_repeat = command->kernel && command->kernel == entry->command->kernel &&
                           access->argument == entry->access->argument && access->mode == entry->access->mode;
    return range_covers(&access->range, &entry->access->range) &&
           (is_repeat || (writes(access) && access->is_exact) || !writes(entry->access));
}

/* Says whether the entry is still needed. */
static bool compare_inlock(struct entry *entry, struct command *command, const struct access *access)
{
    if (!order_is_pending_inlock(entry->command))
        return false;
    if (entry->command == command || !ranges_overlap(&entry->access->range, &access->range))
        return true;
    const bool conflicts = writes(access) || writes(entry->access),
               is_replaced = replaces(command, access, entry);
    /* Two readers need no order, so no search is made for them. */
    if (!conflicts)
        return !is_replaced || entry->command->queue != command->queue || !command->follows;
    if (!order_follows_inlock(command, entry->command, entry->known_follower)) {
        unordered_suspect_inlock(entry, command, access);
        return true;
    }
    entry->known_follower = command->number;
    return !is_replaced;
}

static bool make_room_inlock(struct ledger *ledger, const struct access *access)
{
    if (ledger->count < ledger->room)
        return true;
    if (ledger->room == MOST_ENTRIES) {
        const struct entry *oldest = ledger->entries;
        if (!range_covers(&access->range, &oldest->access->range))
            coverage_add("commands", "too many others were pending on the same memory", 1);
        ledger_remove_inlock(ledger, oldest->command);
        return true;
    }
    const unsigned room = ledger->room ? 2 * ledger->room : 2;
    struct entry *larger = realloc(ledger->entries, room * sizeof *larger);
    if (larger)
        *ledger = (struct ledger){larger, ledger->count, room};
    return larger != NULL;
}

void ledger_add_inlock(struct ledger *ledger, struct command *command, const struct access *access)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < ledger->count; i++) {
        if (compare_inlock(&ledger->entries[i], command, access))
            ledger->entries[kept++] = ledger->entries[i];
        else
            command_unpin(ledger->entries[i].command);
    }
    ledger->count = kept;
    if (make_room_inlock(ledger, access))
        ledger->entries[ledger->count++] = (struct entry){.command = command_pin(command), .access = access};
}

void ledger_remove_inlock(struct ledger *ledger, const struct command *command)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < ledger->count; i++) {
        if (ledger->entries[i].command != command)
            ledger->entries[kept++] = ledger->entries[i];
        else
            command_unpin(ledger->entries[i].command);
    }
    ledger->count = kept;
}

void ledger_clear_inlock(struct ledger *ledger)
{
    const struct ledger old = *ledger;
    *ledger = (struct ledger){0};
    for (unsigned i = 0; i < old.count; i++)
        command_unpin(old.entries[i].command);
    free(old.entries);
}

/* Names the kernels that were in flight when the process crashed. On a CPU, a kernel that goes astray takes
 * the process with it, often after overwriting much of the heap. So the last words neither allocate nor read
 * the heap: they come from a small static table that is kept up to date beforehand. */
#include "os/lock.h"
#include "os/watch.h"
#include "record/log.h"
#include "tools/guard/watch.h"

#include <stdio.h>

enum { MOST_LAUNCHES = 64, MOST_NAMED = 4, LONGEST_NAME = 64, LONGEST_BRIEF = 400, LONGEST_PLACE = 3000 };

/* Launches of one kernel from one place on one queue share an entry. Changed under objects_lock. */
static struct entry {
    struct command *latest;        /* pinned */
    unsigned starting;             /* calls that have not returned */
    atomic_uint_least64_t used_at; /* counts launches; 0 if none of them is in flight */
    const struct place *place;
    char name[LONGEST_NAME], brief[LONGEST_BRIEF], frames[LONGEST_PLACE];
} entries[MOST_LAUNCHES];
static uint64_t launch_count;
/* The value of launch_count at a signal that the process may yet survive, or 0. */
static atomic_uint_least64_t signalled_at;

/* Gives the entries that are in flight, latest first, and one of each name. */
static size_t find_suspects(const struct entry *suspects[MOST_NAMED])
{
    size_t count = 0;
    for (uint64_t before = UINT64_MAX; count < MOST_NAMED;) {
        const struct entry *latest = NULL;
        for (const struct entry *entry = entries; entry < entries + MOST_LAUNCHES; entry++)
            if (entry->used_at && entry->used_at < before && (!latest || entry->used_at > latest->used_at))
                latest = entry;
        if (!latest)
            break;
        before = latest->used_at;
        size_t same = 0;
        while (same < count && strcmp(suspects[same]->name, latest->name) != 0)
            same++;
        if (same == count)
            suspects[count++] = latest;
    }
    return count;
}

static void say_last_words(const char *signal_name)
{
    static char message_room[8192], line_room[32768];
    static struct text message;
    static struct log_line line;
    const struct entry *suspects[MOST_NAMED];
    size_t count = find_suspects(suspects);
    signalled_at = count ? suspects[0]->used_at : UINT64_MAX;
    if (!count)
        return;
    text_init(&message);
    text_lend_room(&message, message_room, sizeof message_room);
    text_format(&message, "the process got %s while ", signal_name);
    for (size_t i = count; i--;)
        text_format(&message, "kernel \"%s\"%s", suspects[i]->name, i ? " and " : "");
    text_add(&message, count > 1 ? " were in flight; the word sync would tell which" : " was in flight");
    log_begin(&line, "cause", "crash-during-kernel");
    log_lend_room(&line, line_room, sizeof line_room);
    log_say(&line, message.data);
    log_aside(&line, " [crash-during-kernel], launched at %s", suspects[0]->brief);
    json_put_string(&line.fields, "rule", "crash-during-kernel");
    json_put_string(&line.fields, "kernel", suspects[0]->name);
    json_put_raw(&line.fields, "frames", suspects[0]->frames);
    locks_stop_waiting();
    log_finish(&line);
}

static void describe(struct entry *entry, const struct command *launch)
{
    struct text text;
    text_init(&text);
    entry->place = launch->place;
    snprintf(entry->name, sizeof entry->name, "%s", launch->kernel->name);
    place_add_brief(&text, launch->place);
    snprintf(entry->brief, sizeof entry->brief, "%s", text.data);
    text_truncate(&text, 0);
    place_put_json(&(struct json_writer){.out = &text}, NULL, launch->place);
    snprintf(entry->frames, sizeof entry->frames, "%s",
             !text.failed && text.length < sizeof entry->frames ? text.data : "[]");
    text_free(&text);
}

static void retire_inlock(struct entry *entry)
{
    entry->used_at = 0;
    command_unpin(entry->latest);
    entry->latest = NULL;
}

/* An entry keeps its description after its launches have ended, since loops come back to it. */
static struct entry *entry_for_inlock(const struct command *launch)
{
    struct entry *stalest = NULL;
    for (struct entry *entry = entries; entry < entries + MOST_LAUNCHES; entry++) {
        if (entry->place == launch->place && (!entry->latest || entry->latest->queue == launch->queue) &&
            strncmp(entry->name, launch->kernel->name, LONGEST_NAME - 1) == 0)
            return entry;
        if (!entry->starting &&
            (!stalest || entry->used_at < stalest->used_at || (!*entry->name && *stalest->name)))
            stalest = entry;
    }
    if (stalest) {
        retire_inlock(stalest);
        describe(stalest, launch);
    }
    return stalest;
}

void crash_before_launch(struct command *launch)
{
    static atomic_bool is_listening;
    if (!launch->kernel->name)
        return;
    /* By now the driver has set its own handlers, so that ours comes first. */
    if (!is_listening && !atomic_exchange(&is_listening, true)) {
        os_stay_resident();
        os_on_crash(say_last_words);
    }
    objects_lock();
    struct entry *entry = launch->state[TOOL_sync] = entry_for_inlock(launch);
    if (entry) {
        entry->starting++;
        entry->used_at = ++launch_count;
    }
    objects_unlock();
}

void crash_after_launch(struct command *launch, bool has_failed)
{
    struct entry *entry = launch->state[TOOL_sync];
    if (!entry)
        return;
    objects_lock();
    launch->state[TOOL_sync] = NULL;
    entry->starting--;
    if (!has_failed) {
        command_unpin(entry->latest);
        entry->latest = command_pin(launch);
    } else if (!entry->latest && !entry->starting) {
        retire_inlock(entry);
    }
    objects_unlock();
}

/* Garbage collectors and WebAssembly hosts take faults in the course of their work. If the launch that was
 * blamed comes to its end, the signal was one of those. */
void crash_review(void)
{
    uint64_t blamed = signalled_at;
    bool has_survived = blamed == UINT64_MAX;
    objects_lock();
    for (struct entry *entry = entries; entry < entries + MOST_LAUNCHES; entry++) {
        if (entry->latest && !entry->starting && !command_is_in_flight_inlock(entry->latest)) {
            has_survived |= blamed && entry->used_at >= blamed;
            retire_inlock(entry);
        }
    }
    objects_unlock();
    if (!has_survived || !atomic_exchange(&signalled_at, 0))
        return;
    if (blamed != UINT64_MAX)
        cause_withdraw("crash-during-kernel", "the program handled the signal, and the kernel has ended");
    os_on_crash(say_last_words);
}

/* The launches are the parent's. */
static void continue_in_child(void)
{
    for (struct entry *entry = entries; entry < entries + MOST_LAUNCHES; entry++) {
        entry->used_at = 0;
        entry->latest = NULL;
    }
}

void crash_start(void)
{
    os_on_fork(NULL, NULL, continue_in_child);
}

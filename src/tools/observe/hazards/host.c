/* Plain host memory that commands read and write: the rules `source-changed` and `never-awaited`.
 *
 * The *source* of a non-blocking write must stay as it is until the program has seen the write end. So it
 * gets a fingerprint when the write is enqueued, and another as the program learns of its end. That finds the
 * mistake even if the driver happened to be quick. A source is not watched if OpenCL itself may change it. */
#include "tools/model/completion.h"
#include "tools/observe/hazards/parts.h"

enum { MOST_HASHED = 1 << 20, MOST_USERS = 256 };

/* All is guarded by objects_lock. */
static struct ledger transfers;

/* The unseen commands that use host memory, mappings and forgiven ones too. The ledger keeps only the latest.
 */
static struct user {
    struct command *command; /* pinned */
    struct range range;
    uint64_t fingerprint; /* of a source that is watched, or 0 */
    unsigned mode;
    bool is_mapping;
} users[MOST_USERS];
static unsigned user_count;
/* How many unseen commands have found no room there. Those may touch any host memory. */
static unsigned unlisted_readers, unlisted_writers;

/* Calls that may be changing host memory already, and whose commands are not listed yet. */
static atomic_uint fillers;

#define EACH_USER(user)        \
    struct user *user = users; \
    user < users + user_count; \
    user++

static bool may_fill_host(const struct call *call)
{
    return call_does(call, DOES_READ | DOES_MAP) || CALL_HAS(call, dst_ptr) || CALL_HAS(call, svm_ptr) ||
           CALL_HAS(call, mapped_ptr) || call->slot == SLOT_clEnqueueNativeKernel;
}

static bool is_touched_inlock(const struct range *range, unsigned modes)
{
    for (EACH_USER(user))
        if (user->mode & modes && ranges_are_near(&user->range, range))
            return true;
    return unlisted_writers || (unlisted_readers && modes & ACCESS_READS) || sharing_lends_inlock(range);
}

bool hazards_host_is_busy_inlock(const struct range *range)
{
    return is_touched_inlock(range, ACCESS_READS | ACCESS_WRITES);
}

/* With NULL, that is all sources. */
static void stop_watching_inlock(const struct range *range)
{
    for (EACH_USER(user))
        if (!range || ranges_are_near(&user->range, range))
            user->fingerprint = 0;
}

static void check_unmapping_inlock(struct call *call)
{
    const uint64_t pointer = CALL_NUMBER(call, mapped_ptr);
    const struct user *mapping = NULL;
    for (EACH_USER(user))
        if (user->is_mapping && user->range.start == pointer)
            mapping = user;
    const struct object *memory = CALL_OBJECT(call, memobj);
    if (!mapping || !order_is_pending_inlock(mapping->command) || waiting_could_deadlock() || !memory ||
        memory->kind != ARG_MEM || !memory->mem.mappings || memory->mem.mappings->next)
        return;
    /* A command may use a mapping for which the host has not waited. */
    for (EACH_USER(user))
        if (user != mapping && ranges_are_near(&user->range, &mapping->range))
            return;
    struct cause cause;
    cause_begin(&cause, "never-awaited", call_place(call));
    cause.is_warning = true;
    cause_say(&cause, "a non-blocking mapping of ");
    object_add_name(&cause.message, memory);
    cause_say(&cause,
              " is undone, and the program has not waited for it, so its pointer was never safe to use; "
              "make the mapping blocking, or wait for its event first");
    point_to_command(&cause, mapping->command);
    cause_log(&cause, NULL);
}

void host_before(struct call *call)
{
    fillers += call->command && may_fill_host(call);
    /* A destructor callback tells the program that a buffer's commands have ended. */
    const bool may_tell = call->slot == SLOT_clReleaseMemObject && program_awaits_destructors;
    if (!may_tell && call->slot != SLOT_clEnqueueUnmapMemObject)
        return;
    objects_lock();
    if (may_tell)
        ledger_clear_inlock(&transfers);
    else
        check_unmapping_inlock(call);
    stop_watching_inlock(NULL);
    objects_unlock();
}

void host_after(const struct call *call)
{
    fillers -= call->command && may_fill_host(call);
    if (call->made && call->made->kind == ARG_MEM && call->made->mem.host_pointer) {
        objects_lock();
        stop_watching_inlock(NULL);
        objects_unlock();
    }
}

/* The model stops telling of the oldest commands of a very long queue. */
static void drop_lost_users_inlock(void)
{
    unsigned kept = 0;
    for (EACH_USER(user)) {
        if (user->command->is_listed ||
            (user->mode != ACCESS_READS && !command_is_seen_inlock(user->command)))
            users[kept++] = *user;
        else
            command_unpin(user->command);
    }
    user_count = kept;
}

static void add_user_inlock(const struct call *call, struct command *command, const struct access *access)
{
    const bool writes = access->mode & ACCESS_WRITES, is_mapping = call_does(call, DOES_MAP);
    if (writes)
        stop_watching_inlock(&access->range);
    if (writes && !is_mapping)
        sharing_host_is_written_inlock(&access->range);
    /* A driver may give one pointer for several mappings, which is no conflict. */
    if (!is_mapping)
        ledger_add_inlock(&transfers, command, access);
    if (user_count == MOST_USERS)
        drop_lost_users_inlock();
    const bool has_room = user_count < MOST_USERS, is_source = !writes && !call_blocks(call);
    const bool is_watched = is_source && has_room && !is_touched_inlock(&access->range, ACCESS_WRITES);
    if (is_source)
        coverage_add("sources of writes",
                     is_watched ? NULL
                     : has_room ? "OpenCL itself may change them"
                                : "too many others were pending",
                     1);
    if (has_room)
        users[user_count++] = (struct user){
            command_pin(command), access->range,
            is_watched ? range_fingerprint_inlock(&access->range, MOST_HASHED) : 0, access->mode, is_mapping};
    else
        ++*(writes ? &unlisted_writers : &unlisted_readers);
}

void host_enqueued_inlock(const struct call *call, struct command *command)
{
    if (user_count && (CALL_HAS(call, svm_pointers) || hazards_reaches_further_inlock(call)))
        stop_watching_inlock(NULL);
    for (unsigned i = 0; i < command->access_count; i++)
        if (!command->accesses[i].memory)
            add_user_inlock(call, command, &command->accesses[i]);
}

static void compare_inlock(const struct user *user, const struct call *wait)
{
    const struct command *command = user->command;
    const uint64_t fingerprint = range_fingerprint_inlock(&user->range, MOST_HASHED);
    if (fingerprint == user->fingerprint)
        return;
    struct cause cause;
    cause_begin(&cause, "source-changed", command->place);
    cause_say(&cause, "a non-blocking %s of %llu bytes", api_name(command->slot),
              (unsigned long long)range_size(&user->range));
    for (unsigned i = 0; i < command->access_count; i++) {
        if (command->accesses[i].named) {
            cause_say(&cause, " to ");
            object_add_name(&cause.message, command->accesses[i].named);
        }
    }
    cause_say(&cause, " had its host memory %s before the program had waited for it",
              fingerprint ? "changed" : "freed");
    if (wait)
        cause_point_to(&cause, place_here(wait->caller), "that had happened by the time of %s",
                       api_name(wait->slot));
    cause_log(&cause, NULL);
}

void host_seen_inlock(const struct command *command, const struct access *access, const struct call *wait)
{
    ledger_remove_inlock(&transfers, command);
    for (EACH_USER(user)) {
        if (user->command != command)
            continue;
        const unsigned own_fillers = wait && wait->command && may_fill_host(wait);
        if (user->fingerprint && !order_is_forgiven_inlock(command) && fillers == own_fillers)
            compare_inlock(user, wait);
        command_unpin(user->command);
        memmove(user, user + 1, (size_t)(users + --user_count - user) * sizeof *user);
        return;
    }
    unsigned *unlisted = access->mode & ACCESS_WRITES ? &unlisted_writers : &unlisted_readers;
    *unlisted -= *unlisted > 0;
}

void host_finish(void)
{
    objects_lock();
    for (EACH_USER(user)) {
        if (user->mode != ACCESS_WRITES || user->is_mapping || !order_is_pending_inlock(user->command) ||
            user->command->callbacks)
            continue;
        struct cause cause;
        cause_begin(&cause, "never-awaited", user->command->place);
        cause.is_warning = true;
        cause_say(
            &cause,
            "the program never waited for a non-blocking %s of %llu bytes, so it could not rely on the data; "
            "wait for its event, or finish its queue",
            api_name(user->command->slot), (unsigned long long)range_size(&user->range));
        cause_log(&cause, NULL);
    }
    objects_unlock();
}

/* The rule `unordered-commands`. A pair that conflicts with no order between them is at first a *suspect*: a
 * kernel's argument may turn out to be const, and while a user event holds one of the two, the host may yet
 * wait for the other before it sets that event. */
#include "tools/model/signature.h"
#include "tools/observe/hazards/parts.h"

#include <stdlib.h>

enum { MOST_SUSPECTS = 256, MOST_SUSPECTS_OF_A_COMMAND = 4 };

/* All its pointers are pinned. */
struct side {
    struct command *command;
    struct access access;
};

struct suspect {
    struct side earlier, later;
    bool is_held, is_prepared;
};

/* Guarded by objects_lock. */
static struct suspect *suspects[MOST_SUSPECTS];
static atomic_uint suspect_count;

static struct side side_of(struct command *command, const struct access *access)
{
    object_pin(access->memory);
    object_pin(access->named);
    return (struct side){command_pin(command), *access};
}

static void free_suspect(struct suspect *suspect)
{
    for (unsigned i = 0; i < 2; i++) {
        const struct side *side = i ? &suspect->later : &suspect->earlier;
        command_unpin(side->command);
        object_unpin(side->access.memory);
        object_unpin(side->access.named);
    }
    free(suspect);
}

static struct suspect *take_inlock(unsigned index)
{
    struct suspect *suspect = suspects[index];
    suspect_count--;
    memmove((void *)(suspects + index), (void *)(suspects + index + 1),
            (suspect_count - index) * sizeof *suspects);
    return suspect;
}

static bool is_held_inlock(const struct suspect *suspect)
{
    return order_is_held_inlock(suspect->earlier.command) || order_is_held_inlock(suspect->later.command);
}

void unordered_suspect_inlock(const struct entry *earlier, struct command *later, const struct access *access)
{
    /* The program's own atomics may order commands on such memory. */
    if (access->memory && access->memory->flags & CL_MEM_SVM_ATOMICS)
        return;
    /* The ledger gives the oldest first, and the newest tell most. */
    if (suspect_count >= MOST_SUSPECTS_OF_A_COMMAND &&
        suspects[suspect_count - MOST_SUSPECTS_OF_A_COMMAND]->later.command == later)
        free_suspect(take_inlock(suspect_count - MOST_SUSPECTS_OF_A_COMMAND));
    struct suspect *suspect = suspect_count < MOST_SUSPECTS ? malloc(sizeof *suspect) : NULL;
    if (!suspect) {
        coverage_add("commands", "too many others waited for user events", 1);
        return;
    }
    *suspect =
        (struct suspect){side_of(earlier->command, earlier->access), side_of(later, access), false, false};
    suspect->is_held = is_held_inlock(suspect);
    suspects[suspect_count++] = suspect;
}

/* One of a held pair cannot have started yet. If the host has seen the other end, they are in order. */
void unordered_user_event_is_set(void)
{
    objects_lock();
    for (unsigned i = suspect_count; i--;) {
        struct suspect *suspect = suspects[i];
        if (!suspect->is_held)
            continue;
        if (order_is_pending_inlock(suspect->earlier.command) &&
            order_is_pending_inlock(suspect->later.command))
            suspect->is_held = is_held_inlock(suspect);
        else
            free_suspect(take_inlock(i));
    }
    objects_unlock();
}

static const struct parameter *parameter_of(const struct command *command, const struct access *access)
{
    const struct signature *signature = command->kernel ? signature_of(command->kernel, false) : NULL;
    return signature && (unsigned)access->argument < signature->count
               ? &signature->parameters[access->argument]
               : NULL;
}

unsigned unordered_mode_of(const struct command *command, const struct access *access)
{
    const struct parameter *parameter = parameter_of(command, access);
    return !parameter                ? access->mode
           : parameter->is_use_known ? parameter->use
                                     : parameter->use & access->mode;
}

/* How sure it is that a side writes. */
enum writing { DOES_NOT_WRITE, MAY_WRITE_FOR_ALL_WE_KNOW, MAY_WRITE, DOES_WRITE_IT };

static enum writing writing_of(const struct side *side)
{
    const struct parameter *parameter = parameter_of(side->command, &side->access);
    const unsigned mode = unordered_mode_of(side->command, &side->access);
    if (!(mode & ACCESS_WRITES))
        return DOES_NOT_WRITE;
    if (mode == ACCESS_WRITES || (parameter && parameter->is_use_known))
        return DOES_WRITE_IT;
    return parameter ? MAY_WRITE : MAY_WRITE_FOR_ALL_WE_KNOW;
}

static bool is_sure_to_meet(const struct access *one, const struct access *other)
{
    return one->is_exact && (other->is_exact || range_covers(&one->range, &other->range));
}

static void say_memory(struct cause *cause, const struct side *side)
{
    const struct access *access = &side->access;
    const struct range *range = &access->range;
    if (!access->named) {
        cause_say(cause, "%llu bytes of host memory", (unsigned long long)range_size(range));
        return;
    }
    const uint64_t start = range->start - access->named->mem.offset;
    if (access->is_exact && access->named->size)
        cause_say(cause, "bytes %llu to %llu of ", (unsigned long long)start,
                  (unsigned long long)(start + range_end(range) - range->start));
    object_add_name(&cause->message, access->named);
    if (access->named != access->memory) {
        cause_say(cause, " (a part of ");
        object_add_name(&cause->message, access->memory);
        cause_say(cause, ")");
    }
    const struct parameter *parameter = parameter_of(side->command, access);
    if (access->argument >= 0)
        cause_say(cause, " as argument %d", access->argument);
    if (parameter)
        cause_say(cause, ", `%s`", parameter->name);
}

static void say_side(struct cause *cause, const struct side *side, enum writing writing)
{
    say_command(cause, side->command);
    cause_say(cause, writing == DOES_WRITE_IT    ? " writes "
                     : writing == DOES_NOT_WRITE ? " reads "
                                                 : " may write ");
    say_memory(cause, side);
}

/* False if the pair is no mistake after all. */
static bool judge(const struct suspect *suspect)
{
    const struct side *earlier = &suspect->earlier, *later = &suspect->later;
    const enum writing first = writing_of(earlier), second = writing_of(later),
                       most = first > second ? first : second;
    if (most == DOES_NOT_WRITE || !unordered_mode_of(earlier->command, &earlier->access) ||
        !unordered_mode_of(later->command, &later->access))
        return false;
    if (most == MAY_WRITE_FOR_ALL_WE_KNOW && !earlier->access.is_exact && !later->access.is_exact) {
        coverage_add("commands", "it is not known which arguments their kernels write", 1);
        return false;
    }
    const bool is_met = is_sure_to_meet(&earlier->access, &later->access) ||
                        is_sure_to_meet(&later->access, &earlier->access);
    struct cause cause;
    cause_begin(&cause, "unordered-commands", later->command->place);
    cause.is_warning = most != DOES_WRITE_IT || !is_met || objects_may_be_unseen();
    const struct object *kernel = later->command->kernel ? later->command->kernel : earlier->command->kernel;
    cause.kernel = kernel ? kernel->name : NULL;
    say_side(&cause, earlier, first);
    cause_say(&cause, ", and ");
    say_side(&cause, later, second);
    cause_say(&cause, ", but nothing makes the second wait for the first%s; ",
              is_met ? "" : ", which is safe only if they use different parts");
    cause_say(&cause,
              earlier->command->queue == later->command->queue
                  ? "the queue is out of order, so give it the first's event, or put a barrier between them"
                  : "flush the first's queue, and give the second its event");
    point_to_command(&cause, earlier->command);
    cause_log(&cause, NULL);
    return true;
}

/* This may build a program once more, so it is done only for a conflict, and before the kernel is released.
 */
static void learn_of_kernels(const struct command *later)
{
    struct object *kernels[MOST_SUSPECTS_OF_A_COMMAND + 1] = {0};
    size_t count = 0;
    objects_lock();
    for (unsigned i = 0; i < suspect_count && count < MOST_SUSPECTS_OF_A_COMMAND; i++)
        if (suspects[i]->later.command == later)
            kernels[count++] = object_pin(suspects[i]->earlier.command->kernel);
    if (count)
        kernels[count++] = object_pin(later->kernel);
    objects_unlock();
    for (size_t i = 0; i < count; i++) {
        if (kernels[i])
            signature_of(kernels[i], true);
        object_unpin(kernels[i]);
    }
}

static struct suspect *take_one_to_judge(const struct command *prepared)
{
    struct suspect *taken = NULL;
    objects_lock();
    for (unsigned i = suspect_count; i--;) {
        suspects[i]->is_prepared |= suspects[i]->later.command == prepared;
        if (!taken && suspects[i]->is_prepared && !suspects[i]->is_held)
            taken = take_inlock(i);
    }
    objects_unlock();
    return taken;
}

void unordered_after(const struct call *call)
{
    if (!suspect_count || !(call->command || call->slot == SLOT_clSetUserEventStatus))
        return;
    if (call->command)
        learn_of_kernels(call->command);
    /* One report is enough for a command. */
    uint64_t reported = 0;
    for (struct suspect *suspect; (suspect = take_one_to_judge(call->command)); free_suspect(suspect))
        if (suspect->later.command->number != reported && judge(suspect))
            reported = suspect->later.command->number;
}

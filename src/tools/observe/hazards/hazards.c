#include "record/log.h"
#include "tools/model/kernels.h"
#include "tools/observe/hazards/parts.h"

#include <stdlib.h>

atomic_uint hazards_enqueues_begun, hazards_enqueues_in_progress;

static atomic_bool has_reached_further;
/* Guarded by objects_lock. */
static const struct call *current_wait; /* NULL in a callback */
static uint64_t command_count, counted;

void *state_of_inlock(struct object *object, size_t size)
{
    if (!object->state[TOOL_hazards])
        object->state[TOOL_hazards] = calloc(1, size);
    return object->state[TOOL_hazards];
}

void say_command(struct cause *cause, const struct command *command)
{
    command_add_name(&cause->message, command);
    cause_say(cause, " on ");
    object_add_name(&cause->message, command->queue);
}

void point_to_command(struct cause *cause, const struct command *command)
{
    struct text name;
    text_init(&name);
    command_add_name(&name, command);
    cause_point_to(cause, command->place, "%.70s was enqueued", name.data);
    text_free(&name);
}

bool hazards_reaches_further_inlock(const struct call *call)
{
    const struct object *kernel = call->command->kernel, *recording = CALL_OBJECT(call, command_buffer);
    for (unsigned i = 0; kernel && i < kernel->kernel.argument_count; i++) {
        const struct kernel_argument *argument = &kernel->kernel.arguments[i];
        if (argument->is_pointer && !argument->is_null && !argument->object)
            return true;
    }
    return (kernel && kernel->kernel.reaches_further) || call->slot == SLOT_clEnqueueNativeKernel ||
           (recording && recording->kind == ARG_COMMAND_BUFFER && recording->command_buffer.is_changed);
}

bool accesses_are_incomplete(void)
{
    return has_reached_further || objects_may_be_unseen();
}

static void count_commands_inlock(void)
{
    coverage_add("commands", NULL, command_count - counted);
    counted = command_count;
}

static void enqueued_inlock(struct call *call, struct command *command)
{
    /* A process that is killed has still told of half of them. */
    if (++command_count >= 2 * counted)
        count_commands_inlock();
    if (!has_reached_further && hazards_reaches_further_inlock(call))
        has_reached_further = true;
    order_enqueued_inlock(call, command);
    flushes_enqueued_inlock(command);
    host_enqueued_inlock(call, command);
    frees_enqueued_inlock(call, command);
    for (unsigned i = 0; i < command->access_count; i++) {
        const struct access *access = &command->accesses[i];
        struct memory_notes *notes = access->memory ? notes_of_inlock(access->memory) : NULL;
        /* Kernels talk through a pipe while they run. */
        if (!notes || access->memory->mem.type == CL_MEM_OBJECT_PIPE)
            continue;
        ledger_add_inlock(&notes->ledger, command, access);
        unset_enqueued_inlock(call, access, notes);
        sharing_enqueued_inlock(notes);
    }
}

static void host_learns_inlock(const struct sighting *sighting)
{
    current_wait = sighting->call;
    order_forgive_unlisted_inlock(sighting->queue);
}

static void seen_inlock(struct command *command)
{
    order_seen_inlock(command);
    for (unsigned i = 0; i < command->access_count; i++) {
        const struct access *access = &command->accesses[i];
        struct memory_notes *notes = access->memory ? access->memory->state[TOOL_hazards] : NULL;
        if (!access->memory)
            host_seen_inlock(command, access, current_wait);
        if (notes) {
            ledger_remove_inlock(&notes->ledger, command);
            sharing_seen_inlock(command, access, current_wait);
        }
    }
}

static void around(struct call *call)
{
    order_before(call);
    if (call->slot == SLOT_clSetUserEventStatus)
        unordered_user_event_is_set();
    if (call->slot == SLOT_clReleaseEvent)
        piles_before_release(call);
    if (CALL_IS(call, clSVMFree) && call->slot != SLOT_clMemBlockingFreeINTEL)
        frees_before(call);
    flushes_before(call);
    host_before(call);
    if (call->command) {
        hazards_enqueues_in_progress++;
        hazards_enqueues_begun++;
        sharing_before(call);
    }
    if (call->command && call->command->kernel)
        arguments_before_launch(call);
    call_proceed(call);
}

static void after(struct call *call)
{
    if (call->command)
        hazards_enqueues_in_progress--;
    order_after(call);
    host_after(call);
    if (call->has_failed)
        return;
    if (call_sets_argument(call))
        arguments_set(call);
    if (call->made && (call->made->kind == ARG_MEM || call->made->kind == ARG_SVM)) {
        unset_made(call);
        sharing_made(call);
    }
    if (call->made && call->made->kind == ARG_EVENT && call->command)
        piles_made(call);
    sharing_after(call);
    unordered_after(call);
}

static void forget(struct object *object)
{
    void *state = object->state[TOOL_hazards];
    if (state && (object->kind == ARG_MEM || object->kind == ARG_SVM)) {
        struct memory_notes *notes = state;
        objects_lock();
        ledger_clear_inlock(&notes->ledger);
        object_unpin(notes->partner);
        objects_unlock();
    }
    if (state != object) /* order.c marks a user event so. */
        free(state);
}

static void settle(void)
{
    objects_lock();
    count_commands_inlock();
    objects_unlock();
}

static void finish(void)
{
    host_finish();
    settle();
}

/* The commands in flight belong to the parent. */
static void continue_in_child(void)
{
    order_forgive_inlock(NULL);
    counted = command_count;
}

static void start(void)
{
    os_on_fork(NULL, NULL, continue_in_child);
}

const struct tool hazards_tool = {.topics = LOG_CHECK,
                                  .needs =
                                      NEEDS_STACKS | NEEDS_EVENT_PLACES | NEEDS_COMMANDS | NEEDS_ACCESSES,
                                  .start = start,
                                  .around = around,
                                  .after = after,
                                  .forget = forget,
                                  .enqueued_inlock = enqueued_inlock,
                                  .host_learns_inlock = host_learns_inlock,
                                  .seen_inlock = seen_inlock,
                                  .settle = settle,
                                  .finish = finish};

/* The rule `freed-while-in-use`. A driver keeps a released buffer for its commands, but not SVM or USM. */
#include "tools/observe/hazards/parts.h"

/* `freeing` is the command that frees it, or NULL if the call itself does. */
static void check_inlock(struct call *call, struct object *allocation, struct command *freeing)
{
    const struct memory_notes *notes =
        allocation && allocation->kind == ARG_SVM ? allocation->state[TOOL_hazards] : NULL;
    /* The program's own atomics may have told it that a kernel is done with the memory. */
    if (!notes || allocation->flags & CL_MEM_SVM_ATOMICS || (freeing && order_is_held_inlock(freeing)))
        return;
    for (unsigned i = notes->ledger.count; i--;) {
        const struct entry *entry = &notes->ledger.entries[i];
        if (!order_is_pending_inlock(entry->command) ||
            (freeing && order_follows_inlock(freeing, entry->command, 0)))
            continue;
        struct cause cause;
        cause_begin(&cause, "freed-while-in-use", call_place(call));
        /* A kernel need not touch all of its arguments. */
        cause.is_warning = !entry->access->is_exact || objects_may_be_unseen();
        cause_say(&cause, "%s frees ", api_name(call->slot));
        object_add_name(&cause.message, allocation);
        cause_say(&cause, ", and does not wait for ");
        say_command(&cause, entry->command);
        cause_say(&cause, ", which uses it");
        if (entry->access->argument >= 0)
            cause_say(&cause, " as argument %d", entry->access->argument);
        cause_say(&cause, freeing ? "; give the free that command's event" : "; wait for that command first");
        point_to_command(&cause, entry->command);
        cause_log(&cause, NULL);
        return;
    }
}

void frees_before(struct call *call)
{
    struct object *allocation = CALL_OBJECT(call, svm_pointer);
    objects_lock();
    if (allocation && object_is_alive(allocation))
        check_inlock(call, allocation, NULL);
    objects_unlock();
}

void frees_enqueued_inlock(struct call *call, struct command *command)
{
    void *const *pointers = call->slot == SLOT_clEnqueueSVMFree ? CALL_POINTER(call, svm_pointers) : NULL;
    for (size_t i = 0; pointers && i < CALL_NUMBER(call, num_svm_pointers); i++)
        check_inlock(call, objects_find_inlock(pointers[i]), command);
}

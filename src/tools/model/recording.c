#include "tools/model/recording.h"

#include "tools/model/commands.h"

void recording_note(struct call *call, struct object *buffer)
{
    struct object *kernel = CALL_OBJECT(call, kernel);
    struct command *command = tools_need(NEEDS_COMMANDS) ? command_new(call->slot, buffer->parent) : NULL;
    if (!command) {
        buffer->command_buffer.is_changed = true;
        return;
    }
    command->kernel = kernel && kernel->kind == ARG_KERNEL ? object_pin(kernel) : NULL;
    command->caller = call->caller;
    command->place = call_place(call);
    if (tools_need(NEEDS_ACCESSES))
        accesses_note(call, command);
    objects_lock();
    struct command *newest = buffer->command_buffer.newest;
    *(newest ? &newest->newer : &buffer->command_buffer.oldest) = command;
    buffer->command_buffer.newest = command;
    objects_unlock();
}

void recording_drop_inlock(struct object *buffer)
{
    for (struct command *command; (command = buffer->command_buffer.oldest); command_unpin(command))
        buffer->command_buffer.oldest = command->newer;
    buffer->command_buffer.newest = NULL;
}

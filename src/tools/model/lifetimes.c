#include "tools/model/lifetimes.h"

#include "record/log.h"
#include "tools/model/completion.h"
#include "tools/model/kernels.h"
#include "tools/model/memory.h"
#include "tools/model/programs.h"
#include "tools/model/recording.h"
#include "tools/model/watcher.h"

#include <errno.h>
#include <stdlib.h>

void lifetimes_begin(struct call *call)
{
    objects_lock();
    POSITIONS_EACH (i, call_parameters[call->slot].objects) {
        struct object *object = objects_find_inlock(call_pointer(call, i));
        /* Any host pointer may stand where an SVM pointer does. */
        if (object && (call->row->kinds[i] != ARG_SVM || object->kind == ARG_SVM))
            call->objects[i] = object_pin(object);
    }
    if (!call->is_own)
        commands_begin_inlock(call);
    objects_unlock();
    if (CALL_HAS(call, pfn_notify))
        lending_note_callback(call);
    if (call->command && tools_need(NEEDS_STACKS))
        call->command->place = call_place(call);
}

void lifetimes_end(struct call *call)
{
    POSITIONS_EACH (i, call_parameters[call->slot].objects)
        object_unpin(call->objects[i]);
    object_unpin(call->made);
    command_unpin(call->command);
}

/* With `errors` alone, a loop of launches must not pay for the places of its events. */
static const struct place *place_for(struct call *call, enum api_kind kind)
{
    return kind != ARG_EVENT || tools_need(NEEDS_EVENT_PLACES) ? call_place(call) : NULL;
}

/* The first argument, if it is the kind of object that the function wants there. */
static struct object *first_object(const struct call *call)
{
    struct object *first = call->objects[0];
    return first && first->kind == call->row->kinds[0] ? first : NULL;
}

static void describe_queue(const struct call *call, struct object *queue)
{
    unsigned list = call_position_of_kind(call, ARG_PROPERTIES);
    if (tools_need(NEEDS_COMMANDS))
        watcher_stop_at_exit();
    queue->queue.device = CALL_POINTER(call, device);
    queue->flags = call->words[call_position_of_kind(call, ARG_QUEUE_FLAGS)];
    for (const cl_properties *pair = call_pointer(call, list); pair && pair[0]; pair += 2)
        if (pair[0] == CL_QUEUE_PROPERTIES)
            queue->flags = pair[1];
}

static struct object *parent_for(const struct call *call, enum api_kind kind)
{
    struct object *first = first_object(call);
    if (kind <= ARG_CONTEXT || !first)
        return NULL;
    return first->kind == ARG_KERNEL ? first->parent : first; /* a clone's parent is its source's */
}

/* An image that is made from a buffer or an image shares its memory, and keeps it alive. Gives it pinned. */
static struct object *memory_under_image(const struct call *call)
{
    const cl_image_desc *description = CALL_POINTER(call, image_desc);
    struct object *memory = description && description->buffer ? objects_find(description->buffer) : NULL;
    if (object_is_usable(memory, ARG_MEM))
        return memory;
    object_unpin(memory);
    return NULL;
}

/* The callback of clLinkProgram may get the program, and retain it, before the call has returned. */
static void take_over_references(struct object *program)
{
    struct object *earlier = objects_find(program->handle);
    if (earlier && earlier->kind == ARG_PROGRAM && earlier->origin == ORIGIN_FOREIGN && earlier->references)
        program->references += earlier->references - earlier->has_assumed_reference;
    object_unpin(earlier);
}

/* Gives the new object, pinned. */
static struct object *add_made(struct call *call, void *handle, enum api_kind kind)
{
    struct object *under = handle && kind == ARG_MEM ? memory_under_image(call) : NULL;
    struct object *object = object_new(handle, kind, ORIGIN_MADE, under ? under : parent_for(call, kind));
    object_unpin(under);
    if (!object)
        return NULL;
    object->made_by = call->slot;
    object->made_from = call->caller;
    object->made_at = place_for(call, kind);
    if (kind == ARG_MEM || kind == ARG_SVM)
        memory_describe(call, object);
    if (kind == ARG_QUEUE)
        describe_queue(call, object);
    if (kind == ARG_PROGRAM)
        program_describe(call, object);
    if (kind == ARG_PROGRAM && CALL_POINTER(call, pfn_notify))
        take_over_references(object);
    if (kind == ARG_KERNEL)
        kernel_describe(call, object);
    if (kind == ARG_COMMAND_BUFFER)
        object->command_buffer.is_changed = CALL_HAS(call, command_buffer);
    objects_add(object);
    return object;
}

static struct object *add_known(void *handle, enum api_kind kind, enum object_origin origin)
{
    struct object *object = object_new(handle, kind, origin, NULL);
    if (object)
        objects_add(object);
    if (!object || object->number)
        return object;
    object_unpin(object);
    return NULL;
}

static void add_list(struct call *call, unsigned position, enum api_kind kind, bool is_made)
{
    void *const *handles = call_pointer(call, position);
    for (size_t i = 0; i < call_list_length(call, position); i++)
        object_unpin(is_made ? add_made(call, handles[i], kind)
                             : add_known(handles[i], kind, ORIGIN_PERMANENT));
}

static void note_parameter(struct call *call, unsigned i)
{
    enum api_kind kind = call->row->kinds[i];
    struct object *known = call->objects[i];
    switch (kind) {
    case ARG_OUT_PLATFORMS: add_list(call, i, ARG_PLATFORM, false); break;
    case ARG_OUT_DEVICES: add_list(call, i, ARG_DEVICE, false); break;
    case ARG_OUT_SUB_DEVICES: add_list(call, i, ARG_DEVICE, true); break;
    case ARG_OUT_KERNELS: add_list(call, i, ARG_KERNEL, true); break;
    case ARG_OUT_EVENT: call->made = add_made(call, *(void **)call_pointer(call, i), ARG_EVENT); break;
    default:
        /* A foreign object's first retain is the reference that it starts with here. */
        if (kind < ARG_SVM && (!known || (known->kind != kind && !object_is_alive(known))) &&
            !call_does(call, DOES_RELEASE)) {
            call->objects[i] = add_known(call_pointer(call, i), kind, ORIGIN_FOREIGN);
            if (call->objects[i])
                call->objects[i]->has_assumed_reference = !call_does(call, DOES_RETAIN);
            object_unpin(known);
        } else if (known && call_does(call, DOES_RETAIN)) {
            object_retain(known);
        }
    }
}

static void note_release(struct call *call)
{
    struct object *object = call->objects[call->row->parameter_count - 1];
    if (object && !call->has_failed)
        object_release(object, object->references == 1 ? place_for(call, object->kind) : NULL);
    else if (object && call->status != api_invalid_handle(call->row->kinds[0]))
        object->is_doubtful = true;
}

static void note_changes(struct call *call, struct object *first)
{
    if (call_does(call, DOES_MAP))
        memory_note_mapped(call);
    if (call_does(call, DOES_RECORD))
        recording_note(call, first);
    switch (call->row->twin) {
    case SLOT_clSetKernelArg:
    case SLOT_clSetKernelArgSVMPointer:
        objects_lock();
        kernel_note_argument_inlock(call, first);
        objects_unlock();
        break;
    case SLOT_clSetKernelExecInfo: first->kernel.reaches_further = true; break;
    case SLOT_clUpdateMutableCommandsKHR: first->command_buffer.is_changed = true; break;
    case SLOT_clEnqueueUnmapMemObject:
    case SLOT_clEnqueueSVMUnmap: memory_note_unmapped(call, call_place(call)); break;
    case SLOT_clEnqueueSVMFree: memory_note_enqueued_frees(call); break;
    case SLOT_clSetUserEventStatus:
        first->event.set_at = call_place(call);
        first->event.is_set = true;
        break;
    case SLOT_clSetCommandQueueProperty:
        first->flags = CALL_NUMBER(call, enable) ? first->flags | CALL_NUMBER(call, properties)
                                                 : first->flags & ~CALL_NUMBER(call, properties);
        break;
    default: break;
    }
}

void lifetimes_note(struct call *call)
{
    if (call_does(call, DOES_RELEASE))
        note_release(call);
    if (call_does(call, DOES_BUILD) && CALL_HAS(call, program) && first_object(call))
        program_note_build(call, first_object(call));
    const struct parameter_sets *sets = &call_parameters[call->slot];
    POSITIONS_EACH (i, call->has_failed ? 0 : sets->given & (sets->objects | sets->outputs))
        if (call->words[i] && call->row->kinds[i] != ARG_SVM)
            note_parameter(call, i);
    if (call->row->made <= ARG_SVM)
        call->made = add_made(call, (void *)(uintptr_t)call->result, call->row->made);
    if (call->has_failed)
        return;
    if (call_does(call, DOES_ASK) && tools_need(NEEDS_LONG_MEMORY))
        lending_note_answer(call);
    if (call->command && tools_need(NEEDS_ACCESSES))
        accesses_note(call, call->command);
    if (first_object(call))
        note_changes(call, first_object(call));
    if (call_does(call, DOES_ENQUEUE | DOES_WAIT | DOES_ASK) &&
        (log_wants(LOG_ERRORS) || tools_need(NEEDS_COMMANDS))) {
        objects_lock();
        commands_note_inlock(call);
        objects_unlock();
    }
}

bool lifetimes_release_early(const struct call *call)
{
    objects_lock();
    struct object *object = objects_find_inlock(call_pointer(call, 0));
    bool is_held = object && object->kind == call->row->kinds[0] && object->references;
    if (is_held)
        object_release(object, NULL);
    objects_unlock();
    return is_held;
}

/* Its objects are not pinned, so only the living are taken, whose records cannot go while the lock is held.
 */
static void find_living_inlock(struct call *call, unsigned position)
{
    struct object *object =
        call->row->kinds[position] < ARG_SVM ? objects_find_inlock(call_pointer(call, position)) : NULL;
    call->objects[position] = object && object_is_alive(object) ? object : NULL;
}

void lifetimes_note_routine(struct call *call)
{
    if (!call_does(call, DOES_ENQUEUE | DOES_WAIT) && call->slot != SLOT_clSetKernelArg)
        return;
    int error_number = errno;
    cl_event *event = CALL_POINTER(call, event);
    objects_lock();
    /* The model needs only the queue, and the kernel or memory object after it. */
    for (unsigned i = 0; i < 2 && i < call->row->parameter_count; i++)
        find_living_inlock(call, i);
    if (!call_does(call, DOES_LAUNCH) && call->slot != SLOT_clSetKernelArg)
        memory_note_unmapped(call, NULL);
    if (event)
        call->made = add_made(call, *event, ARG_EVENT);
    if (call->slot != SLOT_clSetKernelArg)
        commands_note_inlock(call);
    else if (first_object(call))
        kernel_note_argument_inlock(call, first_object(call));
    objects_unlock();
    if (call->made)
        object_unpin(call->made);
    errno = error_number;
}

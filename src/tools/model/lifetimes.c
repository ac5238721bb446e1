#include "tools/model/lifetimes.h"

#include "record/log.h"
#include "tools/model/commands.h"

#include <errno.h>
#include <stdlib.h>

enum { LONGEST_NAME = 127, MOST_ARGUMENTS = 4096 };

void lifetimes_begin(struct call *call)
{
    objects_lock();
    for (unsigned i = 0; i < call->row->parameter_count; i++) {
        enum api_kind kind = call->row->kinds[i];
        struct object *object = kind <= ARG_SVM ? objects_find_inlock(call_pointer(call, i)) : NULL;
        /* Any host pointer may stand where an SVM pointer does. */
        if (object && (kind != ARG_SVM || object->kind == ARG_SVM))
            call->objects[i] = object_pin(object);
    }
    objects_unlock();
}

void lifetimes_end(struct call *call)
{
    for (unsigned i = 0; i < call->row->parameter_count; i++)
        if (call->objects[i])
            object_unpin(call->objects[i]);
    object_unpin(call->made);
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

static char *kernel_name(const struct call *call, cl_kernel kernel)
{
    char whole[1024] = "";
    const struct object *source = CALL_OBJECT(call, source_kernel);
    const char *name = source ? source->name : CALL_POINTER(call, kernel_name);
    if (CALL_HAS(call, kernels) &&
        BELOW(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof whole - 1, whole, NULL) == CL_SUCCESS)
        name = whole;
    size_t length = name ? strnlen(name, LONGEST_NAME) : 0;
    char *copy = length ? calloc(length + 1, 1) : NULL;
    return copy ? memcpy(copy, name, length) : NULL;
}

static void copy_arguments(struct object *clone, struct object *source)
{
    objects_lock();
    unsigned count = source->kernel.argument_count;
    clone->kernel.arguments = count ? calloc(count, sizeof(struct kernel_argument)) : NULL;
    for (unsigned i = 0; clone->kernel.arguments && i < count; i++) {
        clone->kernel.arguments[clone->kernel.argument_count++] = source->kernel.arguments[i];
        object_pin(source->kernel.arguments[i].object);
    }
    objects_unlock();
}

static void describe_queue(const struct call *call, struct object *queue)
{
    unsigned list = call_position_of_kind(call, ARG_PROPERTIES);
    queue->queue.device = CALL_POINTER(call, device);
    queue->flags = call->words[call_position_of_kind(call, ARG_QUEUE_FLAGS)];
    for (const cl_properties *pair = call_pointer(call, list); pair && pair[0]; pair += 2)
        if (pair[0] == CL_QUEUE_PROPERTIES)
            queue->flags = pair[1];
}

static void describe_memory(const struct call *call, struct object *memory)
{
    const cl_buffer_region *region = CALL_POINTER(call, buffer_create_info);
    const cl_image_desc *description = CALL_POINTER(call, image_desc);
    memory->mem.type = region || call_does(call, DOES_ALLOCATE) ? CL_MEM_OBJECT_BUFFER
                       : description                            ? description->image_type
                       : CALL_HAS(call, image_depth)            ? CL_MEM_OBJECT_IMAGE3D
                       : CALL_HAS(call, image_height)           ? CL_MEM_OBJECT_IMAGE2D
                       : CALL_HAS(call, pipe_packet_size)       ? CL_MEM_OBJECT_PIPE
                                                                : 0;
    if (region) {
        memory->mem.offset = region->origin;
        memory->size = region->size;
    }
}

static struct object *parent_for(const struct call *call, enum api_kind kind)
{
    struct object *first = first_object(call);
    if (kind <= ARG_CONTEXT || !first)
        return NULL;
    return first->kind == ARG_KERNEL ? first->parent : first; /* a clone's parent is its source's */
}

/* Gives the new object, pinned. */
static struct object *add_made(struct call *call, void *handle, enum api_kind kind)
{
    struct object *object = object_new(handle, kind, ORIGIN_MADE, parent_for(call, kind));
    if (!object)
        return NULL;
    object->made_by = call->slot;
    object->made_from = call->caller;
    object->made_at = place_for(call, kind);
    if (kind == ARG_MEM || kind == ARG_SVM) {
        object->flags = CALL_NUMBER(call, flags);
        object->size = CALL_NUMBER(call, size);
    }
    if (kind == ARG_MEM)
        describe_memory(call, object);
    if (kind == ARG_QUEUE)
        describe_queue(call, object);
    if (kind == ARG_PROGRAM)
        object->program.was_built = call_does(call, DOES_BUILD) || CALL_HAS(call, kernel_names);
    if (kind == ARG_KERNEL)
        object->name = kernel_name(call, handle);
    if (CALL_HAS(call, source_kernel) && first_object(call))
        copy_arguments(object, first_object(call));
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

/* With a function of the program's, it is that function that frees them, by clSVMFree. */
static void note_enqueued_frees(struct call *call)
{
    void *const *pointers = CALL_POINTER(call, pfn_free_func) ? NULL : CALL_POINTER(call, svm_pointers);
    for (size_t i = 0; pointers && i < CALL_NUMBER(call, num_svm_pointers); i++) {
        struct object *allocation = objects_find(pointers[i]);
        if (allocation && allocation->kind == ARG_SVM)
            object_release(allocation, call_place(call));
        object_unpin(allocation);
    }
}

static bool make_room_inlock(struct object *kernel, unsigned count)
{
    unsigned had = kernel->kernel.argument_count;
    if (count <= had)
        return true;
    struct kernel_argument *grown = realloc(kernel->kernel.arguments, count * sizeof *grown);
    if (!grown)
        return false;
    memset(grown + had, 0, (count - had) * sizeof *grown);
    kernel->kernel.arguments = grown;
    kernel->kernel.argument_count = count;
    return true;
}

static void note_argument_inlock(const struct call *call, struct object *kernel)
{
    const void *value = CALL_POINTER(call, arg_value), *handle = NULL;
    uint64_t index = CALL_NUMBER(call, arg_index);
    struct kernel_argument argument = {true, !value, (size_t)CALL_NUMBER(call, arg_size), NULL};
    if (value && argument.size == sizeof handle)
        memcpy((void *)&handle, value, sizeof handle);
    if (index < MOST_ARGUMENTS && make_room_inlock(kernel, (unsigned)index + 1)) {
        struct object *object = handle ? objects_find_inlock(handle) : CALL_OBJECT(call, arg_value);
        struct object *before = kernel->kernel.arguments[index].object;
        argument.object = object == before ? before : object_pin(object);
        kernel->kernel.arguments[index] = argument;
        if (object != before)
            object_unpin(before);
    } else {
        kernel->is_doubtful = true; /* so that no rule takes the argument for unset */
    }
}

static void note_mapping(struct call *call, struct object *memory)
{
    struct mapping *mapping = memory && memory->kind == ARG_MEM ? malloc(sizeof *mapping) : NULL;
    if (!mapping)
        return;
    *mapping = (struct mapping){NULL,
                                (void *)(uintptr_t)call->result,
                                CALL_NUMBER(call, offset),
                                call_bytes(call),
                                CALL_NUMBER(call, map_flags),
                                call_place(call)};
    objects_lock();
    mapping->next = memory->mem.mappings;
    memory->mem.mappings = mapping;
    objects_unlock();
}

static void note_unmapping(const struct call *call, struct object *memory, const struct place *place)
{
    if (!memory || memory->kind != ARG_MEM)
        return;
    objects_lock();
    struct mapping **link = &memory->mem.mappings;
    while (*link && (*link)->pointer != CALL_POINTER(call, mapped_ptr))
        link = &(*link)->next;
    struct mapping *undone = *link;
    *link = undone ? undone->next : NULL;
    memory->mem.unmapped_at = place;
    objects_unlock();
    free(undone);
}

static void note_changes(struct call *call, struct object *first)
{
    switch (call->slot) {
    case SLOT_clSetKernelArg:
    case SLOT_clSetKernelArgSVMPointer:
        objects_lock();
        note_argument_inlock(call, first);
        objects_unlock();
        break;
    case SLOT_clEnqueueMapBuffer: note_mapping(call, CALL_OBJECT(call, buffer)); break;
    case SLOT_clEnqueueMapImage: note_mapping(call, CALL_OBJECT(call, image)); break;
    case SLOT_clEnqueueUnmapMemObject:
        note_unmapping(call, CALL_OBJECT(call, memobj), call_place(call));
        break;
    case SLOT_clEnqueueSVMFree: note_enqueued_frees(call); break;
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
        first_object(call)->program.was_built = true;
    for (unsigned i = 0; i < call->row->parameter_count && !call->has_failed; i++)
        if (call->words[i] && (call->row->kinds[i] < ARG_SVM || call->row->kinds[i] >= ARG_FIRST_OUTPUT))
            note_parameter(call, i);
    if (call->row->made <= ARG_SVM)
        call->made = add_made(call, (void *)(uintptr_t)call->result, call->row->made);
    if (call->has_failed)
        return;
    if (first_object(call))
        note_changes(call, first_object(call));
    if (call_does(call, DOES_ENQUEUE | DOES_WAIT) && log_wants(LOG_ERRORS)) {
        const struct place *place =
            call_does(call, DOES_ENQUEUE) && tools_need(NEEDS_STACKS) ? call_place(call) : NULL;
        objects_lock();
        commands_note_inlock(call, place);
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
    if (call->slot == SLOT_clEnqueueUnmapMemObject)
        note_unmapping(call, CALL_OBJECT(call, memobj), NULL);
    if (event)
        call->made = add_made(call, *event, ARG_EVENT);
    if (call->slot != SLOT_clSetKernelArg)
        commands_note_inlock(call, NULL);
    else if (first_object(call))
        note_argument_inlock(call, first_object(call));
    objects_unlock();
    if (call->made)
        object_unpin(call->made);
    errno = error_number;
}

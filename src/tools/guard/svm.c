/* Shared virtual memory. Its calls take plain pointers, which may point anywhere into an allocation, so the
 * allocations are kept in order of address. Each has guards: the program is given a pointer past the first.
 */
#include "tools/guard/parts.h"
#include "tools/model/signature.h"

#include <stdlib.h>

/* Guarded by objects_lock. Each pins its object. */
static struct allocation *allocations;
static size_t count, room;

/* The number of allocations that start at or before the address, counting their front guards. */
static size_t position_after_inlock(const void *address)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if ((uintptr_t)allocations[middle].start - allocations[middle].padding.front <= (uintptr_t)address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct allocation *find_inlock(const void *address)
{
    size_t position = position_after_inlock(address);
    struct allocation *found = position ? &allocations[position - 1] : NULL;
    return found && (uintptr_t)address < (uintptr_t)found->start + found->size + found->padding.back ? found
                                                                                                     : NULL;
}

bool svm_find(const void *address, struct allocation *copy)
{
    objects_lock();
    const struct allocation *found = find_inlock(address);
    if (found) {
        *copy = *found;
        object_pin(copy->object);
    }
    objects_unlock();
    return found != NULL;
}

static bool make_room_inlock(void)
{
    struct allocation *larger =
        count < room ? allocations : realloc(allocations, (2 * room + 16) * sizeof *larger);
    if (larger && count == room)
        room = 2 * room + 16;
    if (larger)
        allocations = larger;
    return larger != NULL;
}

/* The entry has no object until the model has made one. */
static bool insert(struct allocation allocation)
{
    objects_lock();
    bool has_room = make_room_inlock();
    if (has_room) {
        size_t position = position_after_inlock(allocation.start);
        memmove(&allocations[position + 1], &allocations[position], (count++ - position) * sizeof allocation);
        allocations[position] = allocation;
    }
    objects_unlock();
    return has_room;
}

/* Gives the pointer as the driver knows it. */
static void *take_out(void *pointer)
{
    objects_lock();
    struct allocation *found = find_inlock(pointer);
    if (found) {
        pointer = found->start - found->padding.front;
        object_unpin(found->object);
        memmove(found, found + 1, (size_t)(&allocations[--count] - found) * sizeof *found);
    }
    objects_unlock();
    return pointer;
}

void svm_free_now(struct object *allocation)
{
    BELOW(clSVMFree)(allocation->context->handle, take_out(allocation->handle));
}

static void allocate(struct call *call)
{
    struct allocation made = {.size = (size_t)CALL_NUMBER(call, size)};
    if (!padding_for(CALL_OBJECT(call, context), made.size, &made.padding) ||
        CALL_NUMBER(call, alignment) > made.padding.front)
        made.padding = (struct padding){0, 0};
    CALL_SET(call, size, made.padding.front + made.size + made.padding.back);
    call_proceed(call);
    if (call->has_failed)
        return;
    made.start = (char *)(uintptr_t)call->result + made.padding.front;
    if (insert(made))
        call_answer(call, CL_SUCCESS, made.start);
    else
        check_has_strangers = true;
}

static void free_later(struct call *call)
{
    void *pointer = CALL_POINTER(call, svm_pointer);
    objects_lock();
    struct allocation *found = find_inlock(pointer), freed = {0};
    if (found) {
        found->is_freed = true;
        freed = *found;
        object_pin(freed.object);
    }
    objects_unlock();
    if (freed.object && freed.map_count)
        mappings_report(freed.object, freed.size, freed.mapped_at, call);
    if (freed.object && quarantine_take_allocation(freed.object)) {
        call_answer(call, CL_SUCCESS, NULL);
    } else {
        CALL_SET(call, svm_pointer, take_out(pointer));
        call_proceed(call);
    }
    object_unpin(freed.object);
}

/* With a function of the program's to free them, the pointers come back through clSVMFree. */
static void enqueue_free(struct call *call)
{
    void *const *pointers = CALL_POINTER(call, svm_pointers);
    size_t pointer_count =
        pointers && !CALL_POINTER(call, pfn_free_func) ? (size_t)CALL_NUMBER(call, num_svm_pointers) : 0;
    struct allocation *taken = pointer_count ? calloc(pointer_count, sizeof *taken + sizeof *pointers) : NULL;
    if (pointer_count && !taken) {
        call_answer(call, CL_OUT_OF_HOST_MEMORY, NULL);
        return;
    }
    void **padded = taken ? (void **)(taken + pointer_count) : NULL;
    for (size_t i = 0; i < pointer_count; i++)
        padded[i] = svm_find(pointers[i], &taken[i]) ? take_out(pointers[i]) : pointers[i];
    if (padded)
        CALL_SET(call, svm_pointers, padded);
    call_proceed(call);
    for (size_t i = 0; i < pointer_count; i++)
        if (!call->has_failed || !taken[i].start || !insert(taken[i]))
            object_unpin(taken[i].object);
    free(taken);
}

bool svm_around(struct call *call)
{
    if (call->slot == SLOT_clSVMAlloc)
        allocate(call);
    else if (call->slot == SLOT_clSVMFree)
        free_later(call);
    else if (call->slot == SLOT_clEnqueueSVMFree)
        enqueue_free(call);
    else
        return false;
    return true;
}

/* The model knows an argument's allocation only if the pointer is its start. */
static void note_argument(struct object *kernel, size_t index, struct object *allocation)
{
    struct notes *notes = allocation ? notes_for(kernel) : kernel ? kernel->state[TOOL_check] : NULL;
    if (notes && allocation && index >= notes->svm_argument_count) {
        struct object **longer = realloc(notes->svm_arguments, (index + 1) * sizeof *longer);
        if (longer)
            notes->svm_arguments = longer;
        while (longer && notes->svm_argument_count <= index)
            longer[notes->svm_argument_count++] = NULL;
    }
    if (notes && index < notes->svm_argument_count) {
        object_unpin(notes->svm_arguments[index]);
        notes->svm_arguments[index] = object_pin(allocation);
    }
}

struct object *svm_argument(struct object *kernel, unsigned index)
{
    objects_lock();
    const struct notes *notes = notes_of(kernel);
    struct object *allocation =
        index < notes->svm_argument_count ? object_pin(notes->svm_arguments[index]) : NULL;
    objects_unlock();
    return allocation;
}

static void copy_arguments(struct object *clone, const struct object *source)
{
    objects_lock();
    const struct notes *notes = notes_of(source);
    for (size_t i = 0; i < notes->svm_argument_count; i++)
        note_argument(clone, i, notes->svm_arguments[i]);
    objects_unlock();
}

void svm_forget_arguments(struct object *kernel)
{
    struct notes *notes = kernel->state[TOOL_check];
    for (size_t i = 0; notes && i < notes->svm_argument_count; i++)
        object_unpin(notes->svm_arguments[i]);
    if (notes)
        free(notes->svm_arguments);
}

void svm_after(struct call *call)
{
    unsigned position = call_position_of_kind(call, ARG_SVM);
    if (call->slot == SLOT_clCloneKernel)
        copy_arguments(call->made, CALL_OBJECT(call, source_kernel));
    if (call->slot != SLOT_clSVMAlloc && call->slot != SLOT_clSetKernelArg &&
        position == call->row->parameter_count)
        return;
    const struct place *place = call->slot == SLOT_clEnqueueSVMMap ? call_place(call) : NULL;
    objects_lock();
    struct allocation *found = find_inlock(call->slot == SLOT_clSVMAlloc ? (void *)(uintptr_t)call->result
                                                                         : call_pointer(call, position));
    if (call->slot == SLOT_clSetKernelArg || call->slot == SLOT_clSetKernelArgSVMPointer) {
        note_argument(CALL_OBJECT(call, kernel), (size_t)CALL_NUMBER(call, arg_index),
                      found ? found->object : NULL);
    } else if (found && call->slot == SLOT_clSVMAlloc) {
        found->object = object_pin(call->made);
    } else if (found && call->slot == SLOT_clEnqueueSVMUnmap) {
        found->map_count -= found->map_count > 0;
    } else if (found && place && found->object && !(found->object->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER)) {
        found->map_count++;
        found->mapped_at = place;
    }
    objects_unlock();
}

static void refuse(struct cause *cause, struct call *call, struct object *allocation, cl_int status)
{
    if (allocation)
        cause_point_to_object(cause, allocation);
    cause_refuse(cause, call, status);
}

static void refuse_freed(struct call *call, const char *subject, struct object *allocation)
{
    bool frees = call->slot == SLOT_clSVMFree || call->slot == SLOT_clEnqueueSVMFree;
    bool launches = call_does(call, DOES_LAUNCH);
    struct cause cause;
    cause_begin(&cause,
                frees      ? "released-twice"
                : launches ? "argument-released"
                           : "used-after-release",
                call_place(call));
    cause_say(&cause, "%s points into ", subject);
    object_add_name(&cause.message, allocation);
    cause_say(&cause, ", which the program has %sfreed", frees ? "already " : "");
    refuse(&cause, call, allocation,
           launches                    ? CL_INVALID_KERNEL_ARGS
           : CALL_HAS(call, arg_value) ? CL_INVALID_ARG_VALUE
                                       : CL_INVALID_VALUE);
}

static bool refuse_to_free_unknown(struct call *call, const char *subject, const void *pointer)
{
    if (!pointer || check_has_strangers)
        return false;
    struct object *earlier = objects_find(pointer);
    struct cause cause;
    if (earlier && earlier->kind == ARG_SVM) {
        refuse_freed(call, subject, earlier);
    } else {
        cause_begin(&cause, "not-a-handle", call_place(call));
        cause_say(&cause, "%s is not a pointer that clSVMAlloc gave", subject);
        refuse(&cause, call, NULL, CL_INVALID_VALUE);
    }
    object_unpin(earlier);
    return true;
}

static bool refuse_pointer(struct call *call, const char *subject, const char *pointer, uint64_t size)
{
    bool frees = call->slot == SLOT_clSVMFree ||
                 (call->slot == SLOT_clEnqueueSVMFree && !CALL_POINTER(call, pfn_free_func));
    struct allocation found;
    struct cause cause;
    if (!svm_find(pointer, &found))
        return frees && refuse_to_free_unknown(call, subject, pointer);
    long long offset = pointer - found.start;
    bool is_outside = offset < 0 || (uint64_t)offset > found.size || size > found.size - (uint64_t)offset;
    bool is_refused = found.object && (found.is_freed || (frees ? offset != 0 : size && is_outside));
    if (is_refused && found.is_freed) {
        refuse_freed(call, subject, found.object);
    } else if (is_refused) {
        cause_begin(&cause, frees ? "not-a-handle" : "svm-out-of-bounds", call_place(call));
        if (frees)
            cause_say(&cause, "%s points %lld bytes into ", subject, offset);
        else
            cause_say(&cause, "%s covers bytes %lld to %llu of ", subject, offset,
                      (unsigned long long)offset + size);
        object_add_name(&cause.message, found.object);
        cause_say(&cause,
                  frees ? ", and only the start of its %zu bytes can be freed" : ", which has %zu bytes",
                  found.size);
        refuse(&cause, call, found.object, CL_INVALID_VALUE);
    }
    object_unpin(found.object);
    return is_refused;
}

static bool refuse_freed_arguments(struct call *call)
{
    struct object *kernel = CALL_OBJECT(call, kernel);
    bool is_refused = false;
    for (unsigned index = 0; index < notes_of(kernel)->svm_argument_count && !is_refused; index++) {
        struct object *allocation = svm_argument(kernel, index);
        is_refused = allocation && !object_is_alive(allocation);
        if (is_refused) {
            struct text subject;
            text_init(&subject);
            signature_add_argument(&subject, kernel, index);
            refuse_freed(call, subject.data, allocation);
            text_free(&subject);
        }
        object_unpin(allocation);
    }
    return is_refused;
}

bool svm_refuse(struct call *call)
{
    for (unsigned position = 0; position < call->row->parameter_count; position++) {
        enum api_kind kind = call->row->kinds[position];
        const char *const *list = kind == ARG_SVMS ? call_pointer(call, position) : NULL;
        const size_t *sizes = CALL_POINTER(call, sizes);
        if (kind == ARG_SVM && refuse_pointer(call, api_parameter_name(call->row->names[position]),
                                              call_pointer(call, position), CALL_NUMBER(call, size)))
            return true;
        for (size_t i = 0; list && i < call->words[position - 1]; i++)
            if (refuse_pointer(call, "one of svm_pointers", list[i], sizes ? sizes[i] : 0))
                return true;
    }
    return call_does(call, DOES_LAUNCH) && refuse_freed_arguments(call);
}

void svm_finish(void)
{
    objects_lock();
    for (size_t i = 0; i < count; i++)
        if (allocations[i].map_count && !allocations[i].is_freed &&
            allocations[i].object->origin == ORIGIN_MADE)
            mappings_report(allocations[i].object, allocations[i].size, allocations[i].mapped_at, NULL);
    objects_unlock();
}

/* Guarded SVM and USM. The program gets the driver's own pointer, since drivers count from it, so there is a
 * guard only behind the allocation. No command holds a reference to such memory, and the program may free it
 * the moment that its own commands have ended. So the checker enqueues none: there is a guard only where the
 * host can read it in place. */
#include "tools/guard/contents/contents.h"
#include "tools/guard/parts.h"

#include <stdlib.h>

static const char *padding_of_allocation(const struct call *call, struct padding *padding)
{
    struct object *context = CALL_OBJECT(call, context);
    const char *why_not = padding_for(context, CALL_NUMBER(call, size), padding);
    padding->front = 0;
    if (!why_not &&
        (CALL_POINTER(call, properties) && *(const cl_properties *)CALL_POINTER(call, properties)))
        return "allocations with properties have no guards";
    if (!why_not && !notes_of(context)->is_on_cpu &&
        !(CALL_NUMBER(call, flags) & CL_MEM_SVM_FINE_GRAIN_BUFFER))
        return "USM and coarse-grained SVM have no guards on a GPU";
    return why_not;
}

static void allocate(struct call *call)
{
    const size_t size = (size_t)CALL_NUMBER(call, size);
    struct padding padding;
    const char *why_not = padding_of_allocation(call, &padding);
    struct notes *notes = why_not ? NULL : calloc(1, sizeof *notes);
    if (notes) {
        CALL_SET(call, size, size + padding.back);
        call_proceed(call);
        CALL_SET(call, size, size);
    }
    if (notes && !call->has_failed) {
        notes->guards = GUARDS_IN_HOST_MEMORY;
        notes->padding = padding;
        notes->in_place = (unsigned char *)(uintptr_t)call->result;
        contents_fill_new(notes->in_place, size);
        zones_arm(notes, notes->in_place, size);
        call->notes[TOOL_check] = notes;
        return;
    }
    free(notes);
    call_proceed(call);
    if (call->has_failed && quarantine_empty())
        call_proceed(call);
    if (!call->has_failed)
        notes_leave_unguarded(call, why_not ? why_not : "there was no memory for their guards");
}

static void free_now(struct call *call)
{
    struct object *allocation = CALL_OBJECT(call, svm_pointer);
    if (allocation)
        suspects_before_end(allocation, !waiting_could_deadlock());
    if (allocation && call->slot == SLOT_clSVMFree && quarantine_take_allocation(allocation))
        call_answer(call, CL_SUCCESS, NULL);
    else
        call_proceed(call);
}

static void enqueue_free(struct call *call)
{
    void *const *pointers = CALL_POINTER(call, pfn_free_func) ? NULL : CALL_POINTER(call, svm_pointers);
    for (size_t i = 0; pointers && i < CALL_NUMBER(call, num_svm_pointers); i++) {
        struct object *allocation = objects_find_allocation(pointers[i]);
        if (allocation)
            suspects_before_end(allocation, !waiting_could_deadlock());
        object_unpin(allocation);
    }
    call_proceed(call);
}

static void hide_size(struct call *call)
{
    struct object *allocation = objects_find_allocation(CALL_POINTER(call, svm_ptr));
    call_proceed(call);
    size_t size = allocation ? (size_t)allocation->size : 0;
    if (!call->has_failed && notes_of(allocation)->padding.back && CALL_POINTER(call, param_value))
        memcpy(CALL_POINTER(call, param_value), &size, sizeof size);
    object_unpin(allocation);
}

bool allocations_around(struct call *call)
{
    if (CALL_IS(call, clSVMAlloc))
        allocate(call);
    else if (CALL_IS(call, clSVMFree))
        free_now(call);
    else if (call->slot == SLOT_clEnqueueSVMFree)
        enqueue_free(call);
    else if (call->slot == SLOT_clGetMemAllocInfoINTEL &&
             CALL_NUMBER(call, param_name) == API_CL_MEM_ALLOC_SIZE_INTEL)
        hide_size(call);
    else
        return false;
    return true;
}

/* The living allocation whose bytes or guard the range starts in, and that it does not fit into; pinned. */
static struct object *overrun_by(const void *pointer, uint64_t size)
{
    objects_lock();
    struct object *found = pointer && size ? allocation_before_inlock(pointer) : NULL;
    uint64_t offset = found ? (uintptr_t)pointer - (uintptr_t)found->handle : 0;
    bool overruns = found && object_is_alive(found) && offset < found->size + notes_of(found)->padding.back &&
                    (offset > found->size || size > found->size - offset);
    found = overruns ? object_pin(found) : NULL;
    objects_unlock();
    return found;
}

static bool refuse_range(struct call *call, const char *subject, const void *pointer, uint64_t size)
{
    struct object *allocation = overrun_by(pointer, size);
    if (!allocation)
        return false;
    unsigned long long offset = (uintptr_t)pointer - (uintptr_t)allocation->handle;
    struct cause cause;
    cause_begin(&cause, "svm-out-of-bounds", call_place(call));
    cause_say(&cause, "%s covers bytes %llu to %llu of ", subject, offset, offset + size);
    object_add_name(&cause.message, allocation);
    cause_say(&cause, ", which has %llu bytes", (unsigned long long)allocation->size);
    cause_point_to_object(&cause, allocation);
    cause_refuse(&cause, call, CL_INVALID_VALUE);
    object_unpin(allocation);
    return true;
}

/* The driver would count the guard as the program's, so the error that it would have given is given here. */
static bool refuse_buffer_on_allocation(struct call *call)
{
    struct object *allocation = overrun_by(CALL_POINTER(call, host_ptr), CALL_NUMBER(call, size));
    bool is_refused = notes_of(allocation)->padding.back != 0;
    if (is_refused)
        call_answer(call, CL_INVALID_BUFFER_SIZE, NULL);
    object_unpin(allocation);
    return is_refused;
}

bool allocations_refuse(struct call *call)
{
    if (!CALL_HAS(call, size) && !CALL_HAS(call, sizes))
        return false;
    if (call->row->made == ARG_MEM)
        return CALL_NUMBER(call, flags) & CL_MEM_USE_HOST_PTR && refuse_buffer_on_allocation(call);
    for (unsigned position = 0; position < call->row->parameter_count; position++) {
        enum api_kind kind = call->row->kinds[position];
        const void *const *list = kind == ARG_SVMS ? call_pointer(call, position) : NULL;
        const size_t *sizes = CALL_POINTER(call, sizes);
        if (kind == ARG_SVM && refuse_range(call, api_parameter_name(call->row->names[position]),
                                            call_pointer(call, position), CALL_NUMBER(call, size)))
            return true;
        for (size_t i = 0; list && sizes && i < call->words[position - 1]; i++)
            if (refuse_range(call, "one of svm_pointers", list[i], sizes[i]))
                return true;
    }
    return false;
}

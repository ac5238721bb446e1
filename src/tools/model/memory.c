#include "tools/model/memory.h"

#include <stdlib.h>

struct object *memory_root(struct object *memory)
{
    while (memory && memory->kind == ARG_MEM && memory->parent && memory->parent->kind == ARG_MEM)
        memory = memory->parent;
    return memory;
}

void memory_describe(const struct call *call, struct object *memory)
{
    const cl_buffer_region *region = CALL_POINTER(call, buffer_create_info);
    const cl_image_desc *description = CALL_POINTER(call, image_desc);
    memory->flags = CALL_NUMBER(call, flags);
    memory->size = region ? region->size : CALL_NUMBER(call, size);
    memory->mem.own_size = region ? 0 : memory->size;
    if (memory->kind == ARG_SVM)
        return;
    memory->mem.type = region || call_does(call, DOES_ALLOCATE) ? CL_MEM_OBJECT_BUFFER
                       : description                            ? description->image_type
                       : CALL_HAS(call, image_depth)            ? CL_MEM_OBJECT_IMAGE3D
                       : CALL_HAS(call, image_height)           ? CL_MEM_OBJECT_IMAGE2D
                       : CALL_HAS(call, pipe_packet_size)       ? CL_MEM_OBJECT_PIPE
                                                                : 0;
    memory->mem.offset = region ? region->origin : 0;
    memory->mem.has_levels = description && description->num_mip_levels > 1;
    memory->mem.host_pointer = memory->flags & CL_MEM_USE_HOST_PTR ? CALL_POINTER(call, host_ptr) : NULL;
    /* Only the driver knows an image's size, and with some extensions a buffer's. */
    bool is_own = !region && memory->mem.type && !(description && description->buffer);
    bool is_wanted = call_does(call, DOES_ALLOCATE) || tools_need(NEEDS_COMMANDS);
    size_t size = 0;
    if (is_own && is_wanted && !memory->size &&
        BELOW(clGetMemObjectInfo)(memory->handle, CL_MEM_SIZE, sizeof size, &size, NULL) == CL_SUCCESS) {
        memory->mem.own_size = size;
        memory->size = call_does(call, DOES_ALLOCATE) ? size : 0;
    }
}

static struct object *memory_named_by(const struct call *call)
{
    struct object *named = call->objects[call_position_of_kind(call, ARG_MEM)];
    return CALL_HAS(call, svm_ptr)           ? objects_find_allocation(CALL_POINTER(call, svm_ptr))
           : named && named->kind == ARG_MEM ? object_pin(named)
                                             : NULL;
}

void memory_note_mapped(struct call *call)
{
    struct object *memory = memory_named_by(call);
    struct mapping *mapping = memory ? malloc(sizeof *mapping) : NULL;
    if (mapping) {
        bool is_shared = memory->kind == ARG_SVM;
        *mapping = (struct mapping){
            .pointer = is_shared ? CALL_POINTER(call, svm_ptr) : (void *)(uintptr_t)call->result,
            .offset = is_shared ? CALL_NUMBER(call, svm_ptr) - (uintptr_t)memory->handle
                                : CALL_NUMBER(call, offset),
            .size = call_bytes(call),
            .flags = CALL_NUMBER(call, map_flags) | CALL_NUMBER(call, flags),
            .place = call_place(call)};
        objects_lock();
        mapping->next = memory->mem.mappings;
        memory->mem.mappings = mapping;
        objects_unlock();
    }
    object_unpin(memory);
}

struct object *memory_unmapped_by(const struct call *call, const void **pointer)
{
    *pointer = CALL_HAS(call, svm_ptr) ? CALL_POINTER(call, svm_ptr) : CALL_POINTER(call, mapped_ptr);
    return call->slot == SLOT_clEnqueueUnmapMemObject || call->slot == SLOT_clEnqueueSVMUnmap
               ? memory_named_by(call)
               : NULL;
}

struct mapping *memory_mapping_inlock(const struct object *memory, const void *pointer)
{
    struct mapping *mapping = memory->mem.mappings;
    while (mapping && mapping->pointer != pointer)
        mapping = mapping->next;
    return mapping;
}

void memory_note_unmapped(const struct call *call, const struct place *place)
{
    const void *pointer;
    struct object *memory = memory_unmapped_by(call, &pointer);
    if (!memory)
        return;
    objects_lock();
    struct mapping *undone = memory_mapping_inlock(memory, pointer), **link = &memory->mem.mappings;
    /* Drivers take any pointer into an allocation for that of its mapping. */
    if (!undone && memory->kind == ARG_SVM)
        undone = *link;
    while (*link != undone)
        link = &(*link)->next;
    *link = undone ? undone->next : NULL;
    memory->mem.unmapped_at = place;
    objects_unlock();
    free(undone);
    object_unpin(memory);
}

/* With a function of the program's, it is that function that frees them, by clSVMFree. */
void memory_note_enqueued_frees(struct call *call)
{
    void *const *pointers = CALL_POINTER(call, pfn_free_func) ? NULL : CALL_POINTER(call, svm_pointers);
    for (size_t i = 0; pointers && i < CALL_NUMBER(call, num_svm_pointers); i++) {
        struct object *allocation = objects_find(pointers[i]);
        if (allocation && allocation->kind == ARG_SVM)
            object_release(allocation, call_place(call));
        object_unpin(allocation);
    }
}

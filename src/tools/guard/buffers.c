/* Guarded buffers. The buffer that the program gets lies in the middle of a padded one:
 *
 *     padded:  | front guard | the program's buffer | back guard |
 *
 * On a CPU both are ordinary buffers that use one block of the checker's memory. Elsewhere the program's
 * buffer is a sub-buffer of the padded one. Either way the handle is the driver's own, and the driver sees to
 * sizes, offsets and the host's rights of access. What is left to hide shows in a few queries, and in that a
 * sub-buffer can have no sub-buffers. */
#include "tools/guard/parts.h"

#include <stdlib.h>

enum {
    KERNEL_ACCESS = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY,
    HOST_ACCESS = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS,
    GUARDED_FLAGS = KERNEL_ACCESS | HOST_ACCESS | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
};

/* It is freed when the driver has destroyed both buffers. */
struct block {
    atomic_uint users;
    char bytes[];
};

static void CL_CALLBACK leave_block(cl_mem memory, void *data)
{
    struct block *block = data;
    (void)memory;
    if (--block->users == 0)
        free(block);
}

static cl_mem make_in_block(cl_context context, cl_mem_flags flags, size_t size, char *start,
                            struct block *block)
{
    cl_int status;
    cl_mem made = BELOW(clCreateBuffer)(context, flags | CL_MEM_USE_HOST_PTR, size, start, &status);
    block->users += made != NULL;
    if (made)
        BELOW(clSetMemObjectDestructorCallback)(made, leave_block, block);
    return made;
}

static cl_mem make_in_host_memory(struct call *call, struct notes *notes, size_t total)
{
    size_t size = (size_t)CALL_NUMBER(call, size),
           alignment = notes_of(CALL_OBJECT(call, context))->alignment;
    cl_mem_flags flags = CALL_NUMBER(call, flags) ? CALL_NUMBER(call, flags) : CL_MEM_READ_WRITE;
    cl_context context = CALL_POINTER(call, context);
    struct block *block = malloc(sizeof *block + alignment + total);
    if (!block)
        return NULL;
    char *start = block->bytes + (alignment - (uintptr_t)block->bytes % alignment) % alignment;
    if (CALL_POINTER(call, host_ptr))
        memcpy(start + notes->padding.front, CALL_POINTER(call, host_ptr), size);
    atomic_init(&block->users, 1);
    notes->padded = make_in_block(context, CL_MEM_READ_WRITE, total, start, block);
    cl_mem buffer = notes->padded ? make_in_block(context, flags & (KERNEL_ACCESS | HOST_ACCESS), size,
                                                  start + notes->padding.front, block)
                                  : NULL;
    leave_block(NULL, block);
    return buffer;
}

static cl_mem make_as_sub_buffer(struct call *call, struct notes *notes, size_t total)
{
    cl_buffer_region region = {notes->padding.front, (size_t)CALL_NUMBER(call, size)};
    cl_mem_flags flags = CALL_NUMBER(call, flags);
    char *content = CALL_POINTER(call, host_ptr) ? calloc(1, total) : NULL;
    if (content)
        memcpy(content + region.origin, CALL_POINTER(call, host_ptr), region.size);
    else if (CALL_POINTER(call, host_ptr))
        return NULL;
    cl_int status;
    notes->padded = BELOW(clCreateBuffer)(CALL_POINTER(call, context), flags & ~(cl_mem_flags)HOST_ACCESS,
                                          total, content, &status);
    free(content);
    return notes->padded ? BELOW(clCreateSubBuffer)(notes->padded, flags & (KERNEL_ACCESS | HOST_ACCESS),
                                                    CL_BUFFER_CREATE_TYPE_REGION, &region, &status)
                         : NULL;
}

static void release_hidden(_Atomic cl_mem *hidden)
{
    cl_mem memory = atomic_exchange(hidden, NULL);
    if (memory)
        BELOW(clReleaseMemObject)(memory);
}

/* Whatever is unusual or wrong goes to the driver as it is, for the driver's own answer. */
static bool make_guarded(struct call *call)
{
    cl_mem_flags flags = CALL_NUMBER(call, flags);
    struct padding padding;
    if (flags & ~(cl_mem_flags)GUARDED_FLAGS || CALL_POINTER(call, properties) ||
        !(flags & CL_MEM_COPY_HOST_PTR) != !CALL_POINTER(call, host_ptr) ||
        !padding_for(CALL_OBJECT(call, context), CALL_NUMBER(call, size), &padding))
        return false;
    struct notes *notes = calloc(1, sizeof *notes);
    if (!notes)
        return false;
    size_t total = padding.front + (size_t)CALL_NUMBER(call, size) + padding.back;
    notes->padding = padding;
    notes->guards = notes_of(CALL_OBJECT(call, context))->guards;
    cl_mem buffer = notes->guards == GUARDS_IN_HOST_MEMORY ? make_in_host_memory(call, notes, total)
                                                           : make_as_sub_buffer(call, notes, total);
    if (!buffer) {
        release_hidden(&notes->padded);
        free(notes);
        return false;
    }
    call->notes[TOOL_check] = notes;
    call_answer(call, CL_SUCCESS, buffer);
    return true;
}

static void make_buffer(struct call *call)
{
    if (make_guarded(call))
        return;
    call_proceed(call);
    if (call->status == CL_MEM_OBJECT_ALLOCATION_FAILURE && quarantine_empty())
        call_proceed(call);
}

static bool widens_host_access(cl_mem_flags whole, cl_mem_flags part)
{
    return whole & HOST_ACCESS && part & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY) & ~whole;
}

/* The part is cut from the padded buffer. The driver cannot check it against the program's buffer then,
 * nor have it inherit from that one or keep it alive. */
static void make_part(struct call *call, const struct object *whole, const struct notes *guards)
{
    const cl_buffer_region *region = CALL_NUMBER(call, buffer_create_type) == CL_BUFFER_CREATE_TYPE_REGION
                                         ? CALL_POINTER(call, buffer_create_info)
                                         : NULL;
    cl_mem_flags flags = CALL_NUMBER(call, flags);
    if (!region || region->origin > whole->size || region->size > whole->size - region->origin ||
        widens_host_access(whole->flags, flags)) {
        call_answer(call, CL_INVALID_VALUE, NULL);
        return;
    }
    cl_buffer_region moved = {guards->padding.front + region->origin, region->size};
    CALL_SET(call, buffer, (cl_mem)guards->padded);
    CALL_SET(call, buffer_create_info, &moved);
    CALL_SET(call, flags, flags & HOST_ACCESS ? flags : flags | (whole->flags & HOST_ACCESS));
    call_proceed(call);
    struct notes *notes = call->has_failed ? NULL : calloc(1, sizeof *notes);
    if (notes && BELOW(clRetainMemObject)(whole->handle) == CL_SUCCESS)
        notes->held_whole = whole->handle;
    call->notes[TOOL_check] = notes;
}

static void hide_host_memory(struct call *call, const struct object *root, void *answer)
{
    cl_mem_flags flags;
    if (CALL_NUMBER(call, param_name) == CL_MEM_HOST_PTR) {
        memset(answer, 0, sizeof(void *));
    } else if (CALL_NUMBER(call, param_name) == CL_MEM_FLAGS) {
        memcpy(&flags, answer, sizeof flags);
        if (flags & CL_MEM_USE_HOST_PTR)
            flags = (flags & ~(cl_mem_flags)CL_MEM_USE_HOST_PTR) |
                    (root->flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR));
        memcpy(answer, &flags, sizeof flags);
    }
}

static void hide_padded_parent(struct call *call, const struct object *memory, void *answer)
{
    const struct notes *notes = notes_of(memory);
    cl_mem whole = notes->held_whole;
    size_t offset = whole ? (size_t)memory->mem.offset : 0;
    cl_mem_flags flags;
    if (CALL_NUMBER(call, param_name) == CL_MEM_ASSOCIATED_MEMOBJECT) {
        memcpy(answer, &whole, sizeof whole);
    } else if (CALL_NUMBER(call, param_name) == CL_MEM_OFFSET) {
        memcpy(answer, &offset, sizeof offset);
    } else if (CALL_NUMBER(call, param_name) == CL_MEM_FLAGS && !whole &&
               BELOW(clGetMemObjectInfo)(notes->padded, CL_MEM_FLAGS, sizeof flags, &flags, NULL) ==
                   CL_SUCCESS) {
        flags |= memory->flags & HOST_ACCESS;
        memcpy(answer, &flags, sizeof flags);
    }
}

static void answer_query(struct call *call, struct object *memory)
{
    void *answer = CALL_POINTER(call, param_value);
    call_proceed(call);
    if (call->has_failed || !answer)
        return;
    if (notes_of(memory_root(memory))->guards == GUARDS_IN_HOST_MEMORY)
        hide_host_memory(call, memory_root(memory), answer);
    else if (notes_of(memory)->padded || notes_of(memory)->held_whole)
        hide_padded_parent(call, memory, answer);
}

bool buffers_around(struct call *call)
{
    const struct notes *whole =
        call->slot == SLOT_clCreateSubBuffer ? notes_of(CALL_OBJECT(call, buffer)) : NULL;
    if (call->slot == SLOT_clCreateBuffer || call->slot == SLOT_clCreateBufferWithProperties)
        make_buffer(call);
    else if (whole && whole->padded && whole->guards == GUARDS_BY_SUB_BUFFER)
        make_part(call, CALL_OBJECT(call, buffer), whole);
    else if (call->slot == SLOT_clGetMemObjectInfo && object_is_usable(CALL_OBJECT(call, memobj), ARG_MEM))
        answer_query(call, CALL_OBJECT(call, memobj));
    else
        return false;
    return true;
}

void buffers_after(struct call *call)
{
    struct object *made = call->made;
    if (call->slot == SLOT_clCreateBuffer || call->slot == SLOT_clCreateBufferWithProperties ||
        call->slot == SLOT_clCreateSubBuffer) {
        objects_lock();
        if (made && !made->state[TOOL_check])
            made->state[TOOL_check] = call->notes[TOOL_check];
        else
            free(call->notes[TOOL_check]);
        objects_unlock();

    } else if (call->slot == SLOT_clReleaseMemObject) {
        for (struct object *gone = CALL_OBJECT(call, memobj);
             gone && gone->kind == ARG_MEM && !object_is_alive(gone); gone = gone->parent) {
            struct notes *notes = notes_for(gone);
            if (notes) {
                release_hidden(&notes->held_whole);
                release_hidden(&notes->padded);
            }
        }
    }
}

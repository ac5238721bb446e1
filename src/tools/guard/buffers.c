/* Guarded buffers. The buffer that the program gets lies in the middle of a padded one:
 *
 *     padded:  | front guard | the program's buffer | back guard |
 *
 * On a CPU both are ordinary buffers that use one block of the checker's memory. Elsewhere the program's
 * buffer is a sub-buffer of the padded one. Either way the handle is the driver's own, and the driver sees to
 * sizes, offsets and the host's rights of access. What is left to hide shows in a few queries, and in that a
 * sub-buffer can have no sub-buffers. */
#include "tools/guard/contents/contents.h"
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
    unsigned char bytes[];
};

static void CL_CALLBACK leave_block(cl_mem memory, void *data)
{
    struct block *block = data;
    (void)memory;
    if (--block->users == 0)
        free(block);
}

static cl_mem make_in_block(cl_context context, cl_mem_flags flags, size_t size, unsigned char *start,
                            struct block *block)
{
    cl_int status;
    cl_mem made = BELOW(clCreateBuffer)(context, flags | CL_MEM_USE_HOST_PTR, size, start, &status);
    block->users += made != NULL;
    if (made)
        BELOW(clSetMemObjectDestructorCallback)(made, leave_block, block);
    return made;
}

/* What the program has asked for. */
struct request {
    cl_context context;
    size_t alignment, size;
    cl_mem_flags flags;
    const void *content;
};

static void fill(struct notes *notes, unsigned char *start, const struct request *request)
{
    if (request->content)
        memcpy(start, request->content, request->size);
    else
        contents_fill_new(start, request->size);
    zones_arm(notes, start, request->size);
}

static cl_mem make_in_host_memory(const struct request *request, struct notes *notes, size_t total)
{
    struct block *block = malloc(sizeof *block + request->alignment + total);
    if (!block)
        return NULL;
    unsigned char *start =
        block->bytes +
        (request->alignment - (uintptr_t)block->bytes % request->alignment) % request->alignment;
    notes->in_place = start + notes->padding.front;
    fill(notes, notes->in_place, request);
    atomic_init(&block->users, 1);
    notes->padded = make_in_block(request->context, CL_MEM_READ_WRITE, total, start, block);
    cl_mem buffer = notes->padded
                        ? make_in_block(request->context, request->flags & (KERNEL_ACCESS | HOST_ACCESS),
                                        request->size, notes->in_place, block)
                        : NULL;
    leave_block(NULL, block);
    return buffer;
}

static cl_mem make_as_sub_buffer(const struct request *request, struct notes *notes, size_t total)
{
    cl_buffer_region region = {notes->padding.front, request->size};
    unsigned char *content = calloc(1, total);
    if (!content)
        return NULL;
    fill(notes, content + region.origin, request);
    cl_int status;
    notes->padded = BELOW(clCreateBuffer)(
        request->context, (request->flags & ~(cl_mem_flags)HOST_ACCESS) | CL_MEM_COPY_HOST_PTR, total,
        content, &status);
    free(content);
    return notes->padded
               ? BELOW(clCreateSubBuffer)(notes->padded, request->flags & (KERNEL_ACCESS | HOST_ACCESS),
                                          CL_BUFFER_CREATE_TYPE_REGION, &region, &status)
               : NULL;
}

static void release_hidden(_Atomic cl_mem *hidden)
{
    cl_mem memory = atomic_exchange(hidden, NULL);
    if (memory)
        BELOW(clReleaseMemObject)(memory);
}

static cl_mem make_padded(const struct request *request, struct notes *notes)
{
    size_t total = notes->padding.front + request->size + notes->padding.back;
    cl_mem buffer = (notes->guards == GUARDS_IN_HOST_MEMORY ? make_in_host_memory
                                                            : make_as_sub_buffer)(request, notes, total);
    if (!buffer)
        release_hidden(&notes->padded);
    return buffer;
}

/* It releases the buffer. */
static bool can_back_an_image(cl_context context, cl_mem buffer)
{
    const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
    const cl_image_desc description = {
        .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 16, .buffer = buffer};
    cl_mem image =
        buffer ? BELOW(clCreateImage)(context, CL_MEM_READ_ONLY, &format, &description, NULL, NULL) : NULL;
    if (image)
        BELOW(clReleaseMemObject)(image);
    if (buffer)
        BELOW(clReleaseMemObject)(buffer);
    return image != NULL;
}

/* Nobody can know whether a new buffer will be made into an image, and Rusticl refuses that for a guarded
 * one. */
const char *buffers_try(cl_context context, struct notes *notes_of_context, bool tries_images)
{
    const struct request request = {context, notes_of_context->alignment, 64, 0, NULL};
    struct notes notes = {
        .guards = notes_of_context->guards,
        .padding = {request.alignment > FRONT_GUARD ? request.alignment : FRONT_GUARD, FRONT_GUARD}};
    cl_mem plain = BELOW(clCreateBuffer)(context, 0, request.size, NULL, NULL);
    if (!plain)
        return "guards do not work on this driver";
    BELOW(clGetMemObjectInfo)
    (plain, CL_MEM_FLAGS, sizeof(cl_mem_flags), &notes_of_context->default_flags, NULL);
    if (!tries_images)
        BELOW(clReleaseMemObject)(plain);
    bool is_harmless = !tries_images || !can_back_an_image(context, plain) ||
                       can_back_an_image(context, make_padded(&request, &notes));
    release_hidden(&notes.padded);
    return is_harmless ? NULL : "this driver could not make an image of a guarded buffer";
}

/* Gives NULL, or why not. Whatever is unusual or wrong goes to the driver as it is, for the driver's answer.
 */
static const char *make_guarded(struct call *call)
{
    const struct notes *context = notes_of(CALL_OBJECT(call, context));
    const cl_mem_flags flags = CALL_NUMBER(call, flags);
    const struct request request = {
        CALL_POINTER(call, context), context->alignment, (size_t)CALL_NUMBER(call, size),
        flags ? flags : context->default_flags & CL_MEM_READ_WRITE, CALL_POINTER(call, host_ptr)};
    struct padding padding;
    if (request.flags & CL_MEM_USE_HOST_PTR)
        return "memory of CL_MEM_USE_HOST_PTR has no guards";
    if (request.flags & ~(cl_mem_flags)GUARDED_FLAGS || CALL_POINTER(call, properties) ||
        !(request.flags & CL_MEM_COPY_HOST_PTR) != !request.content)
        return "buffers with properties or a vendor's flags have no guards";
    const char *why_not = padding_for(CALL_OBJECT(call, context), request.size, &padding);
    struct notes *notes = why_not ? NULL : calloc(1, sizeof *notes);
    if (notes) {
        notes->padding = padding;
        notes->guards = context->guards;
    }
    cl_mem buffer = notes ? make_padded(&request, notes) : NULL;
    if (!buffer) {
        free(notes);
        return why_not ? why_not : "there was no memory for their guards";
    }
    call->notes[TOOL_check] = notes;
    call_answer(call, CL_SUCCESS, buffer);
    return NULL;
}

static void make_buffer(struct call *call)
{
    const char *why_not = make_guarded(call);
    if (!why_not)
        return;
    call_proceed(call);
    if (call->status == CL_MEM_OBJECT_ALLOCATION_FAILURE && quarantine_empty())
        call_proceed(call);
    if (!call->has_failed)
        notes_leave_unguarded(call, why_not);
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
    if (!call->has_failed)
        wholes_hold(whole->handle, (cl_mem)(uintptr_t)call->result);
}

/* The flags that tell of host memory are the program's own, if the driver shows them at all. A buffer that
 * was made with no flags has what the driver gives such a one. */
static cl_mem_flags shown_flags(const struct object *memory, const struct object *root, cl_mem_flags flags)
{
    const cl_mem_flags of_host = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;
    const struct notes *notes = notes_of(memory);
    cl_mem_flags padded = 0;
    if (memory == root && !root->flags)
        return notes_of(root->context)->default_flags;
    if (memory == root && notes->guards == GUARDS_BY_SUB_BUFFER &&
        BELOW(clGetMemObjectInfo)(notes->padded, CL_MEM_FLAGS, sizeof padded, &padded, NULL) == CL_SUCCESS)
        flags = padded | (root->flags & HOST_ACCESS);
    return flags & of_host ? (flags & ~of_host) | (root->flags & of_host) : flags;
}

static void hide_padded_parent(struct call *call, const struct object *memory, const struct object *root,
                               void *answer)
{
    cl_mem whole = memory != root ? root->handle : NULL;
    size_t offset = whole ? (size_t)memory->mem.offset : 0;
    if (CALL_NUMBER(call, param_name) == CL_MEM_ASSOCIATED_MEMOBJECT)
        memcpy(answer, &whole, sizeof whole);
    else if (CALL_NUMBER(call, param_name) == CL_MEM_OFFSET)
        memcpy(answer, &offset, sizeof offset);
}

static void answer_query(struct call *call, struct object *memory)
{
    void *answer = CALL_POINTER(call, param_value);
    call_proceed(call);
    const struct object *root = memory_root(memory);
    const enum guards guards = notes_of(root)->guards;
    cl_mem_flags flags;
    if (call->has_failed || !answer || guards == GUARDS_NONE)
        return;
    if (CALL_NUMBER(call, param_name) == CL_MEM_FLAGS) {
        memcpy(&flags, answer, sizeof flags);
        flags = shown_flags(memory, root, flags);
        memcpy(answer, &flags, sizeof flags);
    } else if (CALL_NUMBER(call, param_name) == CL_MEM_HOST_PTR) {
        memset(answer, 0, sizeof(void *));
    } else if (guards == GUARDS_BY_SUB_BUFFER && memory->size) {
        hide_padded_parent(call, memory, root, answer);
    }
}

bool buffers_around(struct call *call)
{
    const struct notes *whole =
        call->slot == SLOT_clCreateSubBuffer ? notes_of(CALL_OBJECT(call, buffer)) : NULL;
    if (call->slot == SLOT_clCreateBuffer || CALL_IS(call, clCreateBufferWithProperties))
        make_buffer(call);
    else if (whole && whole->padded && whole->guards == GUARDS_BY_SUB_BUFFER)
        make_part(call, CALL_OBJECT(call, buffer), whole);
    else if (call->slot == SLOT_clGetMemObjectInfo && object_is_usable(CALL_OBJECT(call, memobj), ARG_MEM))
        answer_query(call, CALL_OBJECT(call, memobj));
    else
        return false;
    return true;
}

/* NVIDIA's driver gives a sub-buffer memory of its own for as long as no command has used its parent, and a
 * stray write then lands elsewhere. So one byte of a guard is written, with the value that it has. */
void buffers_before_launch(const struct command *launch)
{
    struct object *memory;
    if (notes_of(launch->queue->context)->guards != GUARDS_BY_SUB_BUFFER ||
        notes_of(launch->queue->context)->has_several_devices_in_use)
        return;
    for (unsigned index = 0; argument_of(launch->kernel, index, &memory); index++) {
        struct object *whole =
            memory && memory->kind == ARG_MEM && object_is_alive(memory) ? memory_root(memory) : NULL;
        struct notes *notes = whole && whole->context == launch->queue->context ? notes_for(whole) : NULL;
        if (notes && notes->padded && !atomic_exchange(&notes->is_on_device, true))
            BELOW(clEnqueueWriteBuffer)
        (launch->queue->handle, notes->padded, CL_FALSE, notes->padding.front - FRONT_GUARD, 1,
         notes->pattern, 0, NULL, NULL);
        object_unpin(memory);
    }
}

/* A buffer dies with the last of its references, sub-buffers and images. */
void buffers_after(struct call *call)
{
    struct object *released = call->slot == SLOT_clReleaseMemObject ? CALL_OBJECT(call, memobj) : NULL;
    for (; released && released->kind == ARG_MEM && !object_is_alive(released); released = released->parent) {
        suspects_before_end(released, !waiting_could_deadlock());
        if (notes_of(released)->padded)
            loans_release_padded(released);
    }
}

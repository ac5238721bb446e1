/* Keeps the host's memory apart from the device's, as a GPU with memory of its own may.
 *
 * A buffer that is to use the program's memory gets a copy of it instead. Mapping a buffer reads its bytes
 * into the host's side, which is the program's memory or else a block of ours, and unmapping writes them
 * back. Each is one command in place of one, with the same events, so nothing waits where the program would
 * not. */
#include "tools/device/like/like.h"
#include "tools/report/coverage.h"

#include <stdlib.h>

enum { PAGE = 4096, HOST_POINTER = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR };

struct view {
    struct view *next;
    size_t offset, size;
    bool is_written;
};

/* It hangs from the buffer's record, under the model's lock. */
struct host_side {
    char *bytes;
    bool is_programs;
    struct view *views;
};

/* A command that has nothing to move reads one byte to here, since a marker could wait for more. */
static char unused_byte;

static struct host_side *side_of(const struct object *buffer)
{
    objects_lock();
    struct host_side *side = buffer && buffer->kind == ARG_MEM ? buffer->state[TOOL_like] : NULL;
    objects_unlock();
    return side;
}

static const char *obstacle(uint64_t flags)
{
    return flags >= 2 * CL_MEM_KERNEL_READ_AND_WRITE
               ? "memory with a vendor's flags is not kept apart from the host"
           : flags & CL_MEM_HOST_WRITE_ONLY ? "CL_MEM_HOST_WRITE_ONLY memory is not kept apart from the host"
                                            : NULL;
}

static void count_apart(const char *why_not)
{
    coverage_add("objects on host memory", why_not, 1);
}

static bool create_as_copy(struct call *call)
{
    uint64_t flags = CALL_NUMBER(call, flags);
    void *pointer = CALL_POINTER(call, host_ptr);
    const cl_mem_properties *properties = CALL_POINTER(call, properties);
    if ((flags & HOST_POINTER) != CL_MEM_USE_HOST_PTR || !pointer)
        return false;
    struct object *allocation = objects_find_allocation(pointer);
    const char *why_not = !call_does(call, DOES_ALLOCATE) ? "images are not kept apart from the host"
                          : allocation ? "shared virtual memory is not kept apart from the host"
                          : properties && *properties
                              ? "memory with properties is not kept apart from the host"
                              : obstacle(flags);
    object_unpin(allocation);
    struct host_side *side = why_not ? NULL : calloc(1, sizeof *side);
    count_apart(side || why_not ? why_not : "there was not enough memory");
    if (!side)
        return false;
    *side = (struct host_side){.bytes = pointer, .is_programs = true};
    free(call->notes[TOOL_like]); /* A tool further out may try again. */
    call->notes[TOOL_like] = side;
    CALL_SET(call, flags, flags ^ (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR));
    call_proceed(call);
    return true;
}

void like_note_memory(struct call *call)
{
    struct host_side *side = call->row->made == ARG_MEM ? call->notes[TOOL_like] : NULL;
    const struct host_side *whole =
        call->slot == SLOT_clCreateSubBuffer && call->made ? side_of(CALL_OBJECT(call, buffer)) : NULL;
    if (whole && whole->is_programs && (side = calloc(1, sizeof *side)))
        *side = (struct host_side){.bytes = whole->bytes + call->made->mem.offset, .is_programs = true};
    if (!side || !call->made) {
        free(side);
        return;
    }
    objects_lock();
    call->made->state[TOOL_like] = side;
    objects_unlock();
}

static void CL_CALLBACK free_block(cl_mem buffer, void *block)
{
    (void)buffer;
    free(block);
}

/* The block lasts as long as the buffer, so a pointer that is used after its unmapping harms nothing but the
 * program's result. */
static struct host_side *add_side(struct object *buffer)
{
    uint64_t flags =
        buffer->flags |
        (buffer->made_by == SLOT_clCreateSubBuffer && buffer->parent ? buffer->parent->flags : 0);
    if (flags & CL_MEM_USE_HOST_PTR || obstacle(flags) || buffer->size > SIZE_MAX - PAGE)
        return NULL;
    struct host_side *side = calloc(1, sizeof *side);
    char *block = side ? calloc((size_t)buffer->size + PAGE, 1) : NULL;
    if (!block || BELOW(clSetMemObjectDestructorCallback)(buffer->handle, free_block, block)) {
        free(block);
        free(side);
        return NULL;
    }
    side->bytes = block + PAGE - (uintptr_t)block % PAGE;
    objects_lock();
    if (buffer->state[TOOL_like])
        free(side); /* Another thread was quicker. */
    else
        buffer->state[TOOL_like] = side;
    side = buffer->state[TOOL_like];
    objects_unlock();
    return side;
}

#define EVENTS(call)                                                                           \
    (cl_uint) CALL_NUMBER(call, num_events_in_wait_list), CALL_POINTER(call, event_wait_list), \
        CALL_POINTER(call, event)

/* A sub-buffer may forbid the reading that its buffer allows. */
static cl_int read_to_host(struct call *call, const struct object *buffer, size_t offset, size_t size,
                           void *target)
{
    bool takes_parent = buffer->flags & CL_MEM_HOST_WRITE_ONLY;
    return BELOW(clEnqueueReadBuffer)(
        CALL_POINTER(call, command_queue), takes_parent ? buffer->parent->handle : buffer->handle,
        (cl_bool)CALL_NUMBER(call, blocking_map), offset + (takes_parent ? (size_t)buffer->mem.offset : 0),
        size, target, EVENTS(call));
}

/* The driver gets a mapping that is not valid, and refuses it in its own way. */
static bool is_valid_mapping(const struct call *call, const struct object *buffer)
{
    uint64_t flags = CALL_NUMBER(call, map_flags), offset = CALL_NUMBER(call, offset),
             size = CALL_NUMBER(call, size);
    uint64_t access =
        buffer->flags |
        (buffer->made_by == SLOT_clCreateSubBuffer && buffer->parent ? buffer->parent->flags : 0);
    return size && offset < buffer->size && size <= buffer->size - offset &&
           flags <= CL_MAP_WRITE_INVALIDATE_REGION && !(access & CL_MEM_HOST_NO_ACCESS) &&
           !(access & CL_MEM_HOST_READ_ONLY && flags != CL_MAP_READ) &&
           !(access & CL_MEM_HOST_WRITE_ONLY && flags & CL_MAP_READ);
}

static void add_view(struct host_side *side, struct view *view)
{
    objects_lock();
    view->next = side->views;
    side->views = view;
    objects_unlock();
}

static bool map(struct call *call)
{
    struct object *buffer = CALL_OBJECT(call, buffer);
    if (!object_is_usable(buffer, ARG_MEM) || buffer->mem.type != CL_MEM_OBJECT_BUFFER ||
        buffer->handle != CALL_POINTER(call, buffer) || !is_valid_mapping(call, buffer))
        return false;
    struct host_side *side = side_of(buffer);
    side = side ? side : add_side(buffer);
    struct view *view = side ? calloc(1, sizeof *view) : NULL;
    coverage_add("mappings", view ? NULL : "their buffers could not be kept apart from the host", 1);
    if (!view)
        return false;
    uint64_t flags = CALL_NUMBER(call, map_flags);
    *view = (struct view){NULL, (size_t)CALL_NUMBER(call, offset), (size_t)CALL_NUMBER(call, size),
                          flags != CL_MAP_READ};
    char *pointer = side->bytes + view->offset;
    cl_int status = flags == CL_MAP_WRITE_INVALIDATE_REGION
                        ? read_to_host(call, buffer, view->offset, 1, &unused_byte)
                        : read_to_host(call, buffer, view->offset, view->size, pointer);
    call_answer(call, status, status ? NULL : pointer);
    if (status)
        free(view);
    else
        add_view(side, view);
    return true;
}

static bool unmap(struct call *call)
{
    const struct object *buffer = CALL_OBJECT(call, memobj);
    struct host_side *side = side_of(buffer);
    char *pointer = CALL_POINTER(call, mapped_ptr);
    if (!side)
        return false;
    objects_lock();
    struct view **link = &side->views, *view;
    while ((view = *link) && side->bytes + view->offset != pointer)
        link = &view->next;
    if (view)
        *link = view->next;
    objects_unlock();
    if (!view)
        return false;
    cl_int status = view->is_written ? BELOW(clEnqueueWriteBuffer)(CALL_POINTER(call, command_queue),
                                                                   buffer->handle, CL_FALSE, view->offset,
                                                                   view->size, pointer, EVENTS(call))
                                     : read_to_host(call, buffer, view->offset, 1, &unused_byte);
    call_answer(call, status, NULL);
    if (!status)
        free(view);
    else
        add_view(side, view);
    return true;
}

static bool answer_for_buffer(struct call *call)
{
    const struct host_side *side = side_of(CALL_OBJECT(call, memobj));
    uint64_t name = CALL_NUMBER(call, param_name);
    cl_mem_flags flags = 0;
    cl_uint count = 0;
    if (side && name == CL_MEM_MAP_COUNT) {
        objects_lock();
        for (const struct view *view = side->views; view; view = view->next)
            count++;
        objects_unlock();
        like_answer(call, &count, sizeof count);
    } else if (side && side->is_programs && name == CL_MEM_HOST_PTR) {
        like_answer(call, (const void *)&side->bytes, sizeof side->bytes);
    } else if (side && side->is_programs && name == CL_MEM_FLAGS &&
               !BELOW(clGetMemObjectInfo)(CALL_POINTER(call, memobj), CL_MEM_FLAGS, sizeof flags, &flags,
                                          NULL)) {
        flags = flags & CL_MEM_COPY_HOST_PTR ? flags ^ (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) : flags;
        like_answer(call, &flags, sizeof flags);
    } else {
        return false;
    }
    return true;
}

static bool answer_for_event(struct call *call)
{
    const struct object *event = CALL_OBJECT(call, event);
    if (CALL_NUMBER(call, param_name) != CL_EVENT_COMMAND_TYPE || !object_is_usable(event, ARG_EVENT) ||
        (event->made_by != SLOT_clEnqueueMapBuffer && event->made_by != SLOT_clEnqueueUnmapMemObject))
        return false;
    cl_command_type type =
        event->made_by == SLOT_clEnqueueMapBuffer ? CL_COMMAND_MAP_BUFFER : CL_COMMAND_UNMAP_MEM_OBJECT;
    like_answer(call, &type, sizeof type);
    return true;
}

bool like_handle_memory(struct call *call)
{
    if (!profile_lacks(&like_least, TRAIT_SHARES_MEMORY) || (call->is_own && !call_does(call, DOES_ASK)))
        return false;
    switch (call->slot) {
    case SLOT_clEnqueueMapBuffer: return map(call);
    case SLOT_clEnqueueUnmapMemObject: return unmap(call);
    case SLOT_clGetMemObjectInfo: return answer_for_buffer(call);
    case SLOT_clGetEventInfo: return answer_for_event(call);
    case SLOT_clEnqueueMapImage:
        coverage_add("mappings", "images are not kept apart from the host", 1);
        return false;
    default: return call->row->made == ARG_MEM && create_as_copy(call);
    }
}

void like_forget_memory(struct object *memory)
{
    struct host_side *side = memory->state[TOOL_like];
    for (struct view *view; side && (view = side->views); free(view))
        side->views = view->next;
    free(side);
}

/* A non-blocking mapping for reading is held back like a read (reads.c). A CPU's driver maps the buffer's own
 * memory, where the data mostly is in time, so the program gets a *block* of ours instead. That holds the
 * pattern until the program has waited.
 *
 * A mapping for writing keeps the driver's pointer: its data would have to go back between two of the
 * program's commands. */
#include "tools/guard/contents/parts.h"
#include "tools/model/memory.h"

#include <stdlib.h>

enum { MOST_BLOCKS = 64, MOST_BYTES = 32 << 20, PAGE = 4096 };

/* Guarded by objects_lock. A block lasts as long as its buffer, since commands may still use it after the
 * unmapping has been enqueued. */
static struct block {
    cl_mem buffer; /* NULL if the entry is free */
    char *bytes;
    size_t size;
    void *shown, *drivers; /* the two pointers of its mapping, or NULL */
} blocks[MOST_BLOCKS];
static atomic_size_t block_bytes;

static void CL_CALLBACK free_block(cl_mem buffer, void *entry)
{
    struct block *block = entry;
    (void)buffer;
    objects_lock();
    reads_abandon_inlock(block->shown);
    block_bytes -= block->size;
    free(block->bytes);
    *block = (struct block){0};
    objects_unlock();
}

static struct block *block_of_inlock(cl_mem buffer)
{
    for (struct block *block = blocks; block < blocks + MOST_BLOCKS; block++)
        if (block->buffer == buffer)
            return block;
    return NULL;
}

static struct block *block_for(cl_mem buffer, size_t size)
{
    objects_lock();
    struct block *block = block_of_inlock(buffer);
    const bool is_new = !block && size <= MOST_BYTES - block_bytes && (block = block_of_inlock(NULL));
    if (is_new) {
        *block = (struct block){buffer, malloc(size + 2 * (size_t)PAGE), .size = size};
        block_bytes += size;
    }
    objects_unlock();
    if (is_new && (!block->bytes || BELOW(clSetMemObjectDestructorCallback)(buffer, free_block, block))) {
        free_block(buffer, block);
        return NULL;
    }
    return block;
}

static const char *why_not_to_hold(const struct call *call, struct object *buffer)
{
    if (!object_is_usable(buffer, ARG_MEM) || buffer->mem.type != CL_MEM_OBJECT_BUFFER ||
        memory_root(buffer)->flags & ~(PLAIN_MEMORY_FLAGS | CL_MEM_COPY_HOST_PTR))
        return "they map an image, the program's own memory, or memory with an unknown flag";
    return CALL_NUMBER(call, map_flags) != CL_MAP_READ ? "they are for writing" : NULL;
}

/* Gives the pointer to show, which is aligned as the driver's would be, or NULL. */
static void *hold(const struct call *call, struct block *block)
{
    const size_t size = (size_t)CALL_NUMBER(call, size);
    char *shown = NULL;
    objects_lock();
    if (block && !block->shown && size <= block->size)
        shown = block->shown =
            block->bytes + PAGE - (uintptr_t)block->bytes % PAGE + CALL_NUMBER(call, offset) % PAGE;
    objects_unlock();
    if (!shown) {
        coverage_add("non-blocking mappings", "there was no room to hold them back", 1);
    } else if (!reads_hold_mapping(call, shown)) {
        objects_lock();
        shown = block->shown = NULL;
        objects_unlock();
    }
    return shown;
}

static bool map(struct call *call)
{
    const char *why_not = why_not_to_hold(call, CALL_OBJECT(call, buffer));
    if (why_not) {
        coverage_add("non-blocking mappings", why_not, 1);
        return false;
    }
    struct block *block = block_for(CALL_POINTER(call, buffer), (size_t)CALL_NUMBER(call, size));
    void *shown = hold(call, block);
    if (!shown)
        return false;
    call_proceed(call);
    objects_lock();
    block->shown = call->has_failed ? NULL : shown;
    block->drivers = (void *)(uintptr_t)call->result;
    reads_note_answer_inlock(call, block->drivers);
    objects_unlock();
    if (!call->has_failed)
        call_answer(call, CL_SUCCESS, shown);
    return true;
}

static bool unmap(struct call *call)
{
    void *shown = CALL_POINTER(call, mapped_ptr);
    objects_lock();
    struct block *block = block_of_inlock(CALL_POINTER(call, memobj));
    const bool is_ours = shown && block && block->shown == shown;
    objects_unlock();
    if (!is_ours)
        return false;
    CALL_SET(call, mapped_ptr, block->drivers);
    call_proceed(call);
    objects_lock();
    block->shown = call->has_failed ? shown : NULL;
    objects_unlock();
    return true;
}

bool mapped_around(struct call *call)
{
    if (call->slot == SLOT_clEnqueueUnmapMemObject)
        return block_bytes && unmap(call);
    const bool is_sized = CALL_NUMBER(call, size) || CALL_HAS(call, region);
    return call_does(call, DOES_MAP) && call->command && !call_blocks(call) && is_sized && map(call);
}

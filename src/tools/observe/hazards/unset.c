/* The rule `never-written`: the host reads back memory that no command can have written. */
#include "tools/observe/hazards/parts.h"

static bool is_made_empty(const struct call *call)
{
    const cl_properties *properties = CALL_POINTER(call, properties);
    if (call->made->flags & ~PLAIN_MEMORY_FLAGS ||
        (call->made->parent && call->made->parent->kind == ARG_MEM))
        return false;
    switch (call->slot) {
    case SLOT_clCreateBuffer:
    case SLOT_clCreateBufferWithProperties:
    case SLOT_clCreateImage:
    case SLOT_clCreateImage2D:
    case SLOT_clCreateImage3D:
    case SLOT_clCreateImageWithProperties:
    case SLOT_clSVMAlloc:
    case SLOT_clDeviceMemAllocINTEL: return !properties || !*properties;
    default: return false;
    }
}

void unset_made(const struct call *call)
{
    if (!is_made_empty(call))
        return;
    objects_lock();
    struct memory_notes *notes = notes_of_inlock(call->made);
    if (notes) {
        notes->was_made_empty = true;
        notes->written_from = UINT64_MAX;
    }
    objects_unlock();
}

/* Memory with CL_MEM_ALLOC_HOST_PTR is often mapped only to get pinned memory for other transfers. */
static bool brings_to_host(const struct call *call, const struct access *access)
{
    const struct command *command = call->command;
    if (call_does(call, DOES_MAP))
        return (CALL_NUMBER(call, map_flags) | CALL_NUMBER(call, flags)) == CL_MAP_READ &&
               !(access->memory->flags & CL_MEM_ALLOC_HOST_PTR);
    return call_does(call, DOES_READ) || (CALL_HAS(call, dst_ptr) && access == command->accesses &&
                                          command->access_count == 2 && !access[1].memory);
}

static void report_inlock(struct call *call, const struct access *access)
{
    struct cause cause;
    cause_begin(&cause, "never-written", call_place(call));
    cause.is_warning = true;
    cause_say(&cause, "%s brings the host %llu %s of ", api_name(call->slot),
              (unsigned long long)range_size(&access->range), access->memory->size ? "bytes" : "pixels");
    object_add_name(&cause.message, access->named);
    cause_say(&cause,
              " that nothing has written; new memory holds no particular value, so fill or write it first");
    cause_point_to_object(&cause, access->memory);
    cause_log(&cause, NULL);
}

void unset_enqueued_inlock(struct call *call, const struct access *access, struct memory_notes *notes)
{
    const uint64_t start = access->range.start, end = range_end(&access->range);
    if (!notes->was_made_empty || (start >= notes->written_from && end <= notes->written_to))
        return;
    const bool is_read_back = brings_to_host(call, access);
    /* A command that is enqueued later may still come first, if a user event holds this one. */
    if (is_read_back && access->is_exact && (end <= notes->written_from || start >= notes->written_to) &&
        !accesses_are_incomplete() && !order_is_held_inlock(call->command))
        report_inlock(call, access);
    /* That a kernel only reads a buffer may have been concluded from its flags, which can be wrong. */
    if (access->mode & ACCESS_WRITES || (call_does(call, DOES_MAP) && !is_read_back) ||
        (access->argument >= 0 && (access->named->flags | access->memory->flags) & CL_MEM_READ_ONLY)) {
        notes->written_from = start < notes->written_from ? start : notes->written_from;
        notes->written_to = end > notes->written_to ? end : notes->written_to;
    }
}

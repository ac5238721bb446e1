#include "tools/model/accesses.h"

#include "tools/model/commands.h"
#include "tools/model/memory.h"
#include "tools/model/signature.h"

#include <stdlib.h>

static const uint64_t whole_image = (uint64_t)1 << 62;

/* The list doubles whenever its length reaches a power of two. */
static void add(struct command *command, struct access access)
{
    unsigned count = command->access_count;
    if (!access.range.length || !access.range.rows || !access.range.slices || !access.mode)
        return;
    if (!count) {
        command->accesses = command->few_accesses;
    } else if (count == COUNT_OF(command->few_accesses) || (count >= 8 && !(count & (count - 1)))) {
        struct access *longer = malloc((count < 8 ? 8 : 2 * count) * sizeof *longer);
        if (!longer)
            return;
        memcpy(longer, command->accesses, count * sizeof *longer);
        if (command->accesses != command->few_accesses)
            free(command->accesses);
        command->accesses = longer;
    }
    object_pin(access.memory);
    object_pin(access.named);
    command->accesses[command->access_count++] = access;
}

void accesses_forget(struct command *command)
{
    while (command->access_count) {
        const struct access *access = &command->accesses[--command->access_count];
        object_unpin(access->memory);
        object_unpin(access->named);
    }
    if (command->accesses != command->few_accesses)
        free(command->accesses);
    command->accesses = NULL;
}

/* All of an object. An image's place in its buffer is not followed, so that is all of the buffer. */
static struct access whole_of(struct object *named, unsigned mode)
{
    const struct object *extent = named;
    while (!extent->size && extent->parent && extent->parent->kind == ARG_MEM)
        extent = extent->parent;
    struct range range = range_of(extent->mem.offset, extent->size ? extent->size : whole_image);
    return (struct access){memory_root(named), named, range, mode, false, -1};
}

static void add_object(struct command *command, struct object *named, struct range range, unsigned mode)
{
    if (!named || named->kind != ARG_MEM)
        return;
    struct access access = whole_of(named, mode);
    access.is_exact = named->size || (named == access.memory && !named->mem.has_levels);
    range.start += named->mem.offset;
    if (access.is_exact)
        access.range = range;
    add(command, access);
}

static void add_pointer(struct command *command, const void *pointer, struct range range, unsigned mode)
{
    struct object *allocation = objects_find_allocation(pointer);
    range.start += (uintptr_t)pointer - (allocation ? (uintptr_t)allocation->handle : 0);
    if (pointer)
        add(command, (struct access){allocation, allocation, range, mode, true, -1});
    object_unpin(allocation);
}

/* A pitch of 0 means that there are no gaps. */
static struct range box(const size_t *origin, const size_t *region, uint64_t unit, uint64_t row_pitch,
                        uint64_t slice_pitch)
{
    struct range range = {0, region[0] * unit, region[1], row_pitch, region[2], slice_pitch};
    range.row_pitch = row_pitch ? row_pitch : range.length;
    range.slice_pitch = slice_pitch ? slice_pitch : range.row_pitch * range.rows;
    if (origin)
        range.start = origin[0] + origin[1] * range.row_pitch + origin[2] * range.slice_pitch;
    bool has_gaps = (range.rows > 1 && range.row_pitch != range.length) ||
                    (range.slices > 1 && range.slice_pitch != range.length * range.rows);
    return has_gaps ? range : range_of(range.start, range.length * range.rows * range.slices);
}

/* The parameters that describe one side of a transfer. Those that a function lacks read as 0. */
struct side {
    enum api_parameter buffer, image, offset, origin, row_pitch, slice_pitch;
};
#define SIDE(buffer, image, offset, origin, row_pitch, slice_pitch)                    \
    {                                                                                  \
        PARAMETER_##buffer, PARAMETER_##image, PARAMETER_##offset, PARAMETER_##origin, \
            PARAMETER_##row_pitch, PARAMETER_##slice_pitch                             \
    }
static const struct side only_side =
                             SIDE(buffer, image, offset, buffer_origin, buffer_row_pitch, buffer_slice_pitch),
                         source_side = SIDE(src_buffer, src_image, src_offset, src_origin, src_row_pitch,
                                            src_slice_pitch),
                         target_side = SIDE(dst_buffer, dst_image, dst_offset, dst_origin, dst_row_pitch,
                                            dst_slice_pitch);

static void add_side(const struct call *call, struct command *command, const struct side *side, unsigned mode)
{
    const size_t *region = CALL_POINTER(call, region),
                 *origin = call_pointer(call, call_position(call, side->origin));
    struct object *image = call->objects[call_position(call, side->image)];
    struct object *buffer = call->objects[call_position(call, side->buffer)];
    if (image && region)
        add_object(
            command, image,
            box(origin ? origin : CALL_POINTER(call, origin), region, 1, IMAGE_ROW_PITCH, IMAGE_SLICE_PITCH),
            mode);
    else if (origin && region)
        add_object(command, buffer,
                   box(origin, region, 1, call->words[call_position(call, side->row_pitch)],
                       call->words[call_position(call, side->slice_pitch)]),
                   mode);
    else if (buffer)
        add_object(command, buffer,
                   range_of(call->words[call_position(call, side->offset)], call_bytes(call)), mode);
}

struct range accesses_host_range(const struct call *call)
{
    const size_t *region = CALL_POINTER(call, region), *mapped_row = CALL_POINTER(call, image_row_pitch),
                 *mapped_slice = CALL_POINTER(call, image_slice_pitch);
    const struct object *image = CALL_OBJECT(call, image);
    if (!region || !region[0] || !region[1] || !region[2])
        return range_of(0, CALL_NUMBER(call, size));
    uint64_t row_pitch = mapped_row ? *mapped_row
                                    : CALL_NUMBER(call, host_row_pitch) + CALL_NUMBER(call, row_pitch) +
                                          CALL_NUMBER(call, input_row_pitch);
    uint64_t slice_pitch = mapped_slice
                               ? *mapped_slice
                               : CALL_NUMBER(call, host_slice_pitch) + CALL_NUMBER(call, slice_pitch) +
                                     CALL_NUMBER(call, input_slice_pitch);
    if (image && image->mem.type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch)
        row_pitch = slice_pitch;
    return box(CALL_POINTER(call, host_origin), region, call_bytes(call) / region[0] / region[1] / region[2],
               row_pitch, slice_pitch);
}

static void add_transfer(const struct call *call, struct command *command)
{
    const void *shared = call_pointer(call, call_position_of_kind(call, ARG_SVM));
    const struct range bytes = range_of(0, CALL_NUMBER(call, size));
    bool gives_content =
        !((CALL_NUMBER(call, map_flags) | CALL_NUMBER(call, flags)) & CL_MAP_WRITE_INVALIDATE_REGION);
    unsigned mode = call_command_does(call, DOES_WRITE | DOES_FILL) ||
                            (call_command_does(call, DOES_MAP) && !gives_content)
                        ? ACCESS_WRITES
                        : ACCESS_READS;
    if (call_command_does(call, DOES_COPY)) {
        add_side(call, command, &source_side, ACCESS_READS);
        add_pointer(command, CALL_POINTER(call, src_ptr), bytes, ACCESS_READS);
        add_side(call, command, &target_side, ACCESS_WRITES);
        add_pointer(command, CALL_POINTER(call, dst_ptr), bytes, ACCESS_WRITES);
    } else if (shared) {
        add_pointer(command, shared, bytes, mode);
    } else {
        add_side(call, command, &only_side, mode);
        if (call_command_does(call, DOES_MAP))
            add_pointer(command, (const void *)(uintptr_t)call->result, accesses_host_range(call),
                        ACCESS_WRITES);
        else if (!call_command_does(call, DOES_FILL))
            add_pointer(command, CALL_POINTER(call, ptr), accesses_host_range(call),
                        mode ^ (ACCESS_READS | ACCESS_WRITES));
    }
}

/* Undoing a mapping for writing is what writes the memory. */
static void add_unmapping(const struct call *call, struct command *command)
{
    const void *pointer;
    struct object *named = memory_unmapped_by(call, &pointer);
    objects_lock();
    const struct mapping *mapping = named ? memory_mapping_inlock(named, pointer) : NULL;
    if (mapping && mapping->flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) {
        struct access access = whole_of(named, ACCESS_WRITES);
        if ((access.is_exact = named->size != 0))
            access.range = range_of(named->mem.offset + mapping->offset, mapping->size);
        add(command, access);
    }
    objects_unlock();
    object_unpin(named);
}

/* A sub-buffer or an image inherits the flags that it does not state. */
static unsigned mode_of_flags(const struct object *memory)
{
    const uint64_t stated = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
    while (!(memory->flags & stated) && memory->parent && memory->parent->kind == ARG_MEM)
        memory = memory->parent;
    return memory->flags & CL_MEM_READ_ONLY    ? ACCESS_READS
           : memory->flags & CL_MEM_WRITE_ONLY ? ACCESS_WRITES
                                               : ACCESS_READS | ACCESS_WRITES;
}

static void add_arguments(struct command *command, struct object *kernel)
{
    const struct signature *signature = signature_of(kernel, tools_need(NEEDS_SIGNATURES));
    objects_lock();
    for (unsigned i = 0; i < kernel->kernel.argument_count; i++) {
        struct object *named = kernel->kernel.arguments[i].object;
        const struct parameter *parameter = i < signature->count ? &signature->parameters[i] : NULL;
        if (!named || (named->kind != ARG_MEM && named->kind != ARG_SVM) || !object_is_alive(named) ||
            (parameter && parameter->space == CL_KERNEL_ARG_ADDRESS_PRIVATE &&
             parameter->access == CL_KERNEL_ARG_ACCESS_NONE))
            continue;
        struct access access = whole_of(named, mode_of_flags(named));
        if (parameter)
            access.mode = parameter->is_use_known ? parameter->use : access.mode & parameter->use;
        access.argument = (int)i;
        add(command, access);
    }
    objects_unlock();
}

static void add_list(const struct call *call, struct command *command)
{
    unsigned position = call_position_of_kind(call, ARG_MEMS);
    const cl_mem *handles = call_pointer(call, position);
    for (size_t i = 0; handles && i < call->words[position - 1]; i++) {
        struct object *named = objects_find(handles[i]);
        if (named && named->kind == ARG_MEM)
            add(command, whole_of(named, ACCESS_READS | ACCESS_WRITES));
        object_unpin(named);
    }
}

static void add_recorded(struct command *command, const struct object *buffer)
{
    if (!buffer || buffer->kind != ARG_COMMAND_BUFFER || buffer->command_buffer.is_changed)
        return;
    objects_lock();
    for (const struct command *recorded = buffer->command_buffer.oldest; recorded; recorded = recorded->newer)
        for (unsigned i = 0; i < recorded->access_count; i++)
            add(command, recorded->accesses[i]);
    objects_unlock();
}

void accesses_note(const struct call *call, struct command *command)
{
    if (call->slot == SLOT_clEnqueueCommandBufferKHR)
        add_recorded(command, CALL_OBJECT(call, command_buffer));
    else if (command->kernel)
        add_arguments(command, command->kernel);
    else if (call_command_does(call, DOES_MOVE_BYTES))
        add_transfer(call, command);
    else if (call->slot == SLOT_clEnqueueNativeKernel)
        add_list(call, command);
    else
        add_unmapping(call, command);
}

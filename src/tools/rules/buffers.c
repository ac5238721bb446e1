/* Rules for commands on buffers, and those that all memory objects share. */
#include "tools/rules/inquiry.h"

static const struct object *as_buffer(const struct object *memory)
{
    return memory && memory->mem.type == CL_MEM_OBJECT_BUFFER ? memory : NULL;
}

#define BUFFER(name) as_buffer(HELD(name, ARG_MEM))

static cl_int kind_of_memory(struct inquiry *q)
{
    for (unsigned i = 0; i < q->call->row->parameter_count; i++) {
        const struct object *memory = held(q->call->objects[i], ARG_MEM);
        enum api_parameter name = q->call->row->names[i];
        if (!memory || !memory->mem.type || q->call->row->kinds[i] != ARG_MEM || name == PARAMETER_memobj)
            continue;
        bool wants_image =
            name == PARAMETER_image || name == PARAMETER_src_image || name == PARAMETER_dst_image;
        const char *wanted = wants_image ? "an image" : name == PARAMETER_pipe ? "a pipe" : "a buffer";
        const char *given = is_image(memory) ? "an image" : as_buffer(memory) ? "a buffer" : "a pipe";
        if (strcmp(wanted, given) == 0)
            continue;
        cause_point_to_object(q->cause, memory);
        return dangerous(q, CL_INVALID_MEM_OBJECT, "%s is %s, which is %s and not %s", parameter_name(q, i),
                         name_of(q, memory), given, wanted);
    }
    return CL_SUCCESS;
}

cl_int check_range(struct inquiry *q, const struct object *buffer, number offset, number size)
{
    /* A buffer that was imported without a size has one that only the driver knows. */
    if (!as_buffer(buffer) || !buffer->size || sum(offset, size) <= buffer->size)
        return CL_SUCCESS;
    cause_point_to_object(q->cause, buffer);
    return dangerous(
        q, CL_INVALID_VALUE, "the %llu bytes from %llu to %llu go past the end of %s, a %s of %llu bytes",
        size, offset, sum(offset, size), name_of(q, buffer),
        buffer->made_by == SLOT_clCreateSubBuffer ? "sub-buffer" : "buffer", (number)buffer->size);
}

static cl_int out_of_bounds(struct inquiry *q)
{
    if (!HAS(size) || !call_command_does(q->call, DOES_MOVE_BYTES))
        return CL_SUCCESS;
    bool is_broken = check_range(q, BUFFER(buffer), NUMBER(offset), NUMBER(size)) ||
                     check_range(q, BUFFER(src_buffer), NUMBER(src_offset), NUMBER(size)) ||
                     check_range(q, BUFFER(dst_buffer), NUMBER(dst_offset), NUMBER(size));
    return is_broken ? CL_INVALID_VALUE : CL_SUCCESS;
}

/* Newer versions of OpenCL allow most empty transfers. */
static cl_int empty_transfer(struct inquiry *q)
{
    if (!HAS(size) || NUMBER(size) ||
        !call_does(q->call, q->status == CL_INVALID_VALUE ? DOES_MOVE_BYTES : DOES_MAP))
        return CL_SUCCESS;
    return broken(q, CL_INVALID_VALUE, "size is 0, which %s",
                  call_does(q->call, DOES_MAP) ? "a mapping may not have" : "this driver does not allow");
}

static cl_int empty_region(struct inquiry *q)
{
    size_t region[3];
    if (!TRIPLE(region, region) || (region[0] && region[1] && region[2]))
        return CL_SUCCESS;
    return broken(q, CL_INVALID_VALUE,
                  "region is %s, but each of the three must be at least 1, also where it is not used",
                  name_of_sizes(q, region, 3));
}

/* One side of a rectangular transfer, with the pitches that 0 stands for worked out. */
struct rectangle {
    const char *side;
    const struct object *buffer; /* NULL for the host */
    size_t origin[3], region[3];
    number row, slice;
};

#define SIDE(side, memory)                                                              \
    {                                                                                   \
#side, memory, {0 }, {0 }, NUMBER(side##_row_pitch), NUMBER(side##_slice_pitch) \
    }

static bool read_rectangles(const struct inquiry *q, struct rectangle sides[2])
{
    if (HAS(host_origin)) {
        sides[0] = (struct rectangle)SIDE(buffer, BUFFER(buffer));
        sides[1] = (struct rectangle)SIDE(host, NULL);
    } else if (HAS(src_row_pitch)) {
        sides[0] = (struct rectangle)SIDE(src, BUFFER(src_buffer));
        sides[1] = (struct rectangle)SIDE(dst, BUFFER(dst_buffer));
    } else {
        return false;
    }
    unsigned first = call_position_of_kind(q->call, ARG_TRIPLE);
    for (unsigned i = 0; i < 2; i++) {
        struct rectangle *side = &sides[i];
        if (!read_triple(q, first + i, side->origin) || !TRIPLE(region, side->region) || !side->region[0] ||
            !side->region[1] || !side->region[2])
            return false;
        side->row = side->row ? side->row : side->region[0];
        side->slice = side->slice ? side->slice : product(side->row, side->region[1]);
    }
    return true;
}

static number rectangle_start(const struct rectangle *side)
{
    return sum(sum(product(side->origin[2], side->slice), product(side->origin[1], side->row)),
               side->origin[0]);
}

static number rectangle_extent(const struct rectangle *side)
{
    return sum(sum(product(side->region[2] - 1, side->slice), product(side->region[1] - 1, side->row)),
               side->region[0]);
}

static cl_int rectangle_pitch(struct inquiry *q)
{
    struct rectangle sides[2];
    for (unsigned i = 0, count = read_rectangles(q, sides) ? 2 : 0; i < count; i++) {
        const struct rectangle *side = &sides[i];
        if (side->row < side->region[0])
            return broken(q, CL_INVALID_VALUE,
                          "%s_row_pitch is %llu, less than the %zu bytes of a row of the region", side->side,
                          side->row, side->region[0]);
        /* The specification has worded the rule about multiples in two ways. */
        if (side->slice < product(side->row, side->region[1]) || (!q->is_before && side->slice % side->row))
            return broken(
                q, CL_INVALID_VALUE,
                "%s_slice_pitch is %llu, but must be a multiple of the row pitch, %llu, and at least %llu",
                side->side, side->slice, side->row, product(side->row, side->region[1]));
    }
    return CL_SUCCESS;
}

static cl_int rectangle_out_of_bounds(struct inquiry *q)
{
    struct rectangle sides[2];
    for (unsigned i = 0, count = read_rectangles(q, sides) ? 2 : 0; i < count; i++)
        if (check_range(q, sides[i].buffer, rectangle_start(&sides[i]), rectangle_extent(&sides[i])))
            return broken(q, CL_INVALID_VALUE,
                          "; the region is %s at %s, with a row pitch of %llu and a slice pitch of %llu",
                          name_of_sizes(q, sides[i].region, 3), name_of_sizes(q, sides[i].origin, 3),
                          sides[i].row, sides[i].slice);
    return CL_SUCCESS;
}

static const struct object *whole_buffer(const struct object *buffer)
{
    return buffer->made_by == SLOT_clCreateSubBuffer && buffer->parent ? buffer->parent : buffer;
}

static cl_int copy_overlap(struct inquiry *q)
{
    const struct object *source = BUFFER(src_buffer), *target = BUFFER(dst_buffer);
    if (!source || !target || whole_buffer(source) != whole_buffer(target))
        return CL_SUCCESS;
    number from = NUMBER(src_offset), to = NUMBER(dst_offset), size = NUMBER(size);
    struct rectangle sides[2];
    /* Rectangles whose spans overlap may still interleave, so they need the driver's word. */
    if (q->status == CL_MEM_COPY_OVERLAP && read_rectangles(q, sides))
        from = rectangle_start(&sides[0]), to = rectangle_start(&sides[1]),
        size = rectangle_extent(&sides[0]);
    from = sum(from, source->mem.offset), to = sum(to, target->mem.offset);
    if (from >= sum(to, size) || to >= sum(from, size))
        return CL_SUCCESS;
    return dangerous(q, CL_MEM_COPY_OVERLAP,
                     "the copy of %llu bytes would overlap itself: it reads bytes %llu to %llu of %s, and "
                     "writes %llu to %llu",
                     size, from, sum(from, size), name_of(q, whole_buffer(source)), to, sum(to, size));
}

static cl_int fill_pattern(struct inquiry *q)
{
    number size = NUMBER(pattern_size);
    if (!HAS(pattern_size))
        return CL_SUCCESS;
    if (!size || size > 128 || size & (size - 1))
        return dangerous(q, CL_INVALID_VALUE,
                         "pattern_size is %llu, and must be 1, 2, 4, 8, 16, 32, 64 or 128", size);
    if (NUMBER(svm_ptr) % size)
        return broken(q, CL_INVALID_VALUE, "svm_ptr is not aligned to pattern_size, which is %llu", size);
    if (NUMBER(offset) % size || NUMBER(size) % size)
        return broken(q, CL_INVALID_VALUE, "%s is %llu, which is not a multiple of pattern_size, %llu",
                      NUMBER(size) % size ? "size" : "offset",
                      NUMBER(size) % size ? NUMBER(size) : NUMBER(offset), size);
    return CL_SUCCESS;
}

static number map_flags(const struct inquiry *q)
{
    return q->call->words[call_position_of_kind(q->call, ARG_MAP_FLAGS)];
}

static cl_int host_access(struct inquiry *q)
{
    const struct object *memory = HAS(image) ? HELD(image, ARG_MEM) : HELD(buffer, ARG_MEM);
    bool reads = call_does(q->call, DOES_READ) || map_flags(q) & CL_MAP_READ;
    bool writes =
        call_does(q->call, DOES_WRITE) || map_flags(q) & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION);
    if (!memory || (!reads && !writes))
        return CL_SUCCESS;
    /* A sub-buffer that says nothing of the host's access has its buffer's. */
    if (!(memory->flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY)))
        memory = whole_buffer(memory);
    number against_reading = reads ? memory->flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY) : 0;
    number against =
        against_reading | (writes ? memory->flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY) : 0);
    if (!against)
        return CL_SUCCESS;
    cause_point_to_object(q->cause, memory);
    return broken(q, CL_INVALID_OPERATION, "%s was made with %s, so the host may not %s it",
                  name_of(q, memory), name_of_value(q, ARG_MEM_FLAGS, against),
                  against_reading ? "read" : "write");
}

static cl_int command_flags(struct inquiry *q)
{
    number map = map_flags(q),
           migration = q->call->words[call_position_of_kind(q->call, ARG_MIGRATION_FLAGS)];
    if (map & CL_MAP_WRITE_INVALIDATE_REGION && map & (CL_MAP_READ | CL_MAP_WRITE))
        return broken(q, CL_INVALID_VALUE, "the flags %s exclude each other",
                      name_of_value(q, ARG_MAP_FLAGS, map));
    number unknown = (map & ~(number)(2 * CL_MAP_WRITE_INVALIDATE_REGION - 1)) |
                     (migration & ~(number)(2 * CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED - 1));
    if (unknown && q->status == CL_INVALID_VALUE)
        return broken(q, CL_INVALID_VALUE,
                      "the flags have the bits 0x%llx, which core OpenCL does not define for %s", unknown,
                      q->call->row->name);
    return CL_SUCCESS;
}

static cl_int mapped_twice(struct inquiry *q)
{
    const struct object *buffer =
        IS(clEnqueueMapBuffer) && q->status == CL_INVALID_OPERATION ? BUFFER(buffer) : NULL;
    cl_int status = CL_SUCCESS;
    objects_lock();
    for (const struct mapping *other = buffer ? buffer->mem.mappings : NULL; other && !status;
         other = other->next) {
        if (!((other->flags | map_flags(q)) & ~(number)CL_MAP_READ) ||
            NUMBER(offset) >= other->offset + other->size ||
            other->offset >= sum(NUMBER(offset), NUMBER(size)))
            continue;
        cause_point_to(q->cause, other->place, "it was mapped");
        status = broken(q, q->status,
                        "bytes %llu to %llu of %s are still mapped, and mappings for writing may not overlap",
                        (number)other->offset, sum(other->offset, other->size), name_of(q, buffer));
    }
    objects_unlock();
    return status;
}

static cl_int not_mapped(struct inquiry *q)
{
    const struct object *memory = HAS(mapped_ptr) ? HELD(memobj, ARG_MEM) : NULL;
    if (!memory)
        return CL_SUCCESS;
    uintptr_t pointer = (uintptr_t)POINTER(mapped_ptr);
    bool is_mapped = false;
    number count = 0, inside = 0;
    objects_lock();
    for (const struct mapping *mapping = memory->mem.mappings; mapping && !is_mapped;
         mapping = mapping->next, count++) {
        is_mapped = (uintptr_t)mapping->pointer == pointer;
        inside = pointer - (uintptr_t)mapping->pointer < mapping->size ? pointer - (uintptr_t)mapping->pointer
                                                                       : inside;
    }
    const struct place *unmapped_at = memory->mem.unmapped_at;
    objects_unlock();
    if (is_mapped)
        return CL_SUCCESS;
    cause_point_to(q->cause, unmapped_at, "it was last unmapped");
    cause_point_to_object(q->cause, memory);
    return dangerous(q, CL_INVALID_VALUE, "mapped_ptr is not a pointer that %s gave for %s: %s",
                     is_image(memory) ? "clEnqueueMapImage" : "clEnqueueMapBuffer", name_of(q, memory),
                     inside  ? phrase(q, "it points %llu bytes into a mapping", inside)
                     : count ? "its mappings are elsewhere"
                             : "it was never mapped, or is already unmapped");
}

const struct rule buffer_rules[] = {RULE("kind-of-memory", kind_of_memory),
                                    RULE("out-of-bounds", out_of_bounds),
                                    RULE("empty-transfer", empty_transfer),
                                    RULE("empty-region", empty_region),
                                    RULE("rectangle-pitch", rectangle_pitch),
                                    RULE("rectangle-out-of-bounds", rectangle_out_of_bounds),
                                    RULE("copy-overlap", copy_overlap),
                                    RULE("fill-pattern", fill_pattern),
                                    RULE("host-access", host_access),
                                    RULE("command-flags", command_flags),
                                    RULE_AFTER("mapped-twice", mapped_twice),
                                    RULE("not-mapped", not_mapped),
                                    END_OF_RULES};

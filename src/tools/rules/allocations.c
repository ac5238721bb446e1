/* Rules for making memory objects: their flags, their size, sub-buffers and pipes. */
#include "tools/rules/inquiry.h"

enum {
    KERNEL_ACCESS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
    HOST_ACCESS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    HOST_POINTER = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
    SVM_ONLY = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS,
};

static number memory_flags(const struct inquiry *q)
{
    return q->call->words[call_position_of_kind(q->call, ARG_MEM_FLAGS)];
}

static const char *name_of_flags(struct inquiry *q, number flags)
{
    return name_of_value(q, ARG_MEM_FLAGS, flags);
}

static cl_int conflicting_flags(struct inquiry *q)
{
    static const number exclusive[] = {KERNEL_ACCESS, HOST_ACCESS,
                                       CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR,
                                       CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR};
    for (size_t i = 0; i < COUNT_OF(exclusive); i++) {
        number given = memory_flags(q) & exclusive[i];
        if (given & (given - 1))
            return broken(q, CL_INVALID_VALUE, "the flags %s exclude each other", name_of_flags(q, given));
    }
    return CL_SUCCESS;
}

/* Extensions define further bits, so only a refusal shows that one is wrong. */
static cl_int misplaced_flags(struct inquiry *q)
{
    number allowed = IS(clSVMAlloc)     ? KERNEL_ACCESS | SVM_ONLY
                     : IS(clCreatePipe) ? CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS
                     : IS(clCreateSubBuffer)
                         ? KERNEL_ACCESS | HOST_ACCESS
                         : KERNEL_ACCESS | HOST_ACCESS | HOST_POINTER | CL_MEM_KERNEL_READ_AND_WRITE;
    number others = memory_flags(q) & ~allowed;
    if (!others || (q->status != CL_INVALID_VALUE && q->status != CL_INVALID_HOST_PTR && !IS(clSVMAlloc)))
        return CL_SUCCESS;
    return broken(q, CL_INVALID_VALUE, "core OpenCL does not allow %s in the flags of %s",
                  name_of_flags(q, others), q->call->row->name);
}

static cl_int host_pointer(struct inquiry *q)
{
    number takes = memory_flags(q) & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    if (!HAS(host_ptr) || !takes == !POINTER(host_ptr))
        return CL_SUCCESS;
    if (takes)
        return dangerous(q, CL_INVALID_HOST_PTR, "flags has %s, but host_ptr is NULL",
                         name_of_flags(q, takes));
    return broken(q, CL_INVALID_HOST_PTR,
                  "host_ptr is given, but flags has neither CL_MEM_COPY_HOST_PTR nor CL_MEM_USE_HOST_PTR");
}

static bool read_region(const struct inquiry *q, cl_buffer_region *region)
{
    return IS(clCreateSubBuffer) && NUMBER(buffer_create_type) == CL_BUFFER_CREATE_TYPE_REGION &&
           POINTER(buffer_create_info) && os_read_memory(region, POINTER(buffer_create_info), sizeof *region);
}

static cl_int empty_buffer(struct inquiry *q)
{
    cl_buffer_region region;
    if (read_region(q, &region) ? region.size != 0 : !call_does(q->call, DOES_ALLOCATE) || NUMBER(size))
        return CL_SUCCESS;
    return broken(q, CL_INVALID_BUFFER_SIZE, "the size is 0, and OpenCL has no empty buffers");
}

static cl_int check_allocation(struct inquiry *q, const char *subject, number size, cl_int status)
{
    number most;
    if (!size || !ask_limit(q, CL_DEVICE_MAX_MEM_ALLOC_SIZE, &most) || size <= most)
        return CL_SUCCESS;
    const char *owner = whose(q, NEED(CL_DEVICE_MAX_MEM_ALLOC_SIZE, size), &most);
    return broken(q, status,
                  "%s is %llu bytes, and %s allocates at most %llu at once (CL_DEVICE_MAX_MEM_ALLOC_SIZE)",
                  subject, size, owner, most);
}

static bool is_out_of_memory(const struct inquiry *q)
{
    return q->status == CL_MEM_OBJECT_ALLOCATION_FAILURE || q->status == CL_OUT_OF_RESOURCES ||
           q->status == CL_OUT_OF_HOST_MEMORY;
}

/* Some drivers allocate at a buffer's first use, and fail only then. */
static cl_int buffer_too_large(struct inquiry *q)
{
    if (call_does(q->call, DOES_ALLOCATE))
        return check_allocation(q, "the size", NUMBER(size),
                                is_out_of_memory(q) ? q->status : CL_INVALID_BUFFER_SIZE);
    for (unsigned i = 0; is_out_of_memory(q) && i < q->call->row->parameter_count; i++) {
        const struct object *buffer = held(q->call->objects[i], ARG_MEM);
        if (buffer && check_allocation(q, name_of(q, buffer), buffer->size, q->status)) {
            cause_point_to_object(q->cause, buffer);
            return q->status;
        }
    }
    return CL_SUCCESS;
}

static cl_int buffer_past_allocation(struct inquiry *q)
{
    bool takes_memory = call_does(q->call, DOES_ALLOCATE) && memory_flags(q) & CL_MEM_USE_HOST_PTR;
    struct object *allocation =
        takes_memory && POINTER(host_ptr) ? objects_find_allocation(POINTER(host_ptr)) : NULL;
    number offset = allocation ? NUMBER(host_ptr) - (uintptr_t)allocation->handle : 0;
    cl_int status = CL_SUCCESS;
    if (allocation && sum(offset, NUMBER(size)) > allocation->size) {
        cause_point_to_object(q->cause, allocation);
        status = dangerous(q, CL_INVALID_BUFFER_SIZE,
                           "the buffer's %llu bytes from %llu to %llu go past the end of %s, an allocation "
                           "of %llu bytes",
                           NUMBER(size), offset, sum(offset, NUMBER(size)), name_of(q, allocation),
                           (number)allocation->size);
    }
    object_unpin(allocation);
    return status;
}

struct usage {
    const struct object *context;
    number bytes, count;
};

static void add_usage(struct object *object, void *context)
{
    struct usage *usage = context;
    if (object->size && object->parent == usage->context) { /* which leaves out sub-buffers */
        usage->bytes = sum(usage->bytes, object->size);
        usage->count++;
    }
}

static cl_int out_of_memory(struct inquiry *q)
{
    struct usage usage = {q->context, call_does(q->call, DOES_ALLOCATE) ? NUMBER(size) : 0,
                          call_does(q->call, DOES_ALLOCATE)};
    number total;
    if (!is_out_of_memory(q) || !q->context || !ask_limit(q, CL_DEVICE_GLOBAL_MEM_SIZE, &total))
        return CL_SUCCESS;
    objects_each(add_usage, &usage);
    if (usage.bytes <= total && q->status != CL_MEM_OBJECT_ALLOCATION_FAILURE)
        return CL_SUCCESS;
    return broken(q, q->status,
                  "the driver could not allocate memory: the %llu buffers of %s take %llu bytes, and the "
                  "device has %llu "
                  "for all programs (CL_DEVICE_GLOBAL_MEM_SIZE)",
                  usage.count, name_of(q, q->context), usage.bytes, total);
}

static const struct object *parent_buffer(const struct inquiry *q)
{
    const struct object *buffer = IS(clCreateSubBuffer) ? HELD(buffer, ARG_MEM) : NULL;
    return buffer && buffer->mem.type == CL_MEM_OBJECT_BUFFER ? buffer : NULL;
}

static cl_int nested_sub_buffer(struct inquiry *q)
{
    const struct object *buffer = parent_buffer(q);
    if (!buffer || buffer->made_by != SLOT_clCreateSubBuffer)
        return CL_SUCCESS;
    cause_point_to_object(q->cause, buffer);
    return broken(q, CL_INVALID_MEM_OBJECT,
                  "%s is a sub-buffer itself, and a sub-buffer can only be made of a whole buffer",
                  name_of(q, buffer));
}

static cl_int sub_buffer_flags(struct inquiry *q)
{
    const struct object *buffer = parent_buffer(q);
    if (!buffer)
        return CL_SUCCESS;
    number kernel = buffer->flags & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY),
           host = buffer->flags & HOST_ACCESS;
    number more_kernel = kernel ? memory_flags(q) & KERNEL_ACCESS & ~kernel : 0;
    number more_host = host ? memory_flags(q) & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY) & ~host : 0;
    if (!more_kernel && !more_host)
        return CL_SUCCESS;
    cause_point_to_object(q->cause, buffer);
    return broken(q, CL_INVALID_VALUE, "%s was made with %s, so a sub-buffer of it cannot have %s",
                  name_of(q, buffer), name_of_flags(q, more_kernel ? kernel : host),
                  name_of_flags(q, more_kernel ? more_kernel : more_host));
}

static cl_int sub_buffer_region(struct inquiry *q)
{
    cl_buffer_region region;
    if (IS(clCreateSubBuffer) && NUMBER(buffer_create_type) != CL_BUFFER_CREATE_TYPE_REGION)
        return broken(q, CL_INVALID_VALUE,
                      "buffer_create_type is %s, and must be CL_BUFFER_CREATE_TYPE_REGION",
                      name_of_value(q, ARG_ENUM, NUMBER(buffer_create_type)));
    return read_region(q, &region) ? check_range(q, parent_buffer(q), region.origin, region.size)
                                   : CL_SUCCESS;
}

/* A new sub-buffer must suit one device of its context, and one that is used must suit its queue's. */
static cl_int check_alignment(struct inquiry *q, number origin)
{
    cl_device_id devices[MOST_DEVICES];
    number bits = 0;
    for (unsigned i = 0, count = origin ? devices_of_call(q, devices) : 0; i < count; i++)
        if (!ask_device(devices[i], CL_DEVICE_MEM_BASE_ADDR_ALIGN, &bits) || bits < 8 ||
            origin % (bits / 8) == 0)
            return CL_SUCCESS;
    if (!bits)
        return CL_SUCCESS;
    const char *owner = whose(q, NEED(CL_DEVICE_MEM_BASE_ADDR_ALIGN, origin), &bits);
    return broken(q, CL_MISALIGNED_SUB_BUFFER_OFFSET,
                  "the sub-buffer starts at byte %llu, which is not a multiple of %llu, as %s needs "
                  "(CL_DEVICE_MEM_BASE_ADDR_ALIGN, which is %llu bits)",
                  origin, bits / 8, owner, bits);
}

static cl_int sub_buffer_misaligned(struct inquiry *q)
{
    cl_buffer_region region;
    if (read_region(q, &region))
        return check_alignment(q, region.origin);
    for (unsigned i = 0; q->status == CL_MISALIGNED_SUB_BUFFER_OFFSET && i < q->call->row->parameter_count;
         i++)
        if (held(q->call->objects[i], ARG_MEM) && check_alignment(q, q->call->objects[i]->mem.offset))
            return q->status;
    return CL_SUCCESS;
}

static cl_int pipe_size(struct inquiry *q)
{
    number most = 0;
    if (!IS(clCreatePipe) || !q->context)
        return CL_SUCCESS;
    if (!ask_limit(q, CL_DEVICE_PIPE_MAX_PACKET_SIZE, &most) || !most ||
        devices_lack(q, CL_DEVICE_PIPE_SUPPORT))
        return broken(q, CL_INVALID_OPERATION, "%s has no pipes (CL_DEVICE_PIPE_SUPPORT)",
                      whose(q, NEED(CL_DEVICE_PIPE_SUPPORT), NULL));
    if (NUMBER(pipe_max_packets) && NUMBER(pipe_packet_size) && NUMBER(pipe_packet_size) <= most)
        return CL_SUCCESS;
    return broken(q, CL_INVALID_PIPE_SIZE,
                  "the pipe has %llu packets of %llu bytes, but needs at least one, of 1 to %llu bytes",
                  NUMBER(pipe_max_packets), NUMBER(pipe_packet_size), most);
}

const struct rule allocation_rules[] = {RULE("conflicting-flags", conflicting_flags),
                                        RULE_AFTER("misplaced-flags", misplaced_flags),
                                        RULE("host-pointer", host_pointer),
                                        RULE("empty-buffer", empty_buffer),
                                        LIMIT_RULE("buffer-too-large", buffer_too_large),
                                        RULE("buffer-past-svm-allocation", buffer_past_allocation),
                                        RULE_AFTER("out-of-memory", out_of_memory),
                                        RULE("sub-buffer-of-sub-buffer", nested_sub_buffer),
                                        RULE("sub-buffer-flags", sub_buffer_flags),
                                        RULE("sub-buffer-region", sub_buffer_region),
                                        LIMIT_RULE("sub-buffer-misaligned", sub_buffer_misaligned),
                                        LIMIT_RULE_AFTER("pipe", pipe_size),
                                        END_OF_RULES};

/* Flags, properties and options that core OpenCL does not define. An extension can make a call valid that
 * the core forbids: a buffer that is imported from Android has a size of 0, and its image has no format. So
 * the rules leave a call with such a term to the driver. */
#include "base/span.h"
#include "tools/rules/inquiry.h"

/* The core's enums are all below this, and Khronos gives vendors their ranges above it. */
enum { FIRST_VENDOR_ENUM = 0x2000 };

bool is_core_property(enum api_kind made, uint64_t name)
{
    switch (made) {
    case ARG_CONTEXT: return name == CL_CONTEXT_PLATFORM || name == CL_CONTEXT_INTEROP_USER_SYNC;
    case ARG_QUEUE: return name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_SIZE;
    case ARG_SAMPLER: return name >= CL_SAMPLER_NORMALIZED_COORDS && name <= CL_SAMPLER_FILTER_MODE;
    default: return false;
    }
}

static bool is_unknown_value(enum api_kind kind, uint64_t value)
{
    switch (kind) {
    case ARG_MEM_FLAGS: return value >= 2 * CL_MEM_KERNEL_READ_AND_WRITE;
    case ARG_MAP_FLAGS: return value >= 2 * CL_MAP_WRITE_INVALIDATE_REGION;
    case ARG_MIGRATION_FLAGS: return value >= 2 * CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    case ARG_QUEUE_FLAGS: return value >= 2 * CL_QUEUE_ON_DEVICE_DEFAULT;
    case ARG_ENUM: return value >= FIRST_VENDOR_ENUM;
    default: return false;
    }
}

static bool has_unknown_property(const struct inquiry *q)
{
    struct property properties[16];
    enum api_kind made = q->call->row->made;
    unsigned count = made == ARG_NONE ? 0 : read_properties(q, properties, COUNT_OF(properties));
    for (unsigned i = 0; i < count; i++) {
        enum api_kind kind = properties[i].name == CL_QUEUE_PROPERTIES ? ARG_QUEUE_FLAGS
                             : made == ARG_SAMPLER                     ? ARG_ENUM
                                                                       : ARG_NONE;
        if (!is_core_property(made, properties[i].name) || is_unknown_value(kind, properties[i].value))
            return true;
    }
    return false;
}

/* An image that is made of another, such as a plane of an NV12 image, takes its size from that one. */
static bool has_unknown_description(const struct inquiry *q)
{
    cl_image_desc image;
    if (!POINTER(image_desc) || !os_read_memory(&image, POINTER(image_desc), sizeof image))
        return false;
    struct object *parent = image.buffer ? objects_find(image.buffer) : NULL;
    bool is_of_buffer = parent && parent->kind == ARG_MEM && parent->mem.type == CL_MEM_OBJECT_BUFFER;
    object_unpin(parent);
    return is_unknown_value(ARG_ENUM, image.image_type) || (image.buffer && !is_of_buffer);
}

bool has_unknown_terms(const struct inquiry *q)
{
    const struct call *call = q->call;
    for (unsigned i = 0; i < call->row->parameter_count; i++)
        if (is_unknown_value(call->row->kinds[i], call->words[i]))
            return true;
    return has_unknown_property(q) || has_unknown_description(q);
}

bool has_unknown_option(const char *options)
{
    static const char *const known =
        "-D*,-U*,-I*,-w,-Werror,-g,-cl-std=*,-cl-kernel-arg-info,-cl-opt-disable,-cl-mad-enable,"
        "-cl-single-precision-constant,-cl-denorms-are-zero,-cl-fp32-correctly-rounded-divide-sqrt,"
        "-cl-no-signed-zeros,-cl-unsafe-math-optimizations,-cl-finite-math-only,-cl-fast-relaxed-math,"
        "-cl-strict-aliasing,-cl-uniform-work-group-size,-cl-no-subgroup-ifp";
    struct text word;
    bool is_unknown = false;
    text_init(&word);
    for (size_t length; !is_unknown && *options; options += length + strspn(options + length, " \t\r\n")) {
        length = strcspn(options, " \t\r\n");
        text_truncate(&word, 0);
        text_add_bytes(&word, options, length);
        is_unknown = *options == '-' && !any_glob_matches(known, word.data);
    }
    text_free(&word);
    return is_unknown;
}

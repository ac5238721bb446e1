#include "tools/report/arguments.h"

#include "tools/report/names.h"
#include "tools/report/peek.h"

/* With these limits a line stays within what a pipe writes in one piece. */
enum { MOST_ITEMS = 16, STRING_ROOM = LONGEST_STRING_SHOWN + 1, MOST_DIMENSIONS = 3 };

static void write_unreadable(struct writer *writer, const char *key)
{
    json_put_word(writer->json, key, "unreadable");
}

static bool write_item(struct writer *writer, const char *key, enum api_kind kind, const void *array,
                       size_t index, size_t size)
{
    uint64_t number;
    bool is_readable = peek_item(&writer->peeker, array, index, size, &number);
    if (is_readable)
        write_value(writer, key, kind, number);
    else
        write_unreadable(writer, key);
    return is_readable;
}

/* Says whether another item may follow. */
static bool begin_item(struct writer *writer, size_t index)
{
    if (index == MOST_ITEMS)
        json_put_word(writer->json, NULL, "...");
    return index < MOST_ITEMS;
}

static void write_list(struct writer *writer, const char *key, enum api_kind kind, const void *array,
                       uint64_t count, size_t size)
{
    json_begin_array(writer->json, key);
    for (size_t i = 0; i < count && begin_item(writer, i) && write_item(writer, NULL, kind, array, i, size);)
        i++;
    json_end_array(writer->json);
}

static void write_input_string(struct writer *writer, const char *key, const char *string, size_t room)
{
    struct text copy;
    text_init(&copy);
    if (peek_string(string, room < STRING_ROOM ? room : STRING_ROOM, &copy))
        write_string(writer, key, copy.data, copy.length);
    else
        write_unreadable(writer, key);
    text_free(&copy);
}

/* The start of the first string tells which program it is. It need not end in NUL. */
static void write_sources(struct writer *writer, const char *key, const void *strings)
{
    const struct call *call = writer->call;
    uint64_t first = 0, length = 0;
    json_begin_array(writer->json, key);
    if (CALL_NUMBER(call, count) && peek_item(&writer->peeker, strings, 0, sizeof(char *), &first) && first &&
        (!CALL_NUMBER(call, lengths) ||
         peek_item(&writer->peeker, CALL_POINTER(call, lengths), 0, sizeof(size_t), &length))) {
        write_input_string(writer, NULL, (const char *)(uintptr_t)first,
                           length ? (size_t)length : STRING_ROOM);
        if (CALL_NUMBER(call, count) > 1)
            begin_item(writer, MOST_ITEMS);
    }
    json_end_array(writer->json);
}

static enum api_kind property_kind(uint64_t name)
{
    enum api_kind kind = names_value_kind(name);
    return kind == ARG_NONE || kind == ARG_STRING ? ARG_HEX : kind >= ARG_FIRST_OUTPUT ? ARG_UNSIGNED : kind;
}

static void write_properties(struct writer *writer, const char *key, const void *list, size_t size)
{
    uint64_t name;
    json_begin_array(writer->json, key);
    for (size_t i = 0; peek_item(&writer->peeker, list, i, size, &name) && name && begin_item(writer, i);
         i += 2) {
        write_value(writer, NULL, ARG_ENUM, name);
        json_pair_with_next(writer->json);
        if (!write_item(writer, NULL, property_kind(name), list, i + 1, size))
            break;
        /* An extension's value may be a list of its own, whose end only that extension knows. */
        if (name > CL_CGL_SHAREGROUP_KHR) {
            if (peek_item(&writer->peeker, list, i + 2, size, &name) && name)
                begin_item(writer, MOST_ITEMS);
            break;
        }
    }
    json_end_array(writer->json);
}

/* A scheme, then numbers up to a zero. */
static void write_partition(struct writer *writer, const char *key, const void *list)
{
    uint64_t value;
    json_begin_array(writer->json, key);
    for (size_t i = 0;
         peek_item(&writer->peeker, list, i, sizeof(intptr_t), &value) && value && begin_item(writer, i); i++)
        write_value(writer, NULL, i ? ARG_UNSIGNED : ARG_ENUM, value);
    json_end_array(writer->json);
}

struct member {
    const char *name;
    uint8_t kind, offset, size;
};

#define MEMBER(type, member, name, kind)                                      \
    {                                                                         \
        name, ARG_##kind, offsetof(type, member), sizeof(((type *)0)->member) \
    }

static const struct member format_members[] = {
    MEMBER(cl_image_format, image_channel_order, "order", ENUM),
    MEMBER(cl_image_format, image_channel_data_type, "type", ENUM)};
static const struct member region_members[] = {MEMBER(cl_buffer_region, origin, "origin", UNSIGNED),
                                               MEMBER(cl_buffer_region, size, "size", UNSIGNED)};

static void write_struct(struct writer *writer, const char *key, const void *value,
                         const struct member *members, size_t count)
{
    json_begin_object(writer->json, key);
    for (size_t i = 0; i < count; i++)
        write_item(writer, members[i].name, members[i].kind, (const char *)value + members[i].offset, 0,
                   members[i].size);
    json_end_object(writer->json);
}

/* Programs leave the sizes unset that the type of image does not use. The other members are mostly 0. */
static void write_image_description(struct writer *writer, const char *key, const cl_image_desc *description)
{
    static const struct member all[] = {MEMBER(cl_image_desc, image_type, "type", ENUM),
                                        MEMBER(cl_image_desc, image_width, "width", UNSIGNED),
                                        MEMBER(cl_image_desc, image_height, "height", UNSIGNED),
                                        MEMBER(cl_image_desc, image_depth, "depth", UNSIGNED),
                                        MEMBER(cl_image_desc, image_array_size, "array_size", UNSIGNED),
                                        MEMBER(cl_image_desc, image_row_pitch, "row_pitch", UNSIGNED),
                                        MEMBER(cl_image_desc, image_slice_pitch, "slice_pitch", UNSIGNED),
                                        MEMBER(cl_image_desc, num_mip_levels, "num_mip_levels", UNSIGNED),
                                        MEMBER(cl_image_desc, num_samples, "num_samples", UNSIGNED),
                                        MEMBER(cl_image_desc, buffer, "buffer", MEM)};
    cl_image_desc copy;
    if (!peek(&writer->peeker, &copy, description, sizeof copy)) {
        write_unreadable(writer, key);
        return;
    }
    bool is_3d = copy.image_type == CL_MEM_OBJECT_IMAGE3D,
         is_2d_array = copy.image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    const bool is_shown[COUNT_OF(all)] = {true,
                                          true,
                                          is_3d || is_2d_array || copy.image_type == CL_MEM_OBJECT_IMAGE2D,
                                          is_3d,
                                          is_2d_array || copy.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY,
                                          copy.image_row_pitch,
                                          copy.image_slice_pitch,
                                          copy.num_mip_levels,
                                          copy.num_samples,
                                          copy.buffer};
    struct member members[COUNT_OF(all)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (is_shown[i])
            members[count++] = all[i];
    write_struct(writer, key, &copy, members, count);
}

static void write_formats(struct writer *writer, const char *key, const cl_image_format *formats,
                          size_t count)
{
    json_begin_array(writer->json, key);
    for (size_t i = 0; i < count && begin_item(writer, i); i++)
        write_struct(writer, NULL, &formats[i], format_members, COUNT_OF(format_members));
    json_end_array(writer->json);
}

/* A kernel's argument has no type that the loader knows, but a handle is recognised. */
static void write_untyped(struct writer *writer, const char *key, const void *value, uint64_t size)
{
    unsigned char bytes[MOST_BYTES];
    const void *handle = NULL;
    size_t shown = size < sizeof bytes ? (size_t)size : sizeof bytes;
    if (!peek(&writer->peeker, bytes, value, shown)) {
        write_unreadable(writer, key);
        return;
    }
    if (size == sizeof handle)
        memcpy((void *)&handle, bytes, sizeof handle);
    struct object *object = objects_find(handle);
    if (object)
        write_object(writer, key, object->kind, handle, object);
    else
        write_bytes(writer, key, bytes, shown);
    object_unpin(object);
}

static size_t size_of_kind(enum api_kind kind)
{
    if (kind <= ARG_POINTER || kind == ARG_OUT_SIZE)
        return sizeof(void *);
    return kind == ARG_OUT_ULONG || (kind >= ARG_DEVICE_TYPE && kind <= ARG_MIGRATION_FLAGS) ||
                   kind == ARG_OUT_QUEUE_FLAGS
               ? sizeof(cl_ulong)
               : sizeof(cl_uint);
}

static void write_answer(struct writer *writer, const char *key, const char *answer)
{
    const struct call *call = writer->call;
    const size_t *told = CALL_POINTER(call, param_value_size_ret); /* which passive tools may lack */
    size_t size = told ? *told : 0;
    size = size < CALL_NUMBER(call, param_value_size) ? size : (size_t)CALL_NUMBER(call, param_value_size);
    enum api_kind kind = names_value_kind(CALL_NUMBER(call, param_name));
    size_t item_size = size_of_kind(kind);
    enum api_kind shown_as = kind >= ARG_FIRST_OUTPUT ? ARG_UNSIGNED : kind;
    if (size) /* which the driver has just written */
        peeker_trust(&writer->peeker, answer);
    if (!told)
        write_value(writer, key, ARG_POINTER, (uintptr_t)answer);
    else if (kind == ARG_STRING)
        write_string(writer, key, answer, strnlen(answer, size));
    else if (kind == ARG_NONE || size % item_size)
        write_bytes(writer, key, (const unsigned char *)answer, size < MOST_BYTES ? size : MOST_BYTES);
    else if (size == item_size)
        write_item(writer, key, shown_as, answer, 0, item_size);
    else
        write_list(writer, key, shown_as, answer, size / item_size, item_size);
}

static void write_output(struct writer *writer, const char *key, enum api_kind kind, unsigned i,
                         const void *pointer)
{
    const struct call *call = writer->call;
    switch (kind) {
    case ARG_OUT_FORMATS: write_formats(writer, key, pointer, call_list_length(call, i)); break;
    case ARG_OUT_INFO: write_answer(writer, key, pointer); break;
    case ARG_OUT_EVENT: write_item(writer, key, ARG_EVENT, pointer, 0, sizeof(cl_event)); break;
    case ARG_OUT_ENUM: write_item(writer, key, ARG_ENUM, pointer, 0, size_of_kind(kind)); break;
    case ARG_OUT_QUEUE_FLAGS: write_item(writer, key, ARG_QUEUE_FLAGS, pointer, 0, size_of_kind(kind)); break;
    case ARG_OUT_INFO_SIZE: write_item(writer, key, ARG_UNSIGNED, pointer, 0, sizeof(size_t)); break;
    case ARG_OUT_STATUSES:
        write_list(writer, key, ARG_SIGNED, pointer, CALL_NUMBER(call, num_devices), sizeof(cl_int));
        break;
    default:
        if (kind <= ARG_OUT_KERNELS)
            write_list(writer, key, api_item_kind(kind), pointer, call_list_length(call, i), sizeof(void *));
        else
            write_item(writer, key, ARG_UNSIGNED, pointer, 0, size_of_kind(kind));
    }
}

void write_pointee(struct writer *writer, const char *key, unsigned position)
{
    const unsigned i = position;
    const enum api_kind kind = writer->call->row->kinds[i];
    const void *pointer = call_pointer(writer->call, i);
    const uint64_t *words = writer->call->words, dimensions = CALL_NUMBER(writer->call, work_dim);
    switch (kind) {
    case ARG_STRING: write_input_string(writer, key, pointer, STRING_ROOM); break;
    case ARG_SOURCES: write_sources(writer, key, pointer); break;
    case ARG_LENGTHS:
        write_list(writer, key, ARG_UNSIGNED, pointer,
                   words[call_position_of_kind(writer->call, ARG_UNSIGNED)], sizeof(size_t));
        break;
    case ARG_WORK_SIZES:
    case ARG_OUT_WORK_SIZES:
        write_list(writer, key, ARG_UNSIGNED, pointer, dimensions <= MOST_DIMENSIONS ? dimensions : 0,
                   sizeof(size_t));
        break;
    case ARG_SYNC_POINTS:
        write_list(writer, key, ARG_UNSIGNED, pointer, words[i - 1], sizeof(cl_uint));
        break;
    case ARG_TRIPLE: write_list(writer, key, ARG_UNSIGNED, pointer, MOST_DIMENSIONS, sizeof(size_t)); break;
    case ARG_PROPERTIES: write_properties(writer, key, pointer, sizeof(cl_properties)); break;
    case ARG_WORD_PROPERTIES: write_properties(writer, key, pointer, sizeof(intptr_t)); break;
    case ARG_PARTITION: write_partition(writer, key, pointer); break;
    case ARG_IMAGE_FORMAT:
        write_struct(writer, key, pointer, format_members, COUNT_OF(format_members));
        break;
    case ARG_IMAGE_DESC: write_image_description(writer, key, pointer); break;
    case ARG_REGION: write_struct(writer, key, pointer, region_members, COUNT_OF(region_members)); break;
    case ARG_SIZE_THEN_BYTES: write_untyped(writer, key, pointer, words[i - 1]); break;
    case ARG_BYTES_THEN_SIZE: write_untyped(writer, key, pointer, words[i + 1]); break;
    default:
        if (kind >= ARG_FIRST_OUTPUT)
            write_output(writer, key, kind, i, pointer);
        else
            write_list(writer, key, api_item_kind(kind), pointer, words[i - 1], sizeof(void *));
    }
}

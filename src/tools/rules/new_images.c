/* Rules for making images. */
#include "tools/report/names.h"
#include "tools/rules/inquiry.h"

#include <stdlib.h>

/* The older functions take the description's members as arguments. */
static bool read_description(const struct inquiry *q, cl_image_desc *image)
{
    *image = (cl_image_desc){.image_type = HAS(image_depth) ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D,
                             .image_width = (size_t)NUMBER(image_width),
                             .image_height = (size_t)NUMBER(image_height),
                             .image_depth = (size_t)NUMBER(image_depth),
                             .image_row_pitch = (size_t)NUMBER(image_row_pitch),
                             .image_slice_pitch = (size_t)NUMBER(image_slice_pitch)};
    return HAS(image_width) ||
           (POINTER(image_desc) && os_read_memory(image, POINTER(image_desc), sizeof *image));
}

static bool read_format(const struct inquiry *q, cl_image_format *format)
{
    return POINTER(image_format) && os_read_memory(format, POINTER(image_format), sizeof *format);
}

static bool is_packed(cl_channel_type type)
{
    return (type >= CL_UNORM_SHORT_565 && type <= CL_UNORM_INT_101010) || type == CL_UNORM_INT_101010_2;
}

/* 0 for a format that is not one of the common ones. */
static number pixel_size(const struct inquiry *q)
{
    static const uint8_t channels[] = {1, 1, 2, 2, 3, 4, 4, 4, 1, 1}; /* from CL_R to CL_LUMINANCE */
    static const uint8_t bytes[] = {1, 2, 1, 2, 2, 2, 4, 1,
                                    2, 4, 1, 2, 4, 2, 4}; /* from CL_SNORM_INT8 to CL_FLOAT */
    cl_image_format format;
    if (!read_format(q, &format))
        return 0;
    unsigned order = format.image_channel_order - CL_R, type = format.image_channel_data_type - CL_SNORM_INT8;
    if (order >= COUNT_OF(channels) || type >= COUNT_OF(bytes))
        return 0;
    return (number)bytes[type] * (is_packed(format.image_channel_data_type) ? 1U : channels[order]);
}

static cl_int no_images(struct inquiry *q)
{
    bool needs_images = HAS(image_format) || q->call->row->made == ARG_SAMPLER ||
                        (q->queue && (HAS(image) || HAS(src_image) || HAS(dst_image)));
    if (!needs_images || !devices_lack(q, CL_DEVICE_IMAGE_SUPPORT))
        return CL_SUCCESS;
    return broken(q, CL_INVALID_OPERATION,
                  "%s has no images or samplers: its CL_DEVICE_IMAGE_SUPPORT is CL_FALSE",
                  whose(q, NEED(CL_DEVICE_IMAGE_SUPPORT), NULL));
}

static cl_int image_type(struct inquiry *q)
{
    cl_image_desc image;
    number type = read_description(q, &image) ? image.image_type
                  : HAS(image_type)           ? NUMBER(image_type)
                                              : CL_MEM_OBJECT_IMAGE2D;
    if (type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER)
        return CL_SUCCESS;
    return broken(q, HAS(image_desc) ? CL_INVALID_IMAGE_DESCRIPTOR : CL_INVALID_VALUE,
                  "image_type is %s, and not a type of image such as CL_MEM_OBJECT_IMAGE2D",
                  name_of_value(q, ARG_ENUM, type));
}

static cl_int invalid_format(struct inquiry *q)
{
    cl_image_format format;
    if (!read_format(q, &format))
        return CL_SUCCESS;
    cl_uint order = format.image_channel_order, type = format.image_channel_data_type;
    const char *fault =
        order < CL_R || order > CL_ABGR ? "the first is no channel order of core OpenCL"
        : type < CL_SNORM_INT8 || type > CL_UNORM_INT_101010_2
            ? "the second is no channel type of core OpenCL"
        : (order == CL_RGB || order == CL_RGBx) && !is_packed(type)
            ? "that order goes only with packed types such as CL_UNORM_SHORT_565; CL_RGBA takes the others"
        : is_packed(type) && type != CL_UNORM_INT_101010_2 && order != CL_RGB && order != CL_RGBx
            ? "that type goes only with CL_RGB or CL_RGBx"
            : NULL;
    if (!fault ||
        (q->status != CL_INVALID_IMAGE_FORMAT_DESCRIPTOR && q->status != CL_IMAGE_FORMAT_NOT_SUPPORTED))
        return CL_SUCCESS;
    return broken(q, q->status, "the format is %s with %s, and %s", name_of_value(q, ARG_ENUM, order),
                  name_of_value(q, ARG_ENUM, type), fault);
}

static cl_int unsupported_format(struct inquiry *q)
{
    cl_image_format format;
    cl_image_desc image;
    cl_uint count = 0;
    cl_mem_flags access = NUMBER(flags) & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    access = access ? access : CL_MEM_READ_WRITE;
    if (!q->context || !read_format(q, &format) || !read_description(q, &image) ||
        BELOW(clGetSupportedImageFormats)(q->context->handle, access, image.image_type, 0, NULL, &count) !=
            CL_SUCCESS)
        return CL_SUCCESS;
    cl_image_format *formats = calloc((size_t)count + 1, sizeof *formats);
    bool is_offered =
        !formats || (count && BELOW(clGetSupportedImageFormats)(q->context->handle, access, image.image_type,
                                                                count, formats, NULL));
    for (cl_uint i = 0; i < count && !is_offered; i++)
        is_offered = memcmp(&formats[i], &format, sizeof format) == 0;
    free(formats);
    if (is_offered)
        return CL_SUCCESS;
    /* Programs such as silx try a format to learn whether they can use it. */
    q->cause->is_warning = true;
    return broken(q, CL_IMAGE_FORMAT_NOT_SUPPORTED,
                  "%s with %s is not among the %u formats that clGetSupportedImageFormats lists for a %s %s",
                  name_of_value(q, ARG_ENUM, format.image_channel_order),
                  name_of_value(q, ARG_ENUM, format.image_channel_data_type), count,
                  name_of_value(q, ARG_MEM_FLAGS, access), name_of_value(q, ARG_ENUM, image.image_type));
}

static cl_int check_side(struct inquiry *q, const char *side, number size, cl_device_info limit)
{
    number most;
    if (!size)
        return broken(q, HAS(image_desc) ? CL_INVALID_IMAGE_DESCRIPTOR : CL_INVALID_IMAGE_SIZE,
                      "the image's %s is 0", side);
    if (!ask_limit(q, limit, &most) || size <= most)
        return CL_SUCCESS;
    const char *owner = whose(q, NEED(limit, size), &most);
    return broken(q, CL_INVALID_IMAGE_SIZE, "the image's %s is %llu, and %s allows at most %llu (%s)", side,
                  size, owner, most, names_of_enum(limit));
}

static cl_int image_size(struct inquiry *q)
{
    cl_image_desc image;
    if (!read_description(q, &image) || image.image_type < CL_MEM_OBJECT_IMAGE2D ||
        image.image_type > CL_MEM_OBJECT_IMAGE1D_BUFFER)
        return CL_SUCCESS;
    cl_mem_object_type type = image.image_type;
    bool is_3d = type == CL_MEM_OBJECT_IMAGE3D;
    cl_int status = check_side(q, "width", image.image_width,
                               is_3d                                  ? CL_DEVICE_IMAGE3D_MAX_WIDTH
                               : type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? CL_DEVICE_IMAGE_MAX_BUFFER_SIZE
                                                                      : CL_DEVICE_IMAGE2D_MAX_WIDTH);
    if (!status && type <= CL_MEM_OBJECT_IMAGE2D_ARRAY)
        status = check_side(q, "height", image.image_height,
                            is_3d ? CL_DEVICE_IMAGE3D_MAX_HEIGHT : CL_DEVICE_IMAGE2D_MAX_HEIGHT);
    if (!status && is_3d)
        status = check_side(q, "depth", image.image_depth, CL_DEVICE_IMAGE3D_MAX_DEPTH);
    if (!status && (type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE1D_ARRAY))
        status = check_side(q, "array size", image.image_array_size, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
    return status;
}

static cl_int image_pitch(struct inquiry *q)
{
    cl_image_desc image;
    number pixel = pixel_size(q);
    if (!pixel || !read_description(q, &image))
        return CL_SUCCESS;
    const cl_int status = HAS(image_desc) ? CL_INVALID_IMAGE_DESCRIPTOR : CL_INVALID_IMAGE_SIZE;
    cl_mem_object_type type = image.image_type;
    bool has_slices = type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
                      type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    number least_row = product(image.image_width, pixel), row = image.image_row_pitch,
           slice = has_slices ? image.image_slice_pitch : 0;
    if ((row || slice) && !POINTER(host_ptr) && !image.buffer && !HAS(properties))
        return broken(q, status, "the image's %s pitch is %llu, but must be 0 when host_ptr is NULL",
                      row ? "row" : "slice", row ? row : slice);
    if (row && (row < least_row || row % pixel))
        return broken(q, status,
                      "the image's row pitch is %llu, but must be a multiple of a pixel's %llu bytes, and at "
                      "least the %llu of a row",
                      row, pixel, least_row);
    number least_slice =
        product(row ? row : least_row, type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : image.image_height);
    if (slice && slice < least_slice)
        return broken(q, status, "the image's slice pitch is %llu, less than the %llu bytes of a slice",
                      slice, least_slice);
    return CL_SUCCESS;
}

static cl_int image_levels(struct inquiry *q)
{
    cl_image_desc image;
    if (!read_description(q, &image) || (!image.num_mip_levels && !image.num_samples))
        return CL_SUCCESS;
    return broken(q, CL_INVALID_IMAGE_DESCRIPTOR,
                  "num_mip_levels is %u and num_samples is %u, and in core OpenCL both must be 0",
                  image.num_mip_levels, image.num_samples);
}

static cl_int image_of_buffer(struct inquiry *q)
{
    cl_image_desc image;
    if (!read_description(q, &image))
        return CL_SUCCESS;
    bool is_1d = image.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
    if (!image.buffer)
        return is_1d
                   ? dangerous(q, CL_INVALID_IMAGE_DESCRIPTOR,
                               "a CL_MEM_OBJECT_IMAGE1D_BUFFER needs a buffer, and its description has none")
                   : CL_SUCCESS;
    if (!is_1d && image.image_type != CL_MEM_OBJECT_IMAGE2D)
        return q->is_before ? CL_SUCCESS
                            : broken(q, CL_INVALID_IMAGE_DESCRIPTOR,
                                     "the description has a buffer, which a %s cannot be made of",
                                     name_of_value(q, ARG_ENUM, image.image_type));
    const struct need of_buffer = {.extension = "cl_khr_image2d_from_buffer"};
    if (!is_1d && is_refused_with(q, CL_INVALID_OPERATION) &&
        devices_lack_extension(q, of_buffer.extension)) {
        const char *owner = whose(q, of_buffer, NULL);
        if (!q->is_before || q->shortfall.strictest)
            return broken(q, CL_INVALID_OPERATION, "%s makes no 2D image of a buffer: it lacks %s", owner,
                          of_buffer.extension);
    }
    number row = product(image.image_width, pixel_size(q));
    number size =
        is_1d ? row : product(image.image_row_pitch ? image.image_row_pitch : row, image.image_height);
    struct object *buffer = objects_find(image.buffer);
    bool is_too_small = check_range(q, held(buffer, ARG_MEM), 0, size);
    object_unpin(buffer);
    return is_too_small ? broken(q, CL_INVALID_IMAGE_DESCRIPTOR, ", which the image is to be made of")
                        : CL_SUCCESS;
}

const struct rule new_image_rules[] = {LIMIT_RULE("no-image-support", no_images),
                                       RULE("image-type", image_type),
                                       RULE_AFTER("image-format", invalid_format),
                                       LIMIT_RULE("image-size", image_size),
                                       RULE("image-pitch", image_pitch),
                                       RULE_AFTER("image-levels", image_levels),
                                       LIMIT_RULE("image-of-buffer", image_of_buffer),
                                       RULE_AFTER("image-format-unsupported", unsupported_format),
                                       END_OF_RULES};

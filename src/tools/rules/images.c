/* Rules for commands on images. */
#include "tools/rules/inquiry.h"

/* One image of a command. The layers of an array count as its last dimension. */
struct image {
    const struct object *object;
    size_t size[3], origin[3], region[3], pixel;
    cl_image_format format;
};

static size_t ask_image(const struct object *image, cl_image_info name)
{
    size_t answer = 0;
    BELOW(clGetImageInfo)(image->handle, name, sizeof answer, &answer, NULL);
    return answer;
}

static bool read_image(const struct inquiry *q, const struct object *object, unsigned origin,
                       struct image *image)
{
    *image = (struct image){.object = object, .size = {1, 1, 1}};
    if (!is_image(object) || !read_triple(q, origin, image->origin) || !TRIPLE(region, image->region))
        return false;
    cl_mem_object_type type = object->mem.type;
    image->pixel = ask_image(object, CL_IMAGE_ELEMENT_SIZE);
    image->size[0] = ask_image(object, CL_IMAGE_WIDTH);
    if (type <= CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        image->size[1] =
            ask_image(object, type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_HEIGHT);
    if (type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY)
        image->size[2] =
            ask_image(object, type == CL_MEM_OBJECT_IMAGE3D ? CL_IMAGE_DEPTH : CL_IMAGE_ARRAY_SIZE);
    BELOW(clGetImageInfo)(object->handle, CL_IMAGE_FORMAT, sizeof image->format, &image->format, NULL);
    return image->pixel && image->size[0] && image->size[1] && image->size[2];
}

#define IMAGE(name, origin, copy) read_image(q, HELD(name, ARG_MEM), CALL_POSITION(q->call, origin), copy)

/* With mipmaps an origin also holds the level, for some types of image in a fourth number. */
static bool has_mipmaps(const struct image *image)
{
    cl_uint levels = 0;
    ASK(clGetImageInfo, image->object->handle, CL_IMAGE_NUM_MIP_LEVELS, sizeof levels, &levels);
    return levels > 1;
}

static cl_int check_region(struct inquiry *q, const struct image *image)
{
    for (unsigned i = 0, count = has_mipmaps(image) ? 0 : 3; i < count; i++) {
        number end = sum(image->origin[i], image->region[i]);
        if (end <= image->size[i])
            continue;
        cause_point_to_object(q->cause, image->object);
        return dangerous(
            q, CL_INVALID_VALUE,
            "origin[%u] + region[%u] is %zu + %zu = %llu, past the edge of %s, an image of %s pixels", i, i,
            image->origin[i], image->region[i], end, name_of(q, image->object),
            name_of_sizes(q, image->size, 3));
    }
    return CL_SUCCESS;
}

static cl_int image_out_of_bounds(struct inquiry *q)
{
    struct image image;
    bool is_broken = (IMAGE(image, origin, &image) && check_region(q, &image)) ||
                     (IMAGE(src_image, src_origin, &image) && check_region(q, &image)) ||
                     (IMAGE(dst_image, dst_origin, &image) && check_region(q, &image));
    return is_broken ? CL_INVALID_VALUE : CL_SUCCESS;
}

static cl_int buffer_for_image(struct inquiry *q)
{
    struct image image;
    if (!(HAS(dst_buffer) && IMAGE(src_image, src_origin, &image)) &&
        !(HAS(src_buffer) && IMAGE(dst_image, dst_origin, &image)))
        return CL_SUCCESS;
    number bytes = product(product(image.region[0], image.region[1]), product(image.region[2], image.pixel));
    if (!check_range(q, HAS(dst_buffer) ? HELD(dst_buffer, ARG_MEM) : HELD(src_buffer, ARG_MEM),
                     NUMBER(src_offset) + NUMBER(dst_offset), bytes))
        return CL_SUCCESS;
    return broken(q, CL_INVALID_VALUE, "; the region is %s pixels of %zu bytes",
                  name_of_sizes(q, image.region, 3), image.pixel);
}

static cl_int host_pitch(struct inquiry *q)
{
    struct image image;
    number row = NUMBER(row_pitch) + NUMBER(input_row_pitch),
           slice = NUMBER(slice_pitch) + NUMBER(input_slice_pitch);
    if ((!row && !slice && !IS(clEnqueueMapImage)) || !IMAGE(image, origin, &image))
        return CL_SUCCESS;
    cl_mem_object_type type = image.object->mem.type;
    bool has_slices = type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
                      type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    number least_row = product(image.region[0], image.pixel);
    number least_slice =
        product(row ? row : least_row, type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : image.region[1]);
    if (row && row < least_row)
        return broken(q, CL_INVALID_VALUE,
                      "the row pitch is %llu, less than the %llu bytes of a row of %zu pixels", row,
                      least_row, image.region[0]);
    if (slice && has_slices && slice < least_slice)
        return broken(q, CL_INVALID_VALUE, "the slice pitch is %llu, less than the %llu bytes of a slice",
                      slice, least_slice);
    if (slice && !has_slices && !q->is_before)
        return broken(q, CL_INVALID_VALUE,
                      "the slice pitch is %llu, but must be 0 for an image without slices", slice);
    if (IS(clEnqueueMapImage) && has_slices && !POINTER(image_slice_pitch))
        return dangerous(q, CL_INVALID_VALUE, "image_slice_pitch is NULL, and %s has slices",
                         name_of(q, image.object));
    return CL_SUCCESS;
}

static cl_int format_mismatch(struct inquiry *q)
{
    struct image source, target;
    if (!IS(clEnqueueCopyImage) || !IMAGE(src_image, src_origin, &source) ||
        !IMAGE(dst_image, dst_origin, &target) ||
        memcmp(&source.format, &target.format, sizeof source.format) == 0)
        return CL_SUCCESS;
    return dangerous(q, CL_IMAGE_FORMAT_MISMATCH, "src_image is %s with %s, but dst_image is %s with %s",
                     name_of_value(q, ARG_ENUM, source.format.image_channel_order),
                     name_of_value(q, ARG_ENUM, source.format.image_channel_data_type),
                     name_of_value(q, ARG_ENUM, target.format.image_channel_order),
                     name_of_value(q, ARG_ENUM, target.format.image_channel_data_type));
}

static cl_int image_overlap(struct inquiry *q)
{
    struct image source, target;
    if (!IS(clEnqueueCopyImage) || POINTER(src_image) != POINTER(dst_image) ||
        !IMAGE(src_image, src_origin, &source) || !IMAGE(dst_image, dst_origin, &target) ||
        (q->status != CL_MEM_COPY_OVERLAP && has_mipmaps(&source)))
        return CL_SUCCESS;
    for (unsigned i = 0; i < 3; i++)
        if (source.origin[i] >= sum(target.origin[i], source.region[i]) ||
            target.origin[i] >= sum(source.origin[i], source.region[i]))
            return CL_SUCCESS;
    return broken(q, CL_MEM_COPY_OVERLAP,
                  "the copy of %s pixels within %s would overlap itself: it reads at %s, and writes at %s",
                  name_of_sizes(q, source.region, 3), name_of(q, source.object),
                  name_of_sizes(q, source.origin, 3), name_of_sizes(q, target.origin, 3));
}

const struct rule image_rules[] = {RULE("image-out-of-bounds", image_out_of_bounds),
                                   RULE("buffer-too-small-for-image", buffer_for_image),
                                   RULE("host-pitch", host_pitch),
                                   RULE("image-format-mismatch", format_mismatch),
                                   RULE("image-copy-overlap", image_overlap),
                                   END_OF_RULES};

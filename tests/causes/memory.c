/* Mistakes with buffers, images, samplers and SVM. */
#include "breaker.h"

#define REGION(origin, size) CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){origin, size}, NULL
#define FORMAT(order, type) (&(cl_image_format){order, type})
#define IMAGE(type, ...) (&(cl_image_desc){.image_type = CL_MEM_OBJECT_##type, __VA_ARGS__})
#define RGBA FORMAT(CL_RGBA, CL_UNORM_INT8)
#define ZERO SIZES(0)

static void allocations(void)
{
    cl_mem whole = new_buffer(context, CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY, 12340);
    cl_mem part = clCreateSubBuffer(whole, 0, REGION(4096, 100));
    CERTAIN("conflicting-flags", "CL_MEM_WRITE_ONLY|CL_MEM_READ_ONLY exclude", CL_INVALID_VALUE,
            clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, NULL, NULL);
    REFUSED("misplaced-flags", "CL_MEM_COPY_HOST_PTR in the flags of clCreateSubBuffer", CL_INVALID_VALUE,
            clCreateSubBuffer, whole, CL_MEM_COPY_HOST_PTR, REGION(0, 4));
    CERTAIN("host-pointer", "CL_MEM_USE_HOST_PTR, but host_ptr is NULL", CL_INVALID_HOST_PTR, clCreateBuffer,
            context, CL_MEM_USE_HOST_PTR, 4, NULL, NULL);
    CERTAIN("host-pointer", "neither CL_MEM_COPY_HOST_PTR", CL_INVALID_HOST_PTR, clCreateBuffer, context, 0,
            4, host, NULL);
    CERTAIN("empty-buffer", "the size is 0", CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, 0, NULL,
            NULL);
    PRETEND(CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong, 9999);
    CERTAIN("buffer-too-large", "10000 bytes, and the device allocates at most 9999", CL_INVALID_BUFFER_SIZE,
            clCreateBuffer, context, 0, 10000, NULL, NULL);
    PRETEND(CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong, 9999);
    REFUSED("buffer-too-large", "is 12340 bytes", CL_MEM_OBJECT_ALLOCATION_FAILURE, clEnqueueReadBuffer,
            queue, whole, CL_TRUE, 0, 4, host, NO_EVENTS);
    REFUSED("out-of-memory", "the 3 buffers of context#2 take 12504 bytes", CL_MEM_OBJECT_ALLOCATION_FAILURE,
            clCreateBuffer, context, 0, 100, NULL, NULL);
    CERTAIN("sub-buffer-of-sub-buffer", "a sub-buffer itself", CL_INVALID_MEM_OBJECT, clCreateSubBuffer, part,
            0, REGION(0, 4));
    CERTAIN("sub-buffer-flags", "CL_MEM_READ_ONLY, so a sub-buffer of it cannot have CL_MEM_READ_WRITE",
            CL_INVALID_VALUE, clCreateSubBuffer, whole, CL_MEM_READ_WRITE, REGION(0, 4));
    CERTAIN("sub-buffer-region", "from 8192 to 16384 go past the end", CL_INVALID_VALUE, clCreateSubBuffer,
            whole, 0, REGION(8192, 8192));
    CERTAIN("sub-buffer-region", "buffer_create_type is 0x7", CL_INVALID_VALUE, clCreateSubBuffer, whole, 0,
            7, host, NULL);
    PRETEND(CL_DEVICE_MEM_BASE_ADDR_ALIGN, cl_uint, 512);
    CERTAIN("sub-buffer-misaligned", "byte 3, which is not a multiple of 64", CL_MISALIGNED_SUB_BUFFER_OFFSET,
            clCreateSubBuffer, whole, 0, REGION(3, 4));
    PRETEND(CL_DEVICE_MEM_BASE_ADDR_ALIGN, cl_uint, 65536);
    REFUSED("sub-buffer-misaligned", "byte 4096", CL_MISALIGNED_SUB_BUFFER_OFFSET, clEnqueueReadBuffer, queue,
            part, CL_TRUE, 0, 4, host, NO_EVENTS);
    PRETEND(CL_DEVICE_PIPE_SUPPORT, cl_bool, CL_FALSE);
    REFUSED("pipe", "has no pipes", CL_INVALID_OPERATION, clCreatePipe, context, 0, 4, 4, NULL, NULL);
    CERTAIN("host-access", "CL_MEM_HOST_READ_ONLY, so the host may not write", CL_INVALID_OPERATION,
            clEnqueueWriteBuffer, queue, part, CL_TRUE, 0, 4, host, NO_EVENTS);
}

static void transfers(void)
{
    cl_mem buffer = new_buffer(context, 0, 12340), small = new_buffer(context, 0, 100);
    cl_mem part = clCreateSubBuffer(buffer, 0, REGION(4096, 100));
    CERTAIN("out-of-bounds", "the 1000 bytes from 12000 to 13000 go past the end of mem#", CL_INVALID_VALUE,
            clEnqueueReadBuffer, queue, buffer, CL_TRUE, 12000, 1000, host, NO_EVENTS);
    CERTAIN("out-of-bounds", "a sub-buffer of 100 bytes", CL_INVALID_VALUE, clEnqueueCopyBuffer, queue, small,
            part, 0, 1, 100, NO_EVENTS);
    CERTAIN("out-of-bounds", "a buffer of 100 bytes", CL_INVALID_VALUE, clEnqueueFillBuffer, queue, small,
            host, 1, SIZE_MAX, 2, NO_EVENTS);
    REFUSED("empty-transfer", "size is 0", CL_INVALID_VALUE, clEnqueueMapBuffer, queue, small, CL_TRUE,
            CL_MAP_READ, 0, 0, NO_EVENTS, NULL);
    CERTAIN("empty-region", "4 x 4 x 0", CL_INVALID_VALUE, clEnqueueReadBufferRect, queue, small, CL_TRUE,
            ZERO, ZERO, SIZES(4, 4, 0), 0, 0, 0, 0, host, NO_EVENTS);
    CERTAIN("rectangle-pitch", "host_row_pitch is 3, less than the 4", CL_INVALID_VALUE,
            clEnqueueReadBufferRect, queue, small, CL_TRUE, ZERO, ZERO, SIZES(4, 4, 1), 0, 0, 3, 0, host,
            NO_EVENTS);
    CERTAIN("rectangle-pitch", "dst_slice_pitch is 8", CL_INVALID_VALUE, clEnqueueCopyBufferRect, queue,
            buffer, small, ZERO, ZERO, SIZES(4, 4, 2), 0, 0, 0, 8, NO_EVENTS);
    CERTAIN("rectangle-out-of-bounds", "from 30 to 124", CL_INVALID_VALUE, clEnqueueWriteBufferRect, queue,
            small, CL_TRUE, SIZES(0, 1), ZERO, SIZES(4, 4, 1), 30, 0, 0, 0, host, NO_EVENTS);
    CERTAIN("copy-overlap", "and writes 4096 to 4116", CL_MEM_COPY_OVERLAP, clEnqueueCopyBuffer, queue,
            buffer, part, 4090, 0, 20, NO_EVENTS);
    REFUSED("copy-overlap", "writes 1 to 17", CL_MEM_COPY_OVERLAP, clEnqueueCopyBufferRect, queue, small,
            small, ZERO, SIZES(1), SIZES(4, 4, 1), 0, 0, 0, 0, NO_EVENTS);
    CERTAIN("fill-pattern", "pattern_size is 12", CL_INVALID_VALUE, clEnqueueFillBuffer, queue, small, host,
            12, 0, 24, NO_EVENTS);
    CERTAIN("fill-pattern", "size is 30, which is not a multiple of pattern_size, 4", CL_INVALID_VALUE,
            clEnqueueFillBuffer, queue, small, host, 4, 0, 30, NO_EVENTS);
    REFUSED("command-flags", "CL_MAP_READ|CL_MAP_WRITE_INVALIDATE_REGION exclude", CL_INVALID_VALUE,
            clEnqueueMapBuffer, queue, small, CL_TRUE, 5, 0, 4, NO_EVENTS, NULL);
    REFUSED("command-flags", "the bits 0x40", CL_INVALID_VALUE, clEnqueueMigrateMemObjects, queue, 1, &small,
            0x41, NO_EVENTS);

    char *mapped = clEnqueueMapBuffer(queue, small, CL_TRUE, CL_MAP_WRITE, 10, 50, NO_EVENTS, NULL);
    REFUSED("mapped-twice", "bytes 10 to 60", CL_INVALID_OPERATION, clEnqueueMapBuffer, queue, small, CL_TRUE,
            CL_MAP_WRITE, 0, 11, NO_EVENTS, NULL);
    CERTAIN("not-mapped", "points 8 bytes into a mapping", CL_INVALID_VALUE, clEnqueueUnmapMemObject, queue,
            small, mapped + 8, NO_EVENTS);
    MUST(!clEnqueueUnmapMemObject(queue, small, mapped, NO_EVENTS) && !clFinish(queue));
    CERTAIN("not-mapped", "already unmapped", CL_INVALID_VALUE, clEnqueueUnmapMemObject, queue, small, mapped,
            NO_EVENTS);
}

static void new_images(void)
{
    cl_mem buffer = new_buffer(context, 0, 100);
    PRETEND(CL_DEVICE_IMAGE_SUPPORT, cl_bool, CL_FALSE);
    CERTAIN("no-image-support", "CL_DEVICE_IMAGE_SUPPORT", CL_INVALID_OPERATION, clCreateImage2D, context, 0,
            RGBA, 4, 4, 0, NULL, NULL);
    CERTAIN("null-pointer", "image_format is NULL", CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, clCreateImage2D,
            context, 0, NULL, 4, 4, 0, NULL, NULL);
    CERTAIN("image-type", "is CL_MEM_OBJECT_BUFFER", CL_INVALID_IMAGE_DESCRIPTOR, clCreateImage, context, 0,
            RGBA, IMAGE(BUFFER, .image_width = 4), NULL, NULL);
    REFUSED("image-format", "CL_RGB with CL_FLOAT", CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, clCreateImage2D,
            context, 0, FORMAT(CL_RGB, CL_FLOAT), 4, 4, 0, NULL, NULL);
    REFUSED("image-format-unsupported", "CL_RGx with CL_FLOAT is not among", CL_IMAGE_FORMAT_NOT_SUPPORTED,
            clCreateImage2D, context, 0, FORMAT(CL_RGx, CL_FLOAT), 4, 4, 0, NULL, NULL);
    CERTAIN("image-size", "height is 99999999, and the device allows at most", CL_INVALID_IMAGE_SIZE,
            clCreateImage2D, context, 0, RGBA, 4, 99999999, 0, NULL, NULL);
    CERTAIN("image-size", "depth is 0", CL_INVALID_IMAGE_SIZE, clCreateImage3D, context, 0, RGBA, 4, 4, 0, 0,
            0, NULL, NULL);
    CERTAIN("image-size", "array size is 0", CL_INVALID_IMAGE_DESCRIPTOR, clCreateImage, context, 0, RGBA,
            IMAGE(IMAGE1D_ARRAY, .image_width = 4), NULL, NULL);
    CERTAIN("image-pitch", "is 16, but must be 0 when host_ptr is NULL", CL_INVALID_IMAGE_SIZE,
            clCreateImage2D, context, 0, RGBA, 4, 4, 16, NULL, NULL);
    CERTAIN("image-pitch", "at least the 16 of a row", CL_INVALID_IMAGE_SIZE, clCreateImage2D, context,
            CL_MEM_COPY_HOST_PTR, RGBA, 4, 4, 4, host, NULL);
    CERTAIN("image-pitch", "less than the 64 bytes of a slice", CL_INVALID_IMAGE_SIZE, clCreateImage3D,
            context, CL_MEM_COPY_HOST_PTR, RGBA, 4, 4, 4, 0, 32, host, NULL);
    REFUSED("image-levels", "num_mip_levels is 3", CL_INVALID_IMAGE_DESCRIPTOR, clCreateImage, context, 0,
            RGBA, IMAGE(IMAGE1D, .image_width = 4, .num_mip_levels = 3), NULL, NULL);
    CERTAIN("image-of-buffer", "needs a buffer", CL_INVALID_IMAGE_DESCRIPTOR, clCreateImage, context, 0, RGBA,
            IMAGE(IMAGE1D_BUFFER, .image_width = 4), NULL, NULL);
    CERTAIN("image-of-buffer", "the 104 bytes", CL_INVALID_IMAGE_DESCRIPTOR, clCreateImage, context, 0, RGBA,
            IMAGE(IMAGE1D_BUFFER, .image_width = 26, .buffer = buffer), NULL, NULL);
    REFUSED("image-of-buffer", "CL_MEM_OBJECT_IMAGE1D cannot", CL_INVALID_IMAGE_DESCRIPTOR, clCreateImage,
            context, 0, RGBA, IMAGE(IMAGE1D, .image_width = 4, .buffer = buffer), NULL, NULL);
    PRETEND(CL_DEVICE_EXTENSIONS, char, 0);
    REFUSED("image-of-buffer", "it lacks cl_khr_image2d_from_buffer", CL_INVALID_OPERATION, clCreateImage,
            context, 0, RGBA, IMAGE(IMAGE2D, .image_width = 4, .image_height = 4, .buffer = buffer), NULL,
            NULL);
    CERTAIN("sampler-mode", "the addressing mode is CL_FILTER_LINEAR", CL_INVALID_VALUE, clCreateSampler,
            context, CL_FALSE, CL_FILTER_LINEAR, CL_ADDRESS_CLAMP, NULL);
    CERTAIN("sampler-mode", "the filter mode is 0x7", CL_INVALID_VALUE, clCreateSamplerWithProperties,
            context, (cl_sampler_properties[]){CL_SAMPLER_FILTER_MODE, 7, 0}, NULL);
    REFUSED("sampler-mode", "CL_ADDRESS_REPEAT needs normalized", CL_INVALID_VALUE, clCreateSampler, context,
            CL_FALSE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR, NULL);
}

static void images(void)
{
    cl_mem flat = new_image(0, CL_UNORM_INT8, 40, 30, 0), solid = new_image(0, CL_FLOAT, 8, 8, 8),
           buffer = new_buffer(context, 0, 100);
    size_t pitch;
    CERTAIN("kind-of-memory", "which is an image and not a buffer", CL_INVALID_MEM_OBJECT,
            clEnqueueReadBuffer, queue, flat, CL_TRUE, 0, 4, host, NO_EVENTS);
    CERTAIN("kind-of-memory", "which is a buffer and not an image", CL_INVALID_MEM_OBJECT, clGetImageInfo,
            buffer, CL_IMAGE_WIDTH, 8, host, NULL);
    CERTAIN("image-out-of-bounds", "origin[1] + region[1] is 20 + 11 = 31", CL_INVALID_VALUE,
            clEnqueueReadImage, queue, flat, CL_TRUE, SIZES(0, 20), SIZES(4, 11, 1), 0, 0, host, NO_EVENTS);
    CERTAIN("image-out-of-bounds", "8 x 8 x 8 pixels", CL_INVALID_VALUE, clEnqueueFillImage, queue, solid,
            host, ZERO, SIZES(1, 1, 9), NO_EVENTS);
    CERTAIN("buffer-too-small-for-image", "the 4800 bytes from 4 to 4804", CL_INVALID_VALUE,
            clEnqueueCopyImageToBuffer, queue, flat, buffer, ZERO, SIZES(40, 30, 1), 4, NO_EVENTS);
    CERTAIN("host-pitch", "40, less than the 160 bytes", CL_INVALID_VALUE, clEnqueueWriteImage, queue, flat,
            CL_TRUE, ZERO, SIZES(40, 2, 1), 40, 0, host, NO_EVENTS);
    CERTAIN("host-pitch", "less than the 64 bytes of a slice", CL_INVALID_VALUE, clEnqueueReadImage, queue,
            solid, CL_TRUE, ZERO, SIZES(2, 2, 2), 0, 32, host, NO_EVENTS);
    REFUSED("host-pitch", "must be 0", CL_INVALID_VALUE, clEnqueueReadImage, queue, flat, CL_TRUE, ZERO,
            SIZES(2, 2, 1), 0, 32, host, NO_EVENTS);
    CERTAIN("host-pitch", "image_slice_pitch is NULL", CL_INVALID_VALUE, clEnqueueMapImage, queue, solid,
            CL_TRUE, CL_MAP_READ, ZERO, SIZES(2, 2, 2), &pitch, NULL, NO_EVENTS, NULL);
    CERTAIN("image-format-mismatch", "CL_UNORM_INT8, but dst_image is CL_RGBA with CL_FLOAT",
            CL_IMAGE_FORMAT_MISMATCH, clEnqueueCopyImage, queue, flat, solid, ZERO, ZERO, SIZES(2, 2, 1),
            NO_EVENTS);
    CERTAIN("image-copy-overlap", "writes at 1 x 1 x 0", CL_MEM_COPY_OVERLAP, clEnqueueCopyImage, queue, flat,
            flat, ZERO, SIZES(1, 1), SIZES(2, 2, 1), NO_EVENTS);
}

static void shared_memory(void)
{
    char *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 1000, 0);
    MUST(shared);
    PRETEND(CL_DEVICE_SVM_CAPABILITIES, cl_ulong, 0);
    REFUSED("no-svm-support", "no shared virtual memory", CL_INVALID_OPERATION, clEnqueueSVMUnmap, queue,
            shared, NO_EVENTS);
    PRETEND(CL_DEVICE_SVM_CAPABILITIES, cl_ulong, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    REFUSED("no-svm-support", "offer CL_MEM_SVM_FINE_GRAIN_BUFFER", 0, clSVMAlloc, context,
            CL_MEM_SVM_FINE_GRAIN_BUFFER, 4, 0);
    REFUSED("svm-allocation", "alignment is 24", 0, clSVMAlloc, context, 0, 4, 24);
    REFUSED("svm-allocation", "alignment is 4096", 0, clSVMAlloc, context, 0, 4, 4096);
    CERTAIN("buffer-past-svm-allocation", "from 0 to 1001 go past the end of svm#1, an allocation of 1000",
            CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 1001, shared, NULL);
    CERTAIN("svm-copy-overlap", "10 bytes apart", CL_MEM_COPY_OVERLAP, clEnqueueSVMMemcpy, queue, CL_TRUE,
            shared, shared + 10, 11, NO_EVENTS);
    CERTAIN("fill-pattern", "svm_ptr is not aligned", CL_INVALID_VALUE, clEnqueueSVMMemFill, queue,
            shared + 1, host, 4, 4, NO_EVENTS);
    REFUSED("svm-pointer", "from 900 to 1100 go past the end of svm#1, an allocation of 1000",
            CL_INVALID_VALUE, clEnqueueSVMMap, queue, CL_TRUE, CL_MAP_READ, shared + 900, 200, NO_EVENTS);
    REFUSED("svm-pointer", "svm_pointers[1] does not point into", CL_INVALID_VALUE, clEnqueueSVMMigrateMem,
            queue, 2, (const void *[]){shared, host}, NULL, 0, NO_EVENTS);
}

void break_memory_rules(void)
{
    allocations();
    transfers();
    new_images();
    images();
    shared_memory();
}

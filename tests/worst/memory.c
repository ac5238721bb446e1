/* Buffers, images and SVM allocations. */
#include "driver.h"

#include <pthread.h>

enum {
    ACCESS_FLAGS = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY,
    HOST_ACCESS_FLAGS = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS,
    POINTER_FLAGS = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR,
};

static pthread_mutex_t svm_mutex = PTHREAD_MUTEX_INITIALIZER;
static cl_mem allocations;
static atomic_size_t held_bytes;

static char *new_junk(size_t size, size_t alignment)
{
    void *bytes;
    if (posix_memalign(&bytes, alignment > ALIGNMENT ? alignment : ALIGNMENT, size) != 0)
        give_up("out of memory");
    return memset(bytes, JUNK, size);
}

static void give_bytes(cl_mem memory, size_t alignment)
{
    memory->bytes = new_junk(memory->size, alignment);
    memory->owns_bytes = true;
    const size_t held = atomic_fetch_add(&held_bytes, memory->size) + memory->size;
    if (held > peak_bytes)
        peak_bytes = held;
}

static void clear(void *object)
{
    cl_mem memory = object;
    if (!memory->type && memory->host != memory->bytes)
        free(memory->host);
    if (memory->owns_bytes) {
        held_bytes -= memory->size;
        free(memory->bytes);
    }
    release(memory->whole);
}

cl_mem svm_at(const void *pointer)
{
    pthread_mutex_lock(&svm_mutex);
    cl_mem svm = allocations;
    while (svm && (uintptr_t)pointer - (uintptr_t)svm->host >= svm->size)
        svm = svm->next_svm;
    pthread_mutex_unlock(&svm_mutex);
    return svm;
}

char *svm_on_device(cl_mem svm, const void *pointer)
{
    return svm ? svm->bytes + ((const char *)pointer - svm->host) : (char *)pointer;
}

static void *CL_API_CALL svm_allocate(cl_context context, cl_mem_flags flags, size_t size, cl_uint alignment)
{
    if (!size || size > LARGEST_BUFFER)
        return NULL;
    cl_mem svm = make(sizeof *svm, context, clear, NULL);
    svm->flags = flags;
    svm->size = size;
    give_bytes(svm, alignment);
    const bool is_shared = flags & CL_MEM_SVM_FINE_GRAIN_BUFFER || fake_option_is("memory", "shared");
    svm->host = is_shared ? svm->bytes : new_junk(size, alignment);
    pthread_mutex_lock(&svm_mutex);
    svm->next_svm = allocations;
    allocations = svm;
    pthread_mutex_unlock(&svm_mutex);
    return svm->host;
}

void svm_free(void *pointer)
{
    pthread_mutex_lock(&svm_mutex);
    cl_mem *link = &allocations;
    while (*link && (*link)->host != pointer)
        link = &(*link)->next_svm;
    cl_mem svm = *link;
    if (svm) {
        *link = svm->next_svm;
        svm->is_freed = true;
    }
    pthread_mutex_unlock(&svm_mutex);
    if (!svm && pointer)
        give_up("a pointer is freed that is no SVM allocation");
    release(svm);
}

static void CL_API_CALL svm_free_now(cl_context context, void *pointer)
{
    (void)context;
    svm_free(pointer);
}

static cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                                        cl_int *status)
{
    cl_mem svm = flags & CL_MEM_USE_HOST_PTR ? svm_at(host) : NULL;
    if (!size || size > LARGEST_BUFFER || (svm && (char *)host + size > svm->host + svm->size))
        return api_no_object(CL_INVALID_BUFFER_SIZE, status);
    if (!host != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
        return api_no_object(CL_INVALID_HOST_PTR, status);
    cl_mem memory = make(sizeof *memory, context, clear, status);
    memory->type = CL_MEM_OBJECT_BUFFER;
    memory->flags = flags ? flags : CL_MEM_READ_WRITE; /* as in pocl */
    memory->size = size;
    memory->host = flags & CL_MEM_USE_HOST_PTR ? host : NULL;
    retain(memory->whole = svm);
    if (svm || (memory->host && fake_option_is("memory", "shared"))) {
        memory->bytes = svm_on_device(svm, host);
        return memory;
    }
    give_bytes(memory, 0);
    if (host)
        memcpy(memory->bytes, host, size);
    return memory;
}

static cl_mem CL_API_CALL create_buffer_from_list(cl_context context, const cl_properties *list,
                                                  cl_mem_flags flags, size_t size, void *host, cl_int *status)
{
    return list && *list ? api_no_object(CL_INVALID_PROPERTY, status)
                         : create_buffer(context, flags, size, host, status);
}

static cl_mem view_of(cl_mem whole, cl_mem_flags flags, size_t origin, size_t size, cl_int *status)
{
    if (!size || origin > whole->size || size > whole->size - origin || flags & POINTER_FLAGS)
        return api_no_object(CL_INVALID_VALUE, status);
    cl_mem view = make(sizeof *view, whole->head.owner, clear, status);
    retain(view->whole = whole);
    view->type = CL_MEM_OBJECT_BUFFER;
    view->flags = flags | (whole->flags & (POINTER_FLAGS | (flags & ACCESS_FLAGS ? 0 : ACCESS_FLAGS) |
                                           (flags & HOST_ACCESS_FLAGS ? 0 : HOST_ACCESS_FLAGS)));
    view->origin = origin;
    view->size = size;
    view->bytes = whole->bytes + origin;
    view->host = whole->host ? whole->host + origin : NULL;
    return view;
}

static cl_mem CL_API_CALL create_part(cl_mem whole, cl_mem_flags flags, cl_uint type,
                                      const cl_buffer_region *region, cl_int *status)
{
    if (whole->type != CL_MEM_OBJECT_BUFFER || (whole->whole && whole->whole->type))
        return api_no_object(CL_INVALID_MEM_OBJECT, status);
    if (type != CL_BUFFER_CREATE_TYPE_REGION || !region)
        return api_no_object(CL_INVALID_VALUE, status);
    return region->origin % ALIGNMENT ? api_no_object(CL_MISALIGNED_SUB_BUFFER_OFFSET, status)
                                      : view_of(whole, flags, region->origin, region->size, status);
}

/* Its images have four channels, and no gaps between their rows. */
static cl_mem CL_API_CALL create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                                       const cl_image_desc *shape, void *host, cl_int *status)
{
    const cl_channel_type channel = format->image_channel_data_type;
    const size_t pixel = channel == CL_FLOAT || channel == CL_UNSIGNED_INT32 ? 16 : 4;
    const bool is_3d = shape->image_type == CL_MEM_OBJECT_IMAGE3D;
    const size_t extent[] = {shape->image_width,
                             is_3d || shape->image_type == CL_MEM_OBJECT_IMAGE2D ? shape->image_height : 1,
                             is_3d ? shape->image_depth : 1};
    if (format->image_channel_order != CL_RGBA || (pixel == 4 && channel != CL_UNSIGNED_INT8))
        return api_no_object(CL_IMAGE_FORMAT_NOT_SUPPORTED, status);
    if (shape->image_array_size > 1 ||
        (shape->image_row_pitch && shape->image_row_pitch != pixel * extent[0]))
        return api_no_object(CL_INVALID_IMAGE_DESCRIPTOR, status);
    const size_t size = pixel * extent[0] * extent[1] * extent[2];
    cl_mem image = shape->buffer ? view_of(shape->buffer, flags, 0, size, status)
                                 : create_buffer(context, flags, size, host, status);
    if (image) {
        image->type = shape->image_type;
        image->format = *format;
        image->pixel = pixel;
        memcpy(image->extent, extent, sizeof extent);
    }
    return image;
}

static cl_int CL_API_CALL describe(cl_mem memory, QUERY)
{
    const bool is_on_svm = memory->whole && !memory->whole->type;
    switch (query) {
    case CL_MEM_TYPE: return ANSWER(cl_mem_object_type, memory->type);
    case CL_MEM_FLAGS: return ANSWER(cl_mem_flags, memory->flags);
    case CL_MEM_SIZE: return ANSWER(size_t, memory->size);
    case CL_MEM_HOST_PTR: return ANSWER(void *, memory->host);
    case CL_MEM_REFERENCE_COUNT: return ANSWER(cl_uint, memory->head.references);
    case CL_MEM_CONTEXT: return ANSWER(void *, memory->head.owner);
    case CL_MEM_ASSOCIATED_MEMOBJECT: return ANSWER(void *, is_on_svm ? NULL : memory->whole);
    case CL_MEM_OFFSET: return ANSWER(size_t, memory->origin);
    case CL_MEM_USES_SVM_POINTER: return ANSWER(cl_bool, is_on_svm);
    case CL_IMAGE_FORMAT: return fake_answer(&memory->format, sizeof memory->format, room, out, size_out);
    case CL_IMAGE_ELEMENT_SIZE: return ANSWER(size_t, memory->pixel);
    case CL_IMAGE_ROW_PITCH: return ANSWER(size_t, memory->pixel * memory->extent[0]);
    case CL_IMAGE_WIDTH: return ANSWER(size_t, memory->extent[0]);
    case CL_IMAGE_HEIGHT: return ANSWER(size_t, memory->extent[1] > 1 ? memory->extent[1] : 0);
    case CL_IMAGE_DEPTH: return ANSWER(size_t, memory->extent[2] > 1 ? memory->extent[2] : 0);
    default: return CL_INVALID_VALUE;
    }
}

void add_memory_functions(void)
{
    SET_KIND(MemObject, describe), SET(clGetImageInfo, describe);
    SET(clCreateBuffer, create_buffer), SET(clCreateBufferWithProperties, create_buffer_from_list);
    SET(clCreateSubBuffer, create_part), SET(clCreateImage, create_image);
    SET(clSetMemObjectDestructorCallback, add_destructor);
    SET(clSVMAlloc, svm_allocate), SET(clSVMFree, svm_free_now);
}

/* The commands that move bytes. Nearly all are a copy of rows from one end to another. */
#include "driver.h"

#include <pthread.h>

/* Where a transfer starts or ends. `rows.start` is NULL if it does not fit its memory. */
struct end {
    struct rows rows;
    cl_mem memory;
};

struct mapping {
    struct mapping *next;
    struct rows host, device;
    size_t region[3];
    bool is_written, owns_host;
};

static pthread_mutex_t mappings_mutex = PTHREAD_MUTEX_INITIALIZER;
static const size_t zero[3];

#define LINE(length) ((const size_t[]){length, 1, 1})
#define BYTES_OF(image, region) ((const size_t[]){(region)[0] * (image)->pixel, (region)[1], (region)[2]})

static char *row_of(const struct rows *rows, const size_t *region, size_t row)
{
    return rows->start + row / region[1] * rows->slice_pitch + row % region[1] * rows->pitch;
}

static void copy_rows(struct work *work)
{
    for (size_t row = 0; row < work->region[1] * work->region[2]; row++)
        if (work->to.start != work->from.start)
            memmove(row_of(&work->to, work->region, row), row_of(&work->from, work->region, row),
                    work->region[0]);
}

static void fill_rows(struct work *work)
{
    for (size_t row = 0; row < work->region[1] * work->region[2]; row++)
        for (size_t done = 0; done < work->region[0]; done += work->owned_size)
            memcpy(row_of(&work->to, work->region, row) + done, work->owned, work->owned_size);
}

static struct end in_host(const void *start, const size_t *origin, const size_t *region, size_t pitch,
                          size_t slice_pitch)
{
    pitch = pitch ? pitch : region[0];
    slice_pitch = slice_pitch ? slice_pitch : pitch * region[1];
    const size_t offset = origin[0] + origin[1] * pitch + origin[2] * slice_pitch;
    return (struct end){{start ? (char *)((uintptr_t)start + offset) : NULL, pitch, slice_pitch}, NULL};
}

static struct end in_buffer(cl_mem buffer, const size_t *origin, const size_t *region, size_t pitch,
                            size_t slice_pitch)
{
    struct end end = in_host(buffer->bytes, origin, region, pitch, slice_pitch);
    const size_t offset = (uintptr_t)end.rows.start - (uintptr_t)buffer->bytes,
                 length =
                     (region[2] - 1) * end.rows.slice_pitch + (region[1] - 1) * end.rows.pitch + region[0];
    if (offset > buffer->size || length > buffer->size - offset)
        end.rows.start = NULL;
    end.memory = buffer;
    return end;
}

static struct end in_line(cl_mem buffer, size_t offset, const size_t *region)
{
    return in_buffer(buffer, (size_t[]){offset, 0, 0}, region, 0, 0);
}

static struct end in_image(cl_mem image, const size_t *origin, const size_t *region)
{
    const size_t pitch = image->pixel * image->extent[0];
    return in_buffer(image, BYTES_OF(image, origin), BYTES_OF(image, region), pitch,
                     pitch * image->extent[1]);
}

static struct end at_pointer(const void *pointer, size_t size)
{
    cl_mem svm = svm_at(pointer);
    return svm ? in_line(svm, (size_t)((const char *)pointer - svm->host), LINE(size))
               : in_host(pointer, zero, LINE(size), 0, 0);
}

static struct work copy_of(cl_command_type type, struct end from, struct end to, const size_t *region)
{
    return (struct work){type,      copy_rows, {from.memory, to.memory},
                         from.rows, to.rows,   .region = {region[0], region[1], region[2]}};
}

static cl_int copy(cl_command_queue queue, cl_command_type type, struct end from, struct end to,
                   const size_t *region, cl_bool blocks, WAIT_LIST)
{
    if (!from.rows.start || !to.rows.start)
        return CL_INVALID_VALUE;
    if ((!to.memory && from.memory &&
         from.memory->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)) ||
        (!from.memory && to.memory && to.memory->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)))
        return CL_INVALID_OPERATION;
    return enqueue(queue, copy_of(type, from, to, region), blocks, WAITS);
}

static cl_int fill(cl_command_queue queue, cl_command_type type, struct end to, const size_t *region,
                   const void *pattern, size_t pattern_size, WAIT_LIST)
{
    if (!to.rows.start || !pattern || !pattern_size || region[0] % pattern_size)
        return CL_INVALID_VALUE;
    struct work work = copy_of(type, (struct end){0}, to, region);
    work.run = fill_rows;
    work.owned = memcpy(allocate(pattern_size), pattern, work.owned_size = pattern_size);
    return enqueue(queue, work, CL_FALSE, WAITS);
}

static cl_int CL_API_CALL read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                                      size_t size, void *host, WAIT_LIST)
{
    return copy(queue, CL_COMMAND_READ_BUFFER, in_line(buffer, offset, LINE(size)),
                in_host(host, zero, LINE(size), 0, 0), LINE(size), blocks, WAITS);
}

static cl_int CL_API_CALL write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                                       size_t size, const void *host, WAIT_LIST)
{
    return copy(queue, CL_COMMAND_WRITE_BUFFER, in_host(host, zero, LINE(size), 0, 0),
                in_line(buffer, offset, LINE(size)), LINE(size), blocks, WAITS);
}

static cl_int CL_API_CALL copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                                      size_t to_offset, size_t size, WAIT_LIST)
{
    return copy(queue, CL_COMMAND_COPY_BUFFER, in_line(from, from_offset, LINE(size)),
                in_line(to, to_offset, LINE(size)), LINE(size), CL_FALSE, WAITS);
}

static cl_int CL_API_CALL fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                                      size_t pattern_size, size_t offset, size_t size, WAIT_LIST)
{
    return fill(queue, CL_COMMAND_FILL_BUFFER, in_line(buffer, offset, LINE(size)), LINE(size), pattern,
                pattern_size, WAITS);
}

#define RECTANGLE                                                                         \
    const size_t *origin, const size_t *other_origin, const size_t *region, size_t pitch, \
        size_t slice_pitch, size_t other_pitch, size_t other_slice_pitch
#define FIRST_END origin, region, pitch, slice_pitch
#define OTHER_END other_origin, region, other_pitch, other_slice_pitch

static cl_int CL_API_CALL read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocks, RECTANGLE,
                                         void *host, WAIT_LIST)
{
    return copy(queue, CL_COMMAND_READ_BUFFER_RECT, in_buffer(buffer, FIRST_END), in_host(host, OTHER_END),
                region, blocks, WAITS);
}

static cl_int CL_API_CALL write_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocks, RECTANGLE,
                                          const void *host, WAIT_LIST)
{
    return copy(queue, CL_COMMAND_WRITE_BUFFER_RECT, in_host(host, OTHER_END), in_buffer(buffer, FIRST_END),
                region, blocks, WAITS);
}

static cl_int CL_API_CALL copy_rectangle(cl_command_queue queue, cl_mem from, cl_mem to, RECTANGLE, WAIT_LIST)
{
    return copy(queue, CL_COMMAND_COPY_BUFFER_RECT, in_buffer(from, FIRST_END), in_buffer(to, OTHER_END),
                region, CL_FALSE, WAITS);
}

static cl_int CL_API_CALL read_image(cl_command_queue queue, cl_mem image, cl_bool blocks,
                                     const size_t *origin, const size_t *region, size_t pitch,
                                     size_t slice_pitch, void *host, WAIT_LIST)
{
    const size_t *bytes = BYTES_OF(image, region);
    return copy(queue, CL_COMMAND_READ_IMAGE, in_image(image, origin, region),
                in_host(host, zero, bytes, pitch, slice_pitch), bytes, blocks, WAITS);
}

static cl_int CL_API_CALL write_image(cl_command_queue queue, cl_mem image, cl_bool blocks,
                                      const size_t *origin, const size_t *region, size_t pitch,
                                      size_t slice_pitch, const void *host, WAIT_LIST)
{
    const size_t *bytes = BYTES_OF(image, region);
    return copy(queue, CL_COMMAND_WRITE_IMAGE, in_host(host, zero, bytes, pitch, slice_pitch),
                in_image(image, origin, region), bytes, blocks, WAITS);
}

static cl_int CL_API_CALL copy_image(cl_command_queue queue, cl_mem from, cl_mem to,
                                     const size_t *from_origin, const size_t *to_origin, const size_t *region,
                                     WAIT_LIST)
{
    return copy(queue, CL_COMMAND_COPY_IMAGE, in_image(from, from_origin, region),
                in_image(to, to_origin, region), BYTES_OF(from, region), CL_FALSE, WAITS);
}

static cl_int CL_API_CALL image_to_buffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
                                          const size_t *origin, const size_t *region, size_t offset,
                                          WAIT_LIST)
{
    const size_t *bytes = BYTES_OF(image, region);
    return copy(queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, in_image(image, origin, region),
                in_line(buffer, offset, bytes), bytes, CL_FALSE, WAITS);
}

static cl_int CL_API_CALL buffer_to_image(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                          const size_t *origin, const size_t *region, WAIT_LIST)
{
    const size_t *bytes = BYTES_OF(image, region);
    return copy(queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, in_line(buffer, offset, bytes),
                in_image(image, origin, region), bytes, CL_FALSE, WAITS);
}

static cl_int CL_API_CALL fill_image(cl_command_queue queue, cl_mem image, const cl_uint *colour,
                                     const size_t *origin, const size_t *region, WAIT_LIST)
{
    const cl_uchar narrow[] = {(cl_uchar)colour[0], (cl_uchar)colour[1], (cl_uchar)colour[2],
                               (cl_uchar)colour[3]};
    return fill(queue, CL_COMMAND_FILL_IMAGE, in_image(image, origin, region), BYTES_OF(image, region),
                image->pixel == sizeof narrow ? (const void *)narrow : colour, image->pixel, WAITS);
}

static cl_int CL_API_CALL copy_svm(cl_command_queue queue, cl_bool blocks, void *to, const void *from,
                                   size_t size, WAIT_LIST)
{
    return copy(queue, CL_COMMAND_SVM_MEMCPY, at_pointer(from, size), at_pointer(to, size), LINE(size),
                blocks, WAITS);
}

static cl_int CL_API_CALL fill_svm(cl_command_queue queue, void *to, const void *pattern, size_t pattern_size,
                                   size_t size, WAIT_LIST)
{
    return fill(queue, CL_COMMAND_SVM_MEMFILL, at_pointer(to, size), LINE(size), pattern, pattern_size,
                WAITS);
}

static void free_allocations(struct work *work)
{
    void **pointers = work->owned;
    const cl_uint count = (cl_uint)(work->owned_size / sizeof *pointers);
    if (work->free_svm)
        work->free_svm(work->queue, count, pointers, work->user_data);
    for (cl_uint i = 0; !work->free_svm && i < count; i++)
        svm_free(pointers[i]);
}

static cl_int CL_API_CALL free_svm(cl_command_queue queue, cl_uint count, void **pointers,
                                   api_svm_free function, void *data, WAIT_LIST)
{
    struct work work = {CL_COMMAND_SVM_FREE, free_allocations, .owned_size = count * sizeof *pointers,
                        .free_svm = function, .user_data = data};
    work.owned = memcpy(allocate(work.owned_size), pointers, work.owned_size);
    return enqueue(queue, work, CL_FALSE, WAITS);
}

static cl_int CL_API_CALL migrate(cl_command_queue queue, cl_uint count, const cl_mem *memories,
                                  cl_mem_migration_flags flags, WAIT_LIST)
{
    (void)count, (void)memories, (void)flags;
    return enqueue(queue, (struct work){.type = CL_COMMAND_MIGRATE_MEM_OBJECTS}, CL_FALSE, WAITS);
}

static void *map(cl_command_queue queue, cl_command_type type, struct end device, const size_t *region,
                 cl_map_flags flags, cl_bool blocks, WAIT_LIST, cl_int *status)
{
    cl_mem memory = device.memory;
    if (!memory || !device.rows.start)
        return api_no_object(CL_INVALID_VALUE, status);
    struct mapping *mapping = allocate(sizeof *mapping);
    *mapping = (struct mapping){NULL,
                                device.rows,
                                device.rows,
                                {region[0], region[1], region[2]},
                                .is_written = flags != CL_MAP_READ};
    const size_t length =
        (size_t)(row_of(&device.rows, region, region[1] * region[2] - 1) - device.rows.start);
    mapping->owns_host = !memory->host && !fake_option_is("memory", "shared");
    if (memory->host)
        mapping->host.start = memory->host + (device.rows.start - memory->bytes);
    else if (mapping->owns_host)
        mapping->host.start = memset(allocate(length + region[0]), JUNK, length + region[0]);
    struct work work = copy_of(type, device, (struct end){mapping->host, NULL}, region);
    work.run = flags & CL_MAP_WRITE_INVALIDATE_REGION ? NULL : copy_rows;
    pthread_mutex_lock(&mappings_mutex);
    mapping->next = memory->mappings;
    memory->mappings = mapping;
    pthread_mutex_unlock(&mappings_mutex);
    const cl_int outcome = enqueue(queue, work, blocks, WAITS);
    if (status)
        *status = outcome;
    return outcome == CL_SUCCESS ? work.to.start : NULL;
}

static cl_int CL_API_CALL unmap(cl_command_queue queue, cl_mem memory, void *pointer, WAIT_LIST)
{
    if (!memory)
        return CL_INVALID_VALUE;
    pthread_mutex_lock(&mappings_mutex);
    struct mapping **link = &memory->mappings;
    while (*link && (*link)->host.start != pointer)
        link = &(*link)->next;
    struct mapping *mapping = *link;
    if (mapping)
        *link = mapping->next;
    pthread_mutex_unlock(&mappings_mutex);
    if (!mapping)
        return CL_INVALID_VALUE;
    struct work work =
        copy_of(memory->type ? CL_COMMAND_UNMAP_MEM_OBJECT : CL_COMMAND_SVM_UNMAP,
                (struct end){mapping->host, NULL}, (struct end){mapping->device, memory}, mapping->region);
    work.run = mapping->is_written ? copy_rows : NULL;
    work.owned = mapping->owns_host ? pointer : NULL;
    free(mapping);
    return enqueue(queue, work, CL_FALSE, WAITS);
}

static void *CL_API_CALL map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                                    size_t offset, size_t size, WAIT_LIST, cl_int *status)
{
    return map(queue, CL_COMMAND_MAP_BUFFER, in_line(buffer, offset, LINE(size)), LINE(size), flags, blocks,
               WAITS, status);
}

static void *CL_API_CALL map_image(cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags,
                                   const size_t *origin, const size_t *region, size_t *pitch,
                                   size_t *slice_pitch, WAIT_LIST, cl_int *status)
{
    const struct end device = in_image(image, origin, region);
    *pitch = device.rows.pitch;
    if (slice_pitch)
        *slice_pitch = image->extent[2] > 1 ? device.rows.slice_pitch : 0;
    return map(queue, CL_COMMAND_MAP_IMAGE, device, BYTES_OF(image, region), flags, blocks, WAITS, status);
}

static cl_int CL_API_CALL map_svm(cl_command_queue queue, cl_bool blocks, cl_map_flags flags, void *pointer,
                                  size_t size, WAIT_LIST)
{
    cl_int status;
    map(queue, CL_COMMAND_SVM_MAP, at_pointer(pointer, size), LINE(size), flags, blocks, WAITS, &status);
    return status;
}

static cl_int CL_API_CALL unmap_svm(cl_command_queue queue, void *pointer, WAIT_LIST)
{
    return unmap(queue, svm_at(pointer), pointer, WAITS);
}

void add_transfer_functions(void)
{
    SET(clEnqueueReadBuffer, read_buffer), SET(clEnqueueWriteBuffer, write_buffer);
    SET(clEnqueueCopyBuffer, copy_buffer), SET(clEnqueueFillBuffer, fill_buffer);
    SET(clEnqueueReadBufferRect, read_rectangle), SET(clEnqueueWriteBufferRect, write_rectangle);
    SET(clEnqueueCopyBufferRect, copy_rectangle), SET(clEnqueueMigrateMemObjects, migrate);
    SET(clEnqueueReadImage, read_image), SET(clEnqueueWriteImage, write_image);
    SET(clEnqueueCopyImage, copy_image), SET(clEnqueueFillImage, fill_image);
    SET(clEnqueueCopyImageToBuffer, image_to_buffer), SET(clEnqueueCopyBufferToImage, buffer_to_image);
    SET(clEnqueueMapBuffer, map_buffer), SET(clEnqueueMapImage, map_image),
        SET(clEnqueueUnmapMemObject, unmap);
    SET(clEnqueueSVMMemcpy, copy_svm), SET(clEnqueueSVMMemFill, fill_svm), SET(clEnqueueSVMFree, free_svm);
    SET(clEnqueueSVMMap, map_svm), SET(clEnqueueSVMUnmap, unmap_svm);
}

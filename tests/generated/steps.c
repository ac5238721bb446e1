/* What a generated program does with its memory. */
#include "generate.h"

enum { WORD = sizeof(cl_uint), IMAGE_SIDE = 16, PAGE = 4096 };

static const struct touch nothing;
static const size_t one = 1;

/* A stretch of a buffer, at random. */
struct choice {
    struct memory *memory;
    size_t first, count;
};

static struct touch reading(const struct memory *memory, size_t first, size_t count)
{
    return (struct touch){*memory, first, count, .writes = false};
}

static struct touch writing(const struct memory *memory, size_t first, size_t count)
{
    return (struct touch){*memory, first, count, .writes = true};
}

static struct touch unsure(struct touch touch)
{
    touch.is_unsure = true;
    return touch;
}

static struct choice choose_in(struct program *program, struct memory *memory)
{
    const size_t first = pick(program, 3) ? pick(program, memory->size) : 0;
    return (struct choice){memory, first, 1 + pick(program, memory->size - first)};
}

static struct choice choose(struct program *program)
{
    return choose_in(program, &program->buffers[pick(program, BUFFER_COUNT)]);
}

static size_t choose_size(struct program *program)
{
    return 1 + pick(program, pick(program, 8) ? 600 : 9000);
}

static cl_uint *new_noise(struct program *program, size_t size)
{
    void *words;
    MUST(posix_memalign(&words, PAGE, size * WORD));
    for (cl_uint i = 0, start = pick(program, 1 << 30); i < size; i++)
        ((cl_uint *)words)[i] = (start + i) * 2654435761U;
    return words;
}

static void print_hash(struct program *program, const char *what, const cl_uint *words, size_t count)
{
    cl_uint hash = 0;
    while (count--)
        hash = hash * 16777619 ^ *words++;
    fprintf(program->out, "%s %08x\n", what, hash);
}

static struct memory *new_array(struct program *program, size_t size)
{
    struct memory *array = &program->arrays[program->array_count++];
    *array =
        (struct memory){.pointer = new_noise(program, size), .root = ++program->root_count, .size = size};
    return array;
}

/* An array is used, overwritten and freed at the first moment at which that is allowed. */
static void reap_arrays(struct program *program)
{
    for (unsigned i = program->array_count; i--;) {
        struct memory *array = &program->arrays[i];
        if (is_in_use(program, array))
            continue;
        print_hash(program, "array", array->pointer, array->size);
        for (size_t word = 0; word < array->size; word++)
            ((volatile cl_uint *)array->pointer)[word] = 0;
        free(array->pointer);
        *array = program->arrays[--program->array_count];
    }
}

static void fill(struct program *program, struct choice at)
{
    const cl_uint value = pick(program, 1000);
    struct plan plan = plan_command(program, writing(at.memory, at.first, at.count), nothing, false);
    MUST(at.memory->handle ? clEnqueueFillBuffer(plan.queue, at.memory->handle, &value, WORD, at.first * WORD,
                                                 at.count * WORD, WAITS(plan))
                           : clEnqueueSVMMemFill(plan.queue, at.memory->pointer + at.first, &value, WORD,
                                                 at.count * WORD, WAITS(plan)));
    record(program, &plan);
}

static void CL_CALLBACK free_host_memory(cl_mem buffer, void *pointer)
{
    (void)buffer;
    free(pointer);
}

static void make_buffer(struct program *program, struct memory *buffer)
{
    static const cl_mem_flags kinds[] = {0, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, CL_MEM_COPY_HOST_PTR,
                                         CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR};
    const cl_mem_flags flags = kinds[pick(program, program->features & HOST_POINTERS ? 5 : 4)];
    const size_t size = choose_size(program);
    cl_uint *host = flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR) ? new_noise(program, size) : NULL;
    cl_int status;
    if (buffer->handle)
        MUST(clReleaseMemObject(buffer->handle));
    *buffer = (struct memory){clCreateBuffer(context, flags, size * WORD, host, &status),
                              .root = ++program->root_count, .size = size};
    MUST(status);
    if (!host)
        fill(program, (struct choice){buffer, 0, size});
    if (flags & CL_MEM_USE_HOST_PTR)
        MUST(clSetMemObjectDestructorCallback(buffer->handle, free_host_memory, host));
    else
        free(host);
}

static void make_part(struct program *program, struct choice at)
{
    struct memory *part = &program->buffers[pick(program, BUFFER_COUNT)];
    if (part == at.memory || at.memory->view)
        return;
    const size_t origin = at.first / alignment * alignment;
    cl_int status;
    MUST(clReleaseMemObject(part->handle));
    *part = (struct memory){clCreateSubBuffer(at.memory->handle, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                              &(cl_buffer_region){origin * WORD, at.count * WORD}, &status),
                            NULL,
                            at.memory->root,
                            origin,
                            at.count,
                            ++program->root_count};
    MUST(status);
}

static void transfer(struct program *program, struct choice at, const struct memory *array, bool is_read)
{
    struct touch device = reading(at.memory, at.first, at.count), host = reading(array, 0, at.count);
    (is_read ? &host : &device)->writes = true;
    struct plan plan = plan_command(program, device, host, true);
    const size_t offset = at.first * WORD, size = at.count * WORD;
    cl_mem buffer = at.memory->handle;
    cl_uint *svm = buffer ? NULL : at.memory->pointer + at.first;
    MUST(svm ? clEnqueueSVMMemcpy(plan.queue, plan.blocks, is_read ? array->pointer : svm,
                                  is_read ? svm : array->pointer, size, WAITS(plan))
         : is_read
             ? clEnqueueReadBuffer(plan.queue, buffer, plan.blocks, offset, size, array->pointer, WAITS(plan))
             : clEnqueueWriteBuffer(plan.queue, buffer, plan.blocks, offset, size, array->pointer,
                                    WAITS(plan)));
    record(program, &plan);
}

/* Two transfers share one array, and the host does not wait between them. */
static void relay(struct program *program, struct choice first)
{
    struct choice second = choose(program);
    first.count = second.count = first.count < second.count ? first.count : second.count;
    const struct memory *array = new_array(program, first.count);
    transfer(program, first, array, pick(program, 2));
    if (!program->has_dropped)
        transfer(program, second, array, pick(program, 2));
}

static void transfer_rectangle(struct program *program, struct choice at)
{
    const size_t width = 1 + pick(program, 4), pitch = width + pick(program, 4), height = at.count / pitch;
    if (!height)
        return;
    const struct memory *array = new_array(program, height * (width + 1));
    const bool is_read = pick(program, 2);
    struct touch device = unsure(reading(at.memory, at.first, at.count));
    device.writes = !is_read;
    struct plan plan = plan_command(program, device, writing(array, 0, array->size), true);
    const size_t origin[] = {at.first * WORD, 0, 0}, zero[3] = {0}, region[] = {width * WORD, height, 1};
    MUST(is_read
             ? clEnqueueReadBufferRect(plan.queue, at.memory->handle, plan.blocks, origin, zero, region,
                                       pitch * WORD, 0, (width + 1) * WORD, 0, array->pointer, WAITS(plan))
             : clEnqueueWriteBufferRect(plan.queue, at.memory->handle, plan.blocks, origin, zero, region,
                                        pitch * WORD, 0, (width + 1) * WORD, 0, array->pointer, WAITS(plan)));
    record(program, &plan);
}

static void copy(struct program *program, struct choice from)
{
    const struct choice to = choose(program);
    const size_t count = from.count < to.count ? from.count : to.count;
    if (from.memory->root == to.memory->root)
        return;
    struct plan plan = plan_command(program, reading(from.memory, from.first, count),
                                    writing(to.memory, to.first, count), false);
    MUST(clEnqueueCopyBuffer(plan.queue, from.memory->handle, to.memory->handle, from.first * WORD,
                             to.first * WORD, count * WORD, WAITS(plan)));
    record(program, &plan);
}

static void map(struct program *program, struct choice at)
{
    struct touch touch = reading(at.memory, at.first, at.count);
    touch.writes = pick(program, 2);
    const cl_map_flags flags = CL_MAP_READ | (touch.writes ? CL_MAP_WRITE : 0U);
    cl_mem buffer = at.memory->handle;
    cl_int status;
    /* A mapping for writing does not write until it is undone, and one for reading moves no bytes then. */
    struct plan plan = plan_command(program, touch.writes ? unsure(touch) : touch, nothing, true);
    cl_uint *words = buffer ? clEnqueueMapBuffer(plan.queue, buffer, plan.blocks, flags, at.first * WORD,
                                                 at.count * WORD, WAITS(plan), &status)
                            : at.memory->pointer + at.first;
    MUST(buffer ? status
                : clEnqueueSVMMap(plan.queue, plan.blocks, flags, words, at.count * WORD, WAITS(plan)));
    await(program, record(program, &plan));
    print_hash(program, "mapping", words, at.count);
    if (touch.writes)
        words[pick(program, at.count)] = 7;
    plan = plan_command(program, touch.writes ? touch : unsure(touch), nothing, false);
    MUST(buffer ? clEnqueueUnmapMemObject(plan.queue, buffer, words, WAITS(plan))
                : clEnqueueSVMUnmap(plan.queue, words, WAITS(plan)));
    record(program, &plan);
}

static void set_memory(cl_kernel kernel, cl_uint index, const struct memory *memory)
{
    MUST(memory->handle ? clSetKernelArg(kernel, index, sizeof(cl_mem), &memory->handle)
                        : clSetKernelArgSVMPointer(kernel, index, memory->pointer));
}

static void launch(struct program *program, const struct memory *target)
{
    const struct memory *terms = choose(program).memory;
    const bool blends = terms->root != target->root && pick(program, 2);
    cl_kernel kernel = blends ? program->blend : program->stir;
    const cl_uint number = blends ? (cl_uint)terms->size : pick(program, 1000);
    set_memory(kernel, 0, target);
    if (blends)
        set_memory(kernel, 1, terms);
    else
        MUST(clSetKernelArg(kernel, 1, WORD, NULL));
    MUST(clSetKernelArg(kernel, 2, sizeof number, &number));
    /* A short target leaves the last terms unread. */
    struct touch read = blends ? reading(terms, 0, terms->size) : nothing;
    read.is_unsure = target->size < terms->size;
    struct plan plan = plan_command(program, writing(target, 0, target->size), read, false);
    MUST(clEnqueueNDRangeKernel(plan.queue, kernel, 1, NULL, &target->size, &one, WAITS(plan)));
    record(program, &plan);
}

static cl_mem make_image(const cl_image_desc *shape, cl_uint *pixels)
{
    cl_int status;
    cl_mem image = clCreateImage(context, pixels ? CL_MEM_COPY_HOST_PTR : 0,
                                 &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8}, shape, pixels, &status);
    MUST(status);
    return image;
}

/* Moves whole rows of the image to or from the host. */
static void transfer_pixels(struct program *program, const struct memory *image, size_t width, size_t height)
{
    const size_t top = pick(program, height), rows = 1 + pick(program, height - top);
    const size_t origin[] = {0, top, 0}, region[] = {width, rows, 1};
    const struct memory *array = new_array(program, width * rows);
    struct touch device = reading(image, top * width, rows * width);
    device.writes = pick(program, 2);
    struct plan plan = plan_command(program, device, writing(array, 0, array->size), true);
    MUST(device.writes ? clEnqueueWriteImage(plan.queue, image->handle, plan.blocks, origin, region, 0, 0,
                                             array->pointer, WAITS(plan))
                       : clEnqueueReadImage(plan.queue, image->handle, plan.blocks, origin, region, 0, 0,
                                            array->pointer, WAITS(plan)));
    record(program, &plan);
}

static void view_as_image(struct program *program, const struct memory *buffer)
{
    if (buffer->view)
        return;
    struct memory view = *buffer;
    view.view = ++program->root_count;
    view.size = buffer->size < 2048 ? buffer->size : 2048;
    view.handle =
        make_image(&(cl_image_desc){CL_MEM_OBJECT_IMAGE1D_BUFFER, view.size, .buffer = buffer->handle}, NULL);
    transfer_pixels(program, &view, view.size, 1);
    MUST(clReleaseMemObject(view.handle));
}

static void free_svm(struct program *program, struct memory *svm)
{
    const bool is_early = program->features & EARLY_FREES && !program->has_dropped;
    if (is_early && pick(program, 2) && program->waits_before_drop < 0) {
        struct plan plan = plan_command(program, writing(svm, 0, svm->size), nothing, false);
        MUST(clEnqueueSVMFree(plan.queue, 1, (void *[]){svm->pointer}, NULL, NULL, WAITS(plan)));
        record(program, &plan);
        return;
    }
    if (is_early)
        await_users(program, svm);
    else
        finish_all(program);
    clSVMFree(context, svm->pointer);
}

static void make_svm(struct program *program, struct memory *svm)
{
    if (svm->pointer)
        free_svm(program, svm);
    const size_t size = choose_size(program);
    *svm = (struct memory){NULL, clSVMAlloc(context, CL_MEM_READ_WRITE, size * WORD, 0),
                           ++program->root_count, .size = size};
    MUST(svm->pointer ? CL_SUCCESS : CL_OUT_OF_RESOURCES);
    fill(program, (struct choice){svm, 0, size});
}

static void describe(struct program *program, cl_mem buffer)
{
    cl_mem_flags flags;
    size_t size, offset;
    void *host, *whole;
    MUST(clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL));
    MUST(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL));
    MUST(clGetMemObjectInfo(buffer, CL_MEM_OFFSET, sizeof offset, &offset, NULL));
    MUST(clGetMemObjectInfo(buffer, CL_MEM_HOST_PTR, sizeof host, &host, NULL));
    MUST(clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof whole, &whole, NULL));
    fprintf(program->out, "buffer %#x %zu %zu %d %d\n", (unsigned)flags, size, offset, !!host, !!whole);
}

void make_memories(struct program *program)
{
    for (unsigned i = 0; i < BUFFER_COUNT; i++)
        make_buffer(program, &program->buffers[i]);
    for (unsigned i = 0; program->features & SVM && i < SVM_COUNT; i++)
        make_svm(program, &program->svm[i]);
    if (program->features & IMAGES) {
        cl_uint *pixels = new_noise(program, IMAGE_SIDE * IMAGE_SIDE);
        const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = IMAGE_SIDE,
                                     .image_height = IMAGE_SIDE};
        program->image = (struct memory){make_image(&shape, pixels), .root = ++program->root_count};
        free(pixels);
    }
}

void take_step(struct program *program)
{
    const unsigned features = program->features;
    const bool is_svm = features & SVM && pick(program, 4) == 0;
    const struct choice at =
        is_svm ? choose_in(program, &program->svm[pick(program, SVM_COUNT)]) : choose(program);
    const unsigned step = pick(program, is_svm ? 11 : 18);
    if (step == 0)
        (is_svm ? make_svm : make_buffer)(program, at.memory);
    else if (step <= 3)
        transfer(program, at, new_array(program, at.count), step != 1);
    else if (step <= 7)
        launch(program, at.memory);
    else if (step == 8)
        fill(program, at);
    else if (step == 9)
        map(program, at);
    else if (step == 10)
        relay(program, at);
    else if (step == 11)
        copy(program, at);
    else if (step == 12 && features & PARTS)
        make_part(program, at);
    else if (step == 13 && features & RECTANGLES)
        transfer_rectangle(program, at);
    else if (step == 14 && features & IMAGES)
        transfer_pixels(program, &program->image, IMAGE_SIDE, IMAGE_SIDE);
    else if (step == 15 && features & IMAGES_OF_BUFFERS)
        view_as_image(program, at.memory);
    else if (step == 16)
        describe(program, at.memory->handle);
    else if (program->command_count)
        await(program, pick(program, program->command_count));
    reap_arrays(program);
}

void free_memories(struct program *program)
{
    for (unsigned i = 0; i < BUFFER_COUNT + SVM_COUNT; i++) {
        struct memory *memory = i < BUFFER_COUNT ? &program->buffers[i] : &program->svm[i - BUFFER_COUNT];
        if (memory->root)
            transfer(program, (struct choice){memory, 0, memory->size}, new_array(program, memory->size),
                     true);
        finish_all(program);
        reap_arrays(program);
    }
    for (unsigned i = 0; i < BUFFER_COUNT; i++)
        MUST(clReleaseMemObject(program->buffers[i].handle));
    for (unsigned i = 0; program->features & SVM && i < SVM_COUNT; i++)
        clSVMFree(context, program->svm[i].pointer);
    if (program->image.handle)
        MUST(clReleaseMemObject(program->image.handle));
}

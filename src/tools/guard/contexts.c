/* Which kind of guards a context's buffers get, and how long the guards are. */
#include "record/log.h"
#include "tools/guard/parts.h"

#include <stdlib.h>

enum { LARGEST_ON_GPU = 256 << 20 };

static enum guards wanted = GUARDS_IN_HOST_MEMORY;

void contexts_start(void)
{
    const char *setting = tool_variable("OCL_ICD_CHECK_GUARDS");
    struct span word = span_trim(span_of(setting ? setting : ""));
    if (span_is(word, "none"))
        wanted = GUARDS_NONE;
    else if (span_is(word, "sub-buffers"))
        wanted = GUARDS_BY_SUB_BUFFER;
    else if (word.length && !span_is(word, "auto"))
        log_message("problem", "OCL_ICD_CHECK_GUARDS is ignored: expected auto, sub-buffers or none");
}

/* Oclgrind sees every access by itself, and guards would only hide from it where a buffer ends. pocl cannot
 * make an image of a sub-buffer, and its version 3.1 crashes in some copies between them. */
static const char *choose_guards(cl_device_id device, struct notes *notes)
{
    char version[256] = "";
    cl_device_type type = 0;
    BELOW(clGetDeviceInfo)(device, CL_DEVICE_VERSION, sizeof version - 1, version, NULL);
    /* It is the real device that counts here, whatever it stands in for. */
    DRIVER(clGetDeviceInfo)(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    notes->is_on_cpu = notes->is_on_cpu && type & CL_DEVICE_TYPE_CPU;
    if (wanted == GUARDS_NONE)
        return "OCL_ICD_CHECK_GUARDS is none";
    if (strstr(version, "Oclgrind"))
        return "the simulator checks them itself, with --deep";
    if (api_reported_version(version) < 11 || (!notes->is_on_cpu && wanted == GUARDS_IN_HOST_MEMORY &&
                                               (strstr(version, "PoCL") || strstr(version, "pocl"))))
        return "guards do not work on this driver";
    return NULL;
}

static void add_device(cl_device_id device, struct notes *notes)
{
    cl_uint alignment_bits = 0;
    cl_ulong largest = 0;
    const char *why_not = choose_guards(device, notes);
    BELOW(clGetDeviceInfo)
    (device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof alignment_bits, &alignment_bits, NULL);
    BELOW(clGetDeviceInfo)(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, NULL);
    if (why_not)
        notes->why_unguarded = why_not;
    if (alignment_bits / 8 > notes->alignment)
        notes->alignment = alignment_bits / 8;
    if (largest < notes->largest_buffer)
        notes->largest_buffer = largest;
}

static void note_context(struct object *context)
{
    cl_device_id devices[64];
    size_t size = 0;
    struct notes *notes = notes_for(context);
    if (!notes ||
        BELOW(clGetContextInfo)(context->handle, CL_CONTEXT_DEVICES, sizeof devices, devices, &size) !=
            CL_SUCCESS ||
        !size || size > sizeof devices)
        return;
    notes->largest_buffer = SIZE_MAX / 2;
    notes->alignment = sizeof(cl_long16);
    notes->is_on_cpu = true;
    for (size_t i = 0; i < size / sizeof *devices; i++)
        add_device(devices[i], notes);
    cl_bool has_images = CL_FALSE;
    BELOW(clGetDeviceInfo)(devices[0], CL_DEVICE_IMAGE_SUPPORT, sizeof has_images, &has_images, NULL);
    notes->guards = notes->is_on_cpu ? wanted : GUARDS_BY_SUB_BUFFER;
    if (!notes->why_unguarded)
        notes->why_unguarded =
            buffers_try(context->handle, notes, has_images && wanted == GUARDS_IN_HOST_MEMORY);
    if (notes->why_unguarded)
        notes->guards = GUARDS_NONE;
}

static void note_queue(const struct object *queue)
{
    struct notes *notes = notes_for(queue->context);
    objects_lock();
    if (notes) {
        if (notes->queue_count++ && notes->queue_device != queue->queue.device &&
            notes->guards == GUARDS_BY_SUB_BUFFER)
            notes->has_several_devices_in_use = true;
        notes->queue_device = queue->queue.device;
    }
    objects_unlock();
}

void contexts_after(struct call *call)
{
    if (call->made && call->made->kind == ARG_CONTEXT)
        note_context(call->made);
    else if (call->made && call->made->kind == ARG_QUEUE)
        note_queue(call->made);
}

/* A size given in elements where bytes were meant is overrun several times over, so the back guard of a
 * small buffer is longer than the buffer. */
const char *padding_for(struct object *context, uint64_t size, struct padding *padding)
{
    const struct notes *notes = notes_of(context);
    padding->front = notes->alignment > FRONT_GUARD ? notes->alignment : FRONT_GUARD;
    padding->back =
        size > (LONGEST_BACK_GUARD - FRONT_GUARD) / 3 ? LONGEST_BACK_GUARD : FRONT_GUARD + 3 * (size_t)size;
    if (notes->guards == GUARDS_NONE)
        return notes->why_unguarded ? notes->why_unguarded : "their context was made out of Clutch's sight";
    bool fits = size && size <= notes->largest_buffer &&
                notes->largest_buffer - size >= padding->front + padding->back;
    /* A GPU's guards are filled by making the whole buffer from host memory, which drivers may keep. */
    return fits && (notes->is_on_cpu || size <= LARGEST_ON_GPU) ? NULL
                                                                : "their memory is too large to be guarded";
}

/* Which kind of guards a context's buffers get, and how long the guards are. */
#include "record/log.h"
#include "tools/guard/parts.h"

#include <stdlib.h>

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
static enum guards guards_for(cl_device_id device)
{
    char version[256] = "";
    cl_device_type type = 0;
    BELOW(clGetDeviceInfo)(device, CL_DEVICE_VERSION, sizeof version - 1, version, NULL);
    BELOW(clGetDeviceInfo)(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    if (api_reported_version(version) < 11 || strstr(version, "Oclgrind"))
        return GUARDS_NONE;
    if (wanted != GUARDS_IN_HOST_MEMORY || type & CL_DEVICE_TYPE_CPU)
        return wanted;
    return strstr(version, "PoCL") || strstr(version, "pocl") ? GUARDS_NONE : GUARDS_BY_SUB_BUFFER;
}

static void add_device(cl_device_id device, struct notes *notes)
{
    cl_uint alignment_bits = 0;
    cl_ulong largest = 0;
    enum guards guards = guards_for(device);
    BELOW(clGetDeviceInfo)
    (device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof alignment_bits, &alignment_bits, NULL);
    BELOW(clGetDeviceInfo)(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, NULL);
    if (guards < notes->guards)
        notes->guards = guards;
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
    notes->guards = GUARDS_IN_HOST_MEMORY;
    for (size_t i = 0; i < size / sizeof *devices; i++)
        add_device(devices[i], notes);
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
bool padding_for(struct object *context, uint64_t size, struct padding *padding)
{
    const struct notes *notes = notes_of(context);
    padding->front = notes->alignment > FRONT_GUARD ? notes->alignment : FRONT_GUARD;
    padding->back =
        size > (LONGEST_BACK_GUARD - FRONT_GUARD) / 3 ? LONGEST_BACK_GUARD : FRONT_GUARD + 3 * (size_t)size;
    return notes->guards != GUARDS_NONE && size && size <= notes->largest_buffer &&
           notes->largest_buffer - size >= padding->front + padding->back;
}

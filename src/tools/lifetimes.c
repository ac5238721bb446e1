#include "tools/lifetimes.h"

#include <stdio.h>
#include <string.h>

static bool is_retain(unsigned slot)
{
    return strncmp(api_name(slot), "clRetain", strlen("clRetain")) == 0;
}

/* The handle that the call gives up, if any. */
static const void *released_handle(const struct call *call)
{
    if (call->slot == SLOT_clSVMFree)
        return call_pointer(call, 1);
    bool is_release = call->row->parameter_count == 1 &&
                      strncmp(api_name(call->slot), "clRelease", strlen("clRelease")) == 0;
    return is_release ? call_pointer(call, 0) : NULL;
}

void lifetimes_before(struct call *call)
{
    const void *handle = released_handle(call);
    if (handle)
        call->released = objects_release(handle);
}

bool kernel_name(cl_kernel kernel, char name[LONGEST_LABEL + 1])
{
    char whole[1024] = "";
    if (BELOW(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof whole - 1, whole, NULL) != CL_SUCCESS)
        return false;
    snprintf(name, LONGEST_LABEL + 1, "%.*s", LONGEST_LABEL, whole);
    return *name != '\0';
}

size_t call_list_length(const struct call *call, unsigned list)
{
    const cl_uint *count = call_pointer(call, list + 1);
    if (!call->words[list] || !count)
        return 0;
    return *count < call->words[list - 1] ? *count : (size_t)call->words[list - 1];
}

static void add(const struct call *call, const void *handle, enum api_kind kind, enum object_origin origin)
{
    if (!handle)
        return;
    struct object_facts facts, source;
    facts.size = 0;
    facts.label[0] = '\0';
    facts.made_at = call->caller;
    facts.made_by = (uint8_t)call->slot;
    facts.kind = (uint8_t)kind;
    facts.origin = (uint8_t)origin;
    if (origin == ORIGIN_MADE && (call->slot == SLOT_clCreateBuffer || call->slot == SLOT_clSVMAlloc))
        facts.size = call->words[2];
    if (origin == ORIGIN_MADE && call->slot == SLOT_clCreateBufferWithProperties)
        facts.size = call->words[3];
    if (origin == ORIGIN_MADE && kind == ARG_KERNEL) {
        if (call->slot == SLOT_clCreateKernel && call->words[1])
            snprintf(facts.label, sizeof facts.label, "%.*s", LONGEST_LABEL,
                     (const char *)call_pointer(call, 1));
        else if (call->slot == SLOT_clCloneKernel && objects_find(call_pointer(call, 0), &source))
            memcpy(facts.label, source.label, sizeof facts.label);
        else if (call->slot == SLOT_clCreateKernelsInProgram)
            kernel_name((cl_kernel)handle, facts.label);
    }
    objects_add(handle, &facts);
}

static void add_list(const struct call *call, unsigned list, enum api_kind kind, enum object_origin origin)
{
    void *const *handles = call_pointer(call, list);
    for (size_t i = 0; i < call_list_length(call, list); i++)
        add(call, handles[i], kind, origin);
}

static void note_parameter(const struct call *call, unsigned i)
{
    enum api_kind kind = call->row->kinds[i];
    void *const *pointer = call_pointer(call, i);
    if (!pointer)
        return;
    switch (kind) {
    case ARG_OUT_PLATFORMS: add_list(call, i, ARG_PLATFORM, ORIGIN_PERMANENT); break;
    case ARG_OUT_DEVICES: add_list(call, i, ARG_DEVICE, ORIGIN_PERMANENT); break;
    case ARG_OUT_SUB_DEVICES: add_list(call, i, ARG_DEVICE, ORIGIN_MADE); break;
    case ARG_OUT_KERNELS: add_list(call, i, ARG_KERNEL, ORIGIN_MADE); break;
    case ARG_OUT_EVENT: add(call, *pointer, ARG_EVENT, ORIGIN_MADE); break;
    default:
        if (kind < ARG_SVM && !objects_find(pointer, NULL) && !released_handle(call))
            add(call, pointer, kind, ORIGIN_FOREIGN);
    }
}

void lifetimes_after(struct call *call)
{
    if (call->row->made <= ARG_SVM)
        add(call, (const void *)(uintptr_t)call->result, call->row->made, ORIGIN_MADE);
    if (call->has_failed)
        return;
    /* A foreign object's first retain is the reference that it starts with here. */
    if (call->row->parameter_count == 1 && is_retain(call->slot))
        objects_retain(call_pointer(call, 0));
    for (unsigned unknown = (call->form->objects & ~call->named) | call->form->outputs; unknown;)
        note_parameter(call, form_take_next(&unknown));
}

void lifetimes_finish(struct call *call)
{
    if (call->released)
        (call->has_failed ? objects_restore : objects_discard)(call->released);
    else if (call->has_failed && released_handle(call))
        objects_retain(released_handle(call));
    /* With a function of the program's, that does the freeing, by clSVMFree. */
    void *const *pointers =
        call->slot == SLOT_clEnqueueSVMFree && !call->words[3] ? call_pointer(call, 2) : NULL;
    for (size_t i = 0; pointers && !call->has_failed && i < call->words[1]; i++)
        objects_discard(objects_release(pointers[i]));
}

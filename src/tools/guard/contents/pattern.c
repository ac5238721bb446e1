/* New memory holds no particular value, but most drivers give zeros, which hide a forgotten fill. So a new
 * buffer is made as a copy of a pattern. That takes no command, so it cannot race with the program's. */
#include "tools/guard/contents/parts.h"
#include "tools/model/memory.h"

#include <stdlib.h>

/* Repeated, this is a NaN as a half, a float or a double, and a huge number as any integer but a char. */
static const uint16_t pattern = 0x7FFA;

/* A driver may give a larger buffer its memory only as it is used, and programs rely on that. */
enum { LARGEST_FILLED = 64 << 20 };
static const char too_large[] = "they are too large to be filled with a pattern";

/* The `state` of a buffer that was made so points here. */
static char is_filled;

void pattern_repeat(void *bytes, size_t size)
{
    size_t done = size < sizeof pattern ? size : sizeof pattern;
    memcpy(bytes, &pattern, done);
    for (size_t more; done < size; done += more) {
        more = done < size - done ? done : size - done;
        memcpy((char *)bytes + done, bytes, more);
    }
}

void pattern_fill(void *bytes, size_t size)
{
    coverage_add("new buffers", size > LARGEST_FILLED ? too_large : NULL, 1);
    pattern_repeat(bytes, size < LARGEST_FILLED ? size : LARGEST_FILLED);
}

/* Some drivers take no flags as CL_MEM_READ_WRITE and show that, but not once there is another flag. */
static cl_mem_flags default_flags_of(cl_context context)
{
    cl_mem_flags flags = 0;
    cl_mem plain = BELOW(clCreateBuffer)(context, 0, 1, NULL, NULL);
    if (plain) {
        BELOW(clGetMemObjectInfo)(plain, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
        BELOW(clReleaseMemObject)(plain);
    }
    return flags & CL_MEM_READ_WRITE;
}

static bool create_filled(struct call *call)
{
    const uint64_t flags = CALL_NUMBER(call, flags), size = CALL_NUMBER(call, size);
    const cl_properties *properties = CALL_POINTER(call, properties);
    if (CALL_NUMBER(call, host_ptr) || flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) || !size)
        return false;
    const char *why_not = flags & ~PLAIN_MEMORY_FLAGS || (properties && *properties)
                              ? "they have a flag or a property that Clutch does not know"
                          : size > LARGEST_FILLED ? too_large
                                                  : NULL;
    void *bytes = why_not ? NULL : malloc((size_t)size);
    if (!bytes) {
        coverage_add("new buffers", why_not ? why_not : "there was no memory for a pattern", 1);
        return false;
    }
    pattern_fill(bytes, (size_t)size);
    CALL_SET(call, flags,
             (flags ? flags : default_flags_of(CALL_POINTER(call, context))) | CL_MEM_COPY_HOST_PTR);
    CALL_SET(call, host_ptr, bytes);
    call_proceed(call);
    CALL_SET(call, flags, flags);
    CALL_SET(call, host_ptr, (void *)NULL);
    free(bytes);
    call->notes[TOOL_contents] = call->has_failed ? NULL : &is_filled;
    return !call->has_failed;
}

/* Its sub-buffers and images inherit the added flag. */
static bool answer_flags(struct call *call)
{
    const struct object *root = memory_root(CALL_OBJECT(call, memobj));
    void *answer = CALL_POINTER(call, param_value);
    cl_mem_flags flags;
    if (!root || root->state[TOOL_contents] != &is_filled || !answer)
        return false;
    call_proceed(call);
    if (!call->has_failed && CALL_NUMBER(call, param_value_size) >= sizeof flags) {
        memcpy(&flags, answer, sizeof flags);
        flags &= ~(cl_mem_flags)CL_MEM_COPY_HOST_PTR;
        memcpy(answer, &flags, sizeof flags);
    }
    return true;
}

bool pattern_around(struct call *call)
{
    if (call->slot == SLOT_clCreateBuffer || call->slot == SLOT_clCreateBufferWithProperties)
        return create_filled(call);
    return call->slot == SLOT_clGetMemObjectInfo && CALL_NUMBER(call, param_name) == CL_MEM_FLAGS &&
           answer_flags(call);
}

void pattern_after(const struct call *call)
{
    if (call->made && call->notes[TOOL_contents] == &is_filled)
        call->made->state[TOOL_contents] = &is_filled;
}

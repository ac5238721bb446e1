/* One traced call, with its arguments as words, so that one piece of code serves all functions. */
#ifndef CLUTCH_TOOLS_CALL_H
#define CLUTCH_TOOLS_CALL_H

#include "base/text.h"
#include "dispatch/dispatch.h"
#include "tools/form.h"
#include "tools/objects.h"

struct call {
    uint64_t words[API_MOST_PARAMETERS];
    const struct api_row *row;
    const struct form *form;
    unsigned slot;
    const void *caller;
    uint64_t result, began_ns, duration_ns;
    cl_int status;
    bool has_failed;
    struct object *released; /* taken out of the table before the driver can reuse its address */
    /* With `calls`, the line of its entry. The result's line copies the names of tracked objects from it. */
    struct text entry;
    unsigned named; /* a bit for each such parameter */
    struct {
        uint16_t start, length;
    } names[API_MOST_PARAMETERS];
    /* Stand-ins for outputs that the program does not ask for and the log needs. */
    cl_int own_status;
    cl_uint own_count;
    size_t own_size;
};

HIDDEN extern _Atomic api_function trace_below[API_SLOT_COUNT];

/* The tracer's own questions to a driver, which are not traced. */
#define BELOW(name) ((api_##name)trace_below[SLOT_##name])

static inline void *call_pointer(const struct call *call, unsigned parameter)
{
    return (void *)(uintptr_t)call->words[parameter];
}

/* `call->words` is filled in beforehand, and may have changed afterwards. */
api_function call_begin(struct call *call, unsigned slot, const void *caller);
void call_end(struct call *call, uint64_t result);
/* For a call that was not begun, and is zeroed but for its words. */
void call_failed(struct call *call, unsigned slot, const void *caller, uint64_t result);

#endif

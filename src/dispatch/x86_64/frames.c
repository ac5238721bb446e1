/* The C half of stubs.S. */
#include "dispatch/stubs.h"

enum { REGISTER_ARGUMENTS = 6 };

/* What a routine of stubs.S has put on the stack. */
struct frame {
    uint64_t registers[REGISTER_ARGUMENTS];
    uint64_t slot;
    const void *return_address;
};

HIDDEN void routine_first(void);

_Atomic api_function dispatch_entries[] = {[0 ... API_SLOT_COUNT - 1] = routine_first};

HIDDEN api_function frame_first(const struct frame *frame)
{
    return dispatch_host.first_call((unsigned)frame->slot, frame->registers[0], frame->return_address);
}

HIDDEN api_function frame_check(struct frame *frame)
{
    void *handle = (void *)frame->registers[0];
    api_function function = dispatch_check((unsigned)frame->slot, &handle);
    frame->registers[0] = (uintptr_t)handle;
    return function;
}

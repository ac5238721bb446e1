/* The C half of stubs.S. */
#include "dispatch/stubs.h"
#include "loader/startup.h"
#include "tools/call.h"

enum { REGISTER_ARGUMENTS = 6 };

/* What the caller left on the stack. */
struct caller_frame {
    const void *return_address;
    uint64_t arguments[];
};

struct frame {
    uint64_t registers[REGISTER_ARGUMENTS];
    uintptr_t rax; /* the slot, or its entry in trace_below */
    const void *return_address;
};

typedef uint64_t (*any_function)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
                                 uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

#define EACH_COUNT(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14)
#define DECLARE_WATCHERS(count) HIDDEN void watch_status_##count(void), watch_errcode_##count(void);
EACH_COUNT(DECLARE_WATCHERS)
HIDDEN void routine_first(void), routine_trace(void), watch_pointer_4(void);

_Atomic api_function dispatch_entries[] = {[0 ... API_SLOT_COUNT - 1] = routine_first};

static unsigned slot_of(uintptr_t entry)
{
    return (unsigned)((entry - (uintptr_t)trace_below) / sizeof *trace_below);
}

/* The upper half of a 32-bit argument or result is undefined. */
#define AS_WIDTH_BIT(left, kind, type, name) (sizeof(type) == sizeof(uint64_t)) << (left)
#define ANY_OF(a, b, c, d, e, f, g, h, i, j, k, l, m, n, ...) \
    (a | b | c | d | e | f | g | h | i | j | k | l | m | n)
static const uint16_t wide_parameters[] = {
/* the last parameter's is the lowest bit */
#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...) \
    API_INVOKE(ANY_OF, API_EACH(AS_WIDTH_BIT, 0, __VA_ARGS__), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0),
#include "api/functions.h"
};

static void gather(struct call *call, unsigned slot, const uint64_t *registers,
                   const struct caller_frame *caller)
{
    unsigned wide = wide_parameters[slot];
    memset(call->words, 0, sizeof call->words);
    for (unsigned i = api_rows[slot].parameter_count; i-- > 0; wide >>= 1) {
        uint64_t word = i < REGISTER_ARGUMENTS ? registers[i] : caller->arguments[i - REGISTER_ARGUMENTS];
        call->words[i] = wide & 1 ? word : (uint32_t)word;
    }
}

HIDDEN api_function frame_first(const struct frame *frame)
{
    return startup_resolve(slot_of(frame->rax), frame->registers[0], frame->return_address);
}

HIDDEN api_function frame_check(struct frame *frame)
{
    void *handle = (void *)frame->registers[0];
    api_function function = dispatch_check((unsigned)frame->rax, &handle);
    frame->registers[0] = (uintptr_t)handle;
    return function;
}

/* The caller removes stack arguments, so a function may be given more than it takes. */
HIDDEN uint64_t frame_trace(const struct frame *frame)
{
    unsigned slot = slot_of(frame->rax);
    struct call call;
    gather(&call, slot, frame->registers, (const struct caller_frame *)&frame->return_address);
    any_function next = (any_function)call_begin(&call, slot, frame->return_address);
    const uint64_t *w = call.words;
    uint64_t result =
        next(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13]);
    call_end(&call, result);
    return result;
}

/* After the registers in `saved` come rax and the stand-in for errcode_ret. */
HIDDEN uint64_t frame_failed(uint64_t result, const uint64_t *saved, unsigned register_count,
                             const struct caller_frame *caller)
{
    unsigned slot = slot_of(saved[register_count]), last = api_rows[slot].parameter_count - 1U;
    struct call call = {0};
    gather(&call, slot, saved, caller);
    if (api_rows[slot].style == STYLE_ERRCODE && !call.words[last])
        call.words[last] = (uintptr_t)&saved[register_count + 1];
    call_failed(&call, slot, caller->return_address, result);
    return result;
}

api_function stub_tracing(unsigned slot)
{
    (void)slot;
    return routine_trace;
}

api_function stub_watching(unsigned slot)
{
#define AS_PAIR(count) {watch_status_##count, watch_errcode_##count},
    static const api_function watchers[][2] = {EACH_COUNT(AS_PAIR)};
    const struct api_row *row = &api_rows[slot];
    if (slot == SLOT_clSVMAlloc)
        return watch_pointer_4;
    if (slot == SLOT_clLinkProgram || !row->parameter_count) /* the first can fail and give an object */
        return routine_trace;
    if (row->style != STYLE_STATUS && row->style != STYLE_ERRCODE)
        return trace_below[slot];
    return watchers[row->parameter_count - 1][row->style == STYLE_ERRCODE];
}

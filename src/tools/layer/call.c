#include "tools/call.h"

#include "record/log.h"
#include "tools/layer/look_up.h"
#include "tools/layer/wrappers.h"
#include "tools/model/completion.h"
#include "tools/model/lifetimes.h"

#define AS_DISTANCE(left, kind, type, name) [PARAMETER_##name] = (left) + 1
const uint8_t call_distances[API_FUNCTION_COUNT][API_PARAMETER_COUNT] = {
#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...) \
    {API_EACH(AS_DISTANCE, 0, __VA_ARGS__)},
#include "api/functions.h"
#define API_EXTENSION(id, name, signatures, twin, implied, meaning, style, made, type, ...) \
    {API_EACH(AS_DISTANCE, 0, API_IMPLIED_##implied __VA_ARGS__)},
#include "api/extensions.h"
};

struct parameter_sets call_parameters[API_FUNCTION_COUNT];
bool calls_are_timed;

void calls_start(void)
{
    for (unsigned slot = 0; slot < API_FUNCTION_COUNT; slot++) {
        const struct api_row *row = &api_rows[slot];
        struct parameter_sets *sets = &call_parameters[slot];
        for (unsigned i = 0; i < row->parameter_count; i++) {
            sets->given |= (uint16_t)((i >= row->first_given) << i);
            sets->objects |= (uint16_t)((row->kinds[i] <= ARG_SVM) << i);
            sets->outputs |= (uint16_t)((row->kinds[i] >= ARG_FIRST_OUTPUT) << i);
        }
    }
}

static uint64_t pixel_size(const struct call *call)
{
    void *image = CALL_HAS(call, image)       ? CALL_POINTER(call, image)
                  : CALL_HAS(call, src_image) ? CALL_POINTER(call, src_image)
                                              : CALL_POINTER(call, dst_image);
    size_t size = image ? 0 : 1;
    if (image)
        BELOW(clGetImageInfo)(image, CL_IMAGE_ELEMENT_SIZE, sizeof size, &size, NULL);
    return size;
}

uint64_t call_bytes(const struct call *call)
{
    const size_t *region = CALL_POINTER(call, region);
    uint64_t volume = region ? (uint64_t)region[0] * region[1] * region[2] : 0;
    return volume ? volume * pixel_size(call) : CALL_NUMBER(call, size);
}

size_t call_list_length(const struct call *call, unsigned position)
{
    const cl_uint *count = call_pointer(call, position + 1);
    uint64_t room = call->words[position - 1];
    return !call->words[position] || !count ? 0 : *count < room ? *count : (size_t)room;
}

const struct place *call_place(struct call *call)
{
    if (!call->place)
        call->place = call->has_failed || tools_need(NEEDS_STACKS) ? place_here(call->caller)
                                                                   : place_of_caller(call->caller);
    return call->place;
}

/* Gives the driver a place for each output that the tools need and the program did not ask for. A count is
 * supplied only beside a list: with neither, the call must fail as it would have. */
static void supply_outputs(struct call *call)
{
    uint64_t *words = call->words;
    unsigned last = call->row->parameter_count - 1U;
    if (call->row->parameter_count < 2 || words[last])
        return;
    if (call->row->kinds[last] == ARG_ERRCODE)
        words[last] = (uintptr_t)&call->supplied.status;
    else if (call->row->kinds[last] == ARG_OUT_COUNT && words[last - 1])
        words[last] = (uintptr_t)&call->supplied.count;
    else if (call->row->kinds[last] == ARG_OUT_INFO_SIZE && words[last - 1])
        words[last] = (uintptr_t)&call->supplied.size;
}

/* A program may have its new event written over one that the command waits for. The tools read the wait
 * list after the call, so the new event is kept aside until they are done. */
static void protect_wait_list(struct call *call)
{
    uint64_t event = CALL_NUMBER(call, event), list = CALL_NUMBER(call, event_wait_list);
    if (list && event - list < CALL_NUMBER(call, num_events_in_wait_list) * sizeof(cl_event)) {
        call->supplied.program_event = CALL_POINTER(call, event);
        CALL_SET(call, event, &call->supplied.event);
    }
}

static void judge(struct call *call, uint64_t result)
{
    const cl_int *errcode = CALL_POINTER(call, errcode_ret);
    call->result = result;
    call->status = CL_SUCCESS;
    if (call->row->style == STYLE_STATUS)
        call->status = (cl_int)result;
    /* A link that fails may still give a program, which holds its log. */
    else if (call->row->style == STYLE_ERRCODE && (!result || call_does(call, DOES_BUILD)))
        call->status = errcode ? *errcode : CL_SUCCESS;
    bool has_no_status = call->row->made == ARG_SVM || (call->row->style == STYLE_ERRCODE && !errcode);
    call->has_failed = call->status != CL_SUCCESS || (has_no_status && !result);
}

void call_answer(struct call *call, cl_int status, const void *result)
{
    if (call->row->style == STYLE_ERRCODE)
        *(cl_int *)CALL_POINTER(call, errcode_ret) = status;
    judge(call, call->row->style == STYLE_STATUS ? (uint64_t)status : (uintptr_t)result);
    if (call->row->style == STYLE_NOTHING) {
        call->status = status;
        call->has_failed = status != CL_SUCCESS;
    }
}

static uint64_t call_driver(const struct call *call)
{
    return call->function ? extension_wrappers_out[call->slot - API_SLOT_COUNT](call->words, call->function)
                          : wrappers_out[call->slot](call->words);
}

static void reach_driver(struct call *call)
{
    os_shield_lower(&call->shield);
    uint64_t result = call_driver(call);
    os_shield_raise(&call->shield);
    judge(call, result);
}

/* The first tool from this one on that wants the call, or TOOL_COUNT. */
static unsigned next_to_meet(unsigned number, bool is_own)
{
    for (; number < TOOL_COUNT; number++) {
        const struct tool *tool = tools_by_number[number];
        if (tool && tool->around && !(is_own && tool->ignores_own_calls))
            break;
    }
    return number;
}

void call_proceed(struct call *call)
{
    const unsigned from = call->next_tool, next = next_to_meet(from, call->is_own);
    if (next == TOOL_COUNT) {
        if (tools_need(NEEDS_COMMANDS) && !call->is_own)
            completion_around(call, reach_driver);
        else
            reach_driver(call);
        return;
    }
    /* The tool gets a copy of the arguments, so that its changes end with it. */
    uint64_t *outer = call->words, copy[API_MOST_PARAMETERS + 1];
    call->words = memcpy(copy, outer, (call->row->parameter_count + 1U) * sizeof *copy);
    call->next_tool = next + 1;
    tools_by_number[next]->around(call);
    call->next_tool = from;
    call->words = outer;
}

static void finish(struct call *call)
{
    lifetimes_note(call);
    if (tools_need(NEEDS_COMMANDS))
        completion_after(call);
    TOOLS_CALL(after, call);
    if (call->status == CL_PLATFORM_NOT_FOUND_KHR && call->slot == SLOT_clGetPlatformIDs &&
        tools_host.explain_no_platform)
        tools_host.explain_no_platform();
    lifetimes_end(call);
    if (call->supplied.program_event && call->supplied.event)
        *call->supplied.program_event = call->supplied.event;
    os_shield_lower(&call->shield);
}

/* `errors` alone is left on in production, and has nothing to say about a call that succeeds. So the calls
 * that programs make in their inner loops go to the driver first, and meet the tools only if they fail. */
static void run_routine(struct call *call)
{
    bool is_released = call_does(call, DOES_RELEASE) && lifetimes_release_early(call);
    uint64_t result = call_driver(call);
    if ((cl_int)result == CL_SUCCESS) {
        lifetimes_note_routine(call);
        return;
    }
    judge(call, result);
    os_shield_raise(&call->shield);
    lifetimes_begin(call);
    if (is_released && call->objects[0])
        object_retain(call->objects[0]);
    finish(call);
}

uint64_t call_run(enum api_slot slot, uint64_t *words, const void *caller, api_function function)
{
    struct call call = {
        .slot = slot, .row = &api_rows[slot], .caller = caller, .words = words, .function = function};
    if (call.row->first_given)
        words[0] = (uintptr_t)look_up_implied_queue(&call);
    /* The profiler has no use for a kernel's arguments either. */
    const unsigned indifferent = slot == SLOT_clSetKernelArg ? LOG_ERRORS | LOG_PROFILE : LOG_ERRORS;
    if (!log_wants(LOG_TOOLS & ~indifferent) && lifetimes_is_routine(&call)) {
        run_routine(&call);
        return call.result;
    }
    os_shield_raise(&call.shield);
    if (!tools_are_passive) {
        supply_outputs(&call);
        protect_wait_list(&call);
    }
    lifetimes_begin(&call);
    call.began_ns = calls_are_timed ? os_monotonic_ns() : 0;
    call_proceed(&call);
    call.duration_ns = calls_are_timed ? os_monotonic_ns() - call.began_ns : 0;
    if (CALL_HAS(&call, func_name))
        look_up_wrap(&call);
    finish(&call);
    return call.result;
}

uint64_t call_run_own(enum api_slot slot, uint64_t *words, unsigned first_tool)
{
    bool is_met = next_to_meet(first_tool, true) < TOOL_COUNT;
    bool is_extension = slot >= API_SLOT_COUNT;
    if (!is_met && !tools_are_passive && !is_extension)
        return wrappers_out[slot](words);
    struct call call = {.slot = slot, .row = &api_rows[slot], .words = words, .is_own = true};
    supply_outputs(&call);
    if (call.row->first_given)
        words[0] = (uintptr_t)look_up_implied_queue(&call);
    call.function = is_extension ? look_up_for_object(&call) : NULL;
    if (tools_are_passive || (is_extension && !call.function)) {
        call_answer(&call, CL_INVALID_OPERATION, NULL);
        return call.result;
    }
    call.next_tool = first_tool;
    os_shield_raise(&call.shield);
    lifetimes_begin(&call);
    call_proceed(&call);
    lifetimes_end(&call);
    os_shield_lower(&call.shield);
    return call.result;
}

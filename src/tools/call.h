/* One call on its way through the layer. Its arguments are words (see api/each.h), so that one piece of
 * code serves all functions, and tools read them by the names that they have in their rows (api/api.h). */
#ifndef CLUTCH_TOOLS_CALL_H
#define CLUTCH_TOOLS_CALL_H

#include "os/os.h"
#include "tools/model/objects.h"

struct call {
    enum api_slot slot;
    const struct api_row *row;
    const void *caller; /* the return address */
    /* A tool made it with BELOW. It has no caller, the model takes no note of it, and no `after` runs. */
    bool is_own;

    /* Both have an entry for each parameter, and then one that is 0. An object is what the model knew of
     * the handle when the call began: it may be released, of the wrong kind, or NULL. */
    uint64_t *words;
    struct object *objects[API_MOST_PARAMETERS + 1];

    /* With NEEDS_COMMANDS, for a call of the program's that enqueues: its record (model/commands.h). */
    struct command *command;
    uint64_t enqueued_before; /* its queue's last sequence number when it began */

    /* The answer, once call_proceed has returned. */
    uint64_t result;
    cl_int status;
    bool has_failed;

    /* For `after`: the object that the call returned, or the event that it gave the program. */
    struct object *made;
    /* If a tool asks for times. `around` has the first. */
    uint64_t began_ns, duration_ns;
    /* For each tool to carry something from `around` to `after`. They start as NULL. */
    void *notes[TOOL_COUNT];
    /* A cause has been logged for it; and its `error` line too. */
    bool has_cause, is_explained;

    /* The rest is call.c's own. */
    const struct place *place;
    api_function function; /* the driver's, for an extension */
    unsigned next_tool;
    struct os_shield shield;
    struct {
        cl_int status;
        cl_uint count;
        size_t size;
        cl_event event, *program_event;
    } supplied;
};

/* Arguments by name, as in CALL_NUMBER(call, size). One that the function lacks reads as 0. */
#define CALL_POSITION(call, name) call_position(call, PARAMETER_##name)
#define CALL_HAS(call, name) (CALL_POSITION(call, name) < (call)->row->parameter_count)
#define CALL_NUMBER(call, name) ((call)->words[CALL_POSITION(call, name)])
#define CALL_POINTER(call, name) call_pointer(call, CALL_POSITION(call, name))
#define CALL_OBJECT(call, name) ((call)->objects[CALL_POSITION(call, name)])
/* Changes an argument for the tools further in and the driver. */
#define CALL_SET(call, name, value) call_set(call, CALL_POSITION(call, name), API_TO_WORD(value))

/* For each function and name, that parameter's distance from the end of the list; 0 if there is none. */
extern const uint8_t call_distances[API_FUNCTION_COUNT][API_PARAMETER_COUNT];

static inline unsigned call_position(const struct call *call, enum api_parameter name)
{
    return (unsigned)call->row->parameter_count - call_distances[call->slot][name];
}

/* For each function, a bit at the position of each parameter of a sort. Every call is searched for these
 * several times, and most parameters are neither objects nor outputs. */
extern struct parameter_sets {
    uint16_t given;   /* all but the queue that a command buffer implies */
    uint16_t objects; /* handles and SVM pointers */
    uint16_t outputs;
} call_parameters[API_FUNCTION_COUNT];

/* Loops over the positions in such a set, from the first. */
#define POSITIONS_EACH(position, set)                                                                  \
    for (unsigned rest_ = (set), position; rest_ && (position = (unsigned)__builtin_ctz(rest_), true); \
         rest_ &= rest_ - 1)

/* The position of the first parameter of a kind, or that of the closing 0. */
static inline unsigned call_position_of_kind(const struct call *call, enum api_kind kind)
{
    unsigned position = 0;
    while (position < call->row->parameter_count && call->row->kinds[position] != kind)
        position++;
    return position;
}

static inline void *call_pointer(const struct call *call, unsigned position)
{
    return (void *)(uintptr_t)call->words[position];
}

static inline void call_set(struct call *call, unsigned position, uint64_t word)
{
    if (position < call->row->parameter_count)
        call->words[position] = word;
}

/* Whether the function does any of these (enum api_meaning). */
static inline bool call_does(const struct call *call, unsigned meanings)
{
    return (call->row->meaning & meanings) != 0;
}

/* Whether it is this function of the core, or an extension's twin of it. Recording a command is not. */
#define CALL_IS(call, name) ((call)->row->twin == SLOT_##name && !call_does(call, DOES_RECORD))

/* Whether the command that it enqueues or records does any of these. */
static inline bool call_command_does(const struct call *call, unsigned meanings)
{
    return (api_rows[call->row->twin].meaning & meanings) != 0;
}

/* Whether it waits for commands before it returns. */
static inline bool call_blocks(const struct call *call)
{
    return call_does(call, DOES_WAIT) ||
           (call_does(call, DOES_MOVE_BYTES) && call->words[call_position_of_kind(call, ARG_BLOCKING)]);
}

static inline bool call_asks_for_references(const struct call *call)
{
    switch (call_does(call, DOES_ASK) ? CALL_NUMBER(call, param_name) : 0) {
    case CL_DEVICE_REFERENCE_COUNT:
    case CL_CONTEXT_REFERENCE_COUNT:
    case CL_QUEUE_REFERENCE_COUNT:
    case CL_MEM_REFERENCE_COUNT:
    case CL_SAMPLER_REFERENCE_COUNT:
    case CL_PROGRAM_REFERENCE_COUNT:
    case CL_KERNEL_REFERENCE_COUNT:
    case CL_EVENT_REFERENCE_COUNT:
    case API_CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR:
    case API_CL_SEMAPHORE_REFERENCE_COUNT_KHR: return true;
    default: return false;
    }
}

/* The bytes that a successful call with one of DOES_MOVE_BYTES asks to move. */
uint64_t call_bytes(const struct call *call);
/* How many items a successful call wrote to the output list at `position`. */
size_t call_list_length(const struct call *call, unsigned position);

/* Where the program made the call. With `check` or `sync`, and for a failure, it has several frames. */
const struct place *call_place(struct call *call);

/* For `around`: goes on to the next tool, or to the driver. It may be called again, with other arguments. */
void call_proceed(struct call *call);
/* For `around`: sets or replaces the answer. `result` is the object or pointer that the function returns,
 * if it returns one. */
void call_answer(struct call *call, cl_int status, const void *result);

void calls_start(void);
/* For the wrappers: takes a call all the way, and gives its result. */
uint64_t call_run(enum api_slot slot, uint64_t *words, const void *caller, api_function function);
/* Whether to read the clock for each call. */
extern bool calls_are_timed;

#endif

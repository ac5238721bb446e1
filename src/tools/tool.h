/* A tool is one feature of the layer. It is a folder and a line in list.h. Its words are in words.h, and its
 * variables in variables.h.
 *
 * The way of a call through the layer:
 *   1. Its arguments become a `struct call`, and its handles are looked up in the model (model/objects.h).
 *   2. The first tool's `around` runs. It calls call_proceed, which runs the next tool's, and so on down
 *      to the driver. On the way back each tool finds its arguments as it left them.
 *   3. The model takes note of the outcome, with the program's own arguments.
 *   4. Each tool's `after` runs, in the list's order.
 *
 * With `errors` alone, the commonest calls skip all this unless they fail: see run_routine in call.c.
 *
 * Hooks run on the program's threads with no lock held. They need not care for errno or cancellation. */
#ifndef CLUTCH_TOOLS_TOOL_H
#define CLUTCH_TOOLS_TOOL_H

#include "api/layer.h"
#include "api/refusals.h"

#include <stdatomic.h>

struct call;
struct command;
struct object;
struct sighting;

/* What the model keeps only if some tool that is on asks for it. */
enum tool_need {
    NEEDS_STACKS = 1 << 0,         /* places have all their frames, and not only the caller */
    NEEDS_EVENT_PLACES = 1 << 1,   /* events have places too, like other objects */
    NEEDS_LONG_MEMORY = 1 << 2,    /* the records of many more dead objects */
    NEEDS_COMMANDS = 1 << 3,       /* a record of each command, and the hooks for commands below */
    NEEDS_ACCESSES = 1 << 4,       /* with that, the memory that each command reads and writes */
    NEEDS_SIGNATURES = 1 << 5,     /* with that, kernels' qualifiers, even if it takes a second build */
    NEEDS_RECIPES = 1 << 6,        /* what each program was made from */
    NEEDS_ARGUMENT_BYTES = 1 << 7, /* the values of kernels' arguments, however long */
};

/* Any function may be NULL. */
struct tool {
    unsigned topics;       /* it is on if OCL_ICD_DEBUG has any of these */
    unsigned timed_topics; /* with any of these, it needs each call's `began_ns` and `duration_ns` */
    unsigned needs;        /* enum tool_need */
    /* For a device tool: its `around` gets only the program's calls, and not those of other tools. */
    bool ignores_own_calls;
    /* The loader is still starting, so this must not call OpenCL. A tool with a lock registers its fork
     * handlers here, with os_on_fork. A fork then takes that lock before the model's. */
    void (*start)(void);
    /* Must call call_proceed, or else answer in the driver's place with call_answer. It may change the
     * arguments before, and the answer afterwards. */
    void (*around)(struct call *call);
    void (*after)(struct call *call);
    /* Frees the tool's `state` of an object whose record is going. It may run under the model's lock. */
    void (*forget)(struct object *object);

    /* The hooks for commands (model/commands.h). Those that end in _inlock run under the model's lock, and
     * must not call the driver. The driver has accepted this command; the hook runs before any `after`. */
    void (*enqueued_inlock)(struct call *call, struct command *command);
    /* The program has waited, polled or been called back. It is the thread of that on which this runs. */
    void (*host_learns_inlock)(const struct sighting *sighting);
    /* Then this runs once for each command that is seen by that, while it still has its lists. */
    void (*seen_inlock)(struct command *command);
    /* After those two, and just before the program's callback for the command's end. */
    void (*before_callback)(struct command *command);
    /* For a command that `wants_end`, while its event is still held. It may run on the watcher's thread. */
    void (*ended)(struct command *command);
    /* Frees the tool's `state` of a command whose record is going, under the model's lock. */
    void (*forget_command)(struct command *command);
    /* On the watcher's thread (model/watcher.h). It says whether it wants to be called again. */
    bool (*tick)(void);
    /* The program's queues have been finished for it, as at the end of a test: tell all that can be told. */
    void (*settle)(void);

    /* At exit, innermost tool first. The drivers' own exit handlers may have run, and calls may follow. */
    void (*finish)(void);
};

enum tool_number {
#define TOOL(name) TOOL_##name,
#include "tools/list.h"
    TOOL_COUNT
};

#define TOOL(name) extern const struct tool name##_tool;
#include "tools/list.h"

/* The tools that are on, in the list's order and ending in NULL. */
extern const struct tool *tools_on[TOOL_COUNT + 1];
/* The same by their numbers, with NULL for one that is off. */
extern const struct tool *tools_by_number[TOOL_COUNT];

/* Calls a hook of each tool that is on and has it. */
#define TOOLS_CALL(hook, ...)                                      \
    for (const struct tool *const *tool = tools_on; *tool; tool++) \
    (*tool)->hook ? (*tool)->hook(__VA_ARGS__) : (void)0

extern unsigned tools_needs;
static inline bool tools_need(unsigned needs)
{
    return (tools_needs & needs) != 0;
}

/* The tools' one way to the environment. NULL if the variable is unset or empty, or the process privileged.
 */
const char *tool_variable(const char *name);

/* What the loader told the layer. Under another loader than Clutch it is all 0. */
extern struct tools_host tools_host;

/* The table below the layer, to which the program's calls go on. */
extern const _Atomic api_function *tools_next;
/* Whether the drivers must get those calls unchanged, and no other. */
extern bool tools_are_passive;

/* The build defines DEVICE_TOOL as NAME for the files in device/NAME. */
#ifdef DEVICE_TOOL
#define FIRST_TOOL_BELOW (API_JOIN(TOOL_, DEVICE_TOOL) + 1)
#else
#define FIRST_TOOL_BELOW (TOOL_sync + 1)
#endif

/* A tool's own call, as in BELOW(clFinish)(queue). On its way to the driver it passes the device tools, or
 * from one of those the ones after it. If the tools are passive, it fails. An extension's function is that of
 * its first argument's platform, and gives CL_INVALID_OPERATION if the platform lacks it. */
#define BELOW(name) below_##name

/* The same straight to the driver, past any tool that stands in for it. */
#define DRIVER(name) ((api_##name)(tools_are_passive ? api_refusals[SLOT_##name] : tools_next[SLOT_##name]))

uint64_t call_run_own(enum api_slot slot, uint64_t *words, unsigned first_tool);

#define GIVE_STATUS(type, word) return API_FROM_WORD(type, word)
#define GIVE_ERRCODE GIVE_STATUS
#define GIVE_POINTER GIVE_STATUS
#define GIVE_NOTHING(type, word) (void)(word)

#define DEFINE_BELOW(name, implied, style, type, ...)                         \
    static inline type below_##name(API_PARAMETERS(__VA_ARGS__))              \
    {                                                                         \
        uint64_t words[] = {[implied] = API_WORDS(__VA_ARGS__), 0};           \
        uint64_t result = call_run_own(SLOT_##name, words, FIRST_TOOL_BELOW); \
        GIVE_##style(type, result);                                           \
    }
#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...) \
    DEFINE_BELOW(name, 0, style, type, __VA_ARGS__)
#include "api/functions.h"
#define API_EXTENSION(id, name, signatures, twin, implied, meaning, style, made, type, ...) \
    DEFINE_BELOW(id, implied, style, type, __VA_ARGS__)
#include "api/extensions.h"

#endif

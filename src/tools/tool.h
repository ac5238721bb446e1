/* A tool is one feature of the layer. It is a folder, and a line in list.h.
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
struct object;

/* Any function may be NULL. */
struct tool {
    unsigned topics;       /* it is on if OCL_ICD_DEBUG has any of these */
    unsigned timed_topics; /* with any of these, it needs each call's `began_ns` and `duration_ns` */
    /* The loader is still starting, so this must not call OpenCL. A tool with a lock registers its fork
     * handlers here, with os_on_fork. A fork then takes that lock before the model's. */
    void (*start)(void);
    /* Must call call_proceed, or else answer in the driver's place with call_answer. It may change the
     * arguments before, and the answer afterwards. */
    void (*around)(struct call *call);
    void (*after)(struct call *call);
    /* Frees the tool's `state` of an object whose record is going. It may run under the model's lock. */
    void (*forget)(struct object *object);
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

/* What the loader told the layer. Under another loader than Clutch it is all 0. */
extern struct tools_host tools_host;

/* The table below the layer, to which the program's calls go on. */
extern const _Atomic api_function *tools_next;
/* Whether the drivers must get those calls unchanged, and no other. */
extern bool tools_are_passive;

/* A tool's own calls to the driver, which no tool sees: BELOW(clFinish)(queue). If the tools are passive,
 * they all fail. */
#define BELOW(name) ((api_##name)(tools_are_passive ? api_refusals[SLOT_##name] : tools_next[SLOT_##name]))

#endif

/* The way of a call.
 *
 *   clFoo (export) --gates--> the driver
 *     | else
 *   dispatch_entries[slot]: start-up, the layers, or straight on to
 *   inner_clFoo --gates--> the driver
 *     | else
 *   checked_clFoo
 *
 * A gate is the highest address that may not pass. One page, when it is open, so that the same
 * comparison stops NULL. */
#ifndef CLUTCH_DISPATCH_DISPATCH_H
#define CLUTCH_DISPATCH_DISPATCH_H

#include "api/refusals.h"
#include "discover/discovery.h"

#include <stdatomic.h>

#define GATE_OPEN API_HIGHEST_NON_HANDLE
#define GATE_CLOSED UINTPTR_MAX
#define HIDDEN __attribute__((visibility("hidden")))

/* The assembly knows this layout. */
struct gates {
    atomic_uintptr_t direct[API_SLOT_COUNT]; /* to the object's own table */
    atomic_uintptr_t tagged[API_SLOT_COUNT]; /* to that, or to its dispatch data if it has the ICD2 tag */
};

HIDDEN extern struct gates outer_gates, inner_gates;
HIDDEN extern _Atomic api_function dispatch_entries[API_SLOT_COUNT];
HIDDEN extern const api_function dispatch_inner[API_SLOT_COUNT];

#define API_FUNCTION(slot, name, version, linkage, route, style, made, type, ...) \
    HIDDEN type CL_API_CALL inner_##name(API_PARAMETERS(__VA_ARGS__));            \
    HIDDEN type CL_API_CALL checked_##name(API_PARAMETERS(__VA_ARGS__));
#include "api/functions.h"

/* What dispatch needs of the loader, which defines it. */
struct dispatch_host {
    const struct discovery *discovery;
    /* Starts the loader, and gives the function with which the call goes on. */
    api_function (*first_call)(unsigned slot, uint64_t first_argument, const void *caller);
    clAddDriverCLUTCH_fn add_driver;
};
HIDDEN extern const struct dispatch_host dispatch_host;

/* Has the calls that do not pass the outer gates enter this table: the top layer's, or `dispatch_inner`. */
void gates_route(const api_function *table);
/* Opens each gate that all of the discovery's drivers allow. An outer one stays closed in front of a layer.
 */
void gates_open(const struct discovery *discovery);
void gates_close(void);

/* The driver's function, a stub if it has none, or NULL if the handle is no object. */
api_function dispatch_resolve(const void *handle, unsigned slot);

/* The checked path of a regular function: puts the default for a NULL platform, and gives the driver's
 * function or a stub. */
api_function dispatch_check(unsigned slot, void **handle);

/* The gates in C, for code that has no assembly: the driver's function, or NULL to go on. */
static inline api_function gates_pass(const struct gates *gates, const void *handle, unsigned slot)
{
    const struct api_object *object = handle;
    if (__builtin_expect((uintptr_t)handle > atomic_load_explicit(&gates->direct[slot], memory_order_relaxed),
                         1))
        return object->dispatch[slot];
    if ((uintptr_t)handle <= atomic_load_explicit(&gates->tagged[slot], memory_order_relaxed))
        return NULL;
    return ((uintptr_t)object->dispatch[0] == API_ICD2_TAG ? object->dispatch_data : object->dispatch)[slot];
}

#endif

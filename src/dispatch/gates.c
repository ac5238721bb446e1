#include "discover/visible.h"
#include "dispatch/dispatch.h"

#define ALL_CLOSED                               \
    {                                            \
        [0 ... API_SLOT_COUNT - 1] = GATE_CLOSED \
    }

struct gates outer_gates = {ALL_CLOSED, ALL_CLOSED}, inner_gates = {ALL_CLOSED, ALL_CLOSED};

const api_function dispatch_inner[] = {
#define API_FUNCTION(slot, name, ...) (api_function) inner_##name,
#include "api/functions.h"
};

static void set_gates(struct gates *gates, unsigned slot, enum slot_care care)
{
    gates->tagged[slot] = care <= CARE_ICD2 ? GATE_OPEN : GATE_CLOSED;
    gates->direct[slot] = care == CARE_NONE ? GATE_OPEN : GATE_CLOSED;
}

/* A gate serves all drivers, so the one that needs the most care decides. Without a driver of our own, every
 * handle is another loader's, and nothing is known of its table. A plain library's handles have none. */
static enum slot_care care_for(const struct discovery *discovery, unsigned slot)
{
    const struct platform *platform;
    enum slot_care care = CARE_NONE;
    if (!discovery->listed.count || discovery->sole_table || (slot == SLOT_clGetDeviceIDs && visible_is_on()))
        return CARE_LOOKUP;
    LIST_EACH (platform, &discovery->platforms) {
        if (platform->driver->entry->is_isolated) /* so each thread must be prepared on its way in */
            return CARE_LOOKUP;
        if (platform->table->care[slot] > care)
            care = platform->table->care[slot];
    }
    return care;
}

void gates_open(const struct discovery *discovery)
{
    for (unsigned slot = 0; slot < API_SLOT_COUNT; slot++) {
        enum slot_care care = care_for(discovery, slot);
        bool has_layer = dispatch_entries[slot] != dispatch_inner[slot];
        set_gates(&inner_gates, slot, care);
        set_gates(&outer_gates, slot, has_layer ? CARE_LOOKUP : care);
    }
}

void gates_close(void)
{
    for (unsigned slot = 0; slot < API_SLOT_COUNT; slot++) {
        set_gates(&inner_gates, slot, CARE_LOOKUP);
        set_gates(&outer_gates, slot, CARE_LOOKUP);
    }
}

void gates_route(const api_function *table)
{
    for (unsigned slot = 0; slot < API_SLOT_COUNT; slot++)
        dispatch_entries[slot] = table[slot];
}

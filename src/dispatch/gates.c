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

static uint8_t tiers[API_SLOT_COUNT];
static bool is_open;

__attribute__((always_inline)) static inline void set_gates(struct gates *gates, unsigned slot, unsigned tier)
{
    atomic_store_explicit(&gates->tagged[slot], tier <= TIER_TAGGED ? GATE_OPEN : GATE_CLOSED,
                          memory_order_release);
    atomic_store_explicit(&gates->direct[slot], tier == TIER_DIRECT ? GATE_OPEN : GATE_CLOSED,
                          memory_order_release);
}

static void update(unsigned slot)
{
    set_gates(&inner_gates, slot, tiers[slot]);
    set_gates(&outer_gates, slot,
              dispatch_entries[slot] == dispatch_inner[slot] ? tiers[slot] : TIER_CHECKED);
}

void gates_require(unsigned slot, enum tier tier)
{
    if (tier <= tiers[slot])
        return;
    tiers[slot] = (uint8_t)tier;
    if (is_open)
        update(slot);
}

void gates_open(void)
{
    is_open = true;
    for (unsigned slot = 0; slot < API_SLOT_COUNT; slot++)
        update(slot);
}

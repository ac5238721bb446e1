/* The allocations of SVM and USM in order of address, since their pointers may point anywhere into them. They
 * form a treap: a search tree by address that is also a heap by a hash of it, which keeps it balanced. */
#include "tools/model/memory.h"

/* Guarded by objects_lock. It has only records that are in the table of objects, which pins them. */
static struct object *root;

static uintptr_t start_of(const struct object *allocation)
{
    return (uintptr_t)allocation->handle;
}

static uint64_t rank_of(const struct object *allocation)
{
    uint64_t hash = (uint64_t)start_of(allocation) * 0x9E3779B97F4A7C15U;
    return (hash ^ hash >> 32) * 0x9E3779B97F4A7C15U;
}

static struct object **child_towards(struct object *node, uintptr_t address)
{
    return address < start_of(node) ? &node->mem.lower : &node->mem.higher;
}

struct object *allocation_before_inlock(const void *address)
{
    struct object *found = NULL;
    for (struct object *node = root; node; node = *child_towards(node, (uintptr_t)address))
        if (start_of(node) <= (uintptr_t)address)
            found = node;
    return found;
}

struct object *objects_find_allocation(const void *address)
{
    objects_lock();
    struct object *found = allocation_before_inlock(address);
    found = found && object_is_alive(found) && (uintptr_t)address - start_of(found) < found->size
                ? object_pin(found)
                : NULL;
    objects_unlock();
    return found;
}

void allocations_remove_inlock(const struct object *allocation)
{
    struct object **link = &root;
    while (*link && *link != allocation)
        link = child_towards(*link, start_of(allocation));
    if (!*link)
        return;
    struct object *lower = allocation->mem.lower, *higher = allocation->mem.higher;
    while (lower && higher) {
        if (rank_of(lower) > rank_of(higher)) {
            *link = lower;
            link = &lower->mem.higher;
            lower = *link;
        } else {
            *link = higher;
            link = &higher->mem.lower;
            higher = *link;
        }
    }
    *link = lower ? lower : higher;
}

void allocations_add_inlock(struct object *allocation)
{
    const uintptr_t start = start_of(allocation),
                    last = start + (uintptr_t)allocation->size - (allocation->size > 0);
    for (const struct object *old; (old = allocation_before_inlock((const void *)last)) &&
                                   (start_of(old) >= start || start - start_of(old) < old->size);)
        allocations_remove_inlock(old);
    struct object **link = &root;
    while (*link && rank_of(*link) > rank_of(allocation))
        link = child_towards(*link, start);
    struct object *rest = *link, **lower = &allocation->mem.lower, **higher = &allocation->mem.higher;
    *link = allocation;
    while (rest) {
        struct object ***side = start_of(rest) < start ? &lower : &higher;
        **side = rest;
        *side = child_towards(rest, start);
        rest = **side;
    }
    *lower = *higher = NULL;
}

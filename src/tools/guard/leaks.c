/* Leaks, grouped by the place that made them.
 *
 * Many a sound program leaves a few objects for the system to clean up, and `summary` lists those. A leak is
 * a pile of objects from one place, or memory that a program left behind although it did clean up. */
#include "tools/guard/parts.h"
#include "tools/model/programs.h"

#include <stdlib.h>

enum { SMALLEST_PILE = 20, MOST_COMPARED = 256 };

struct held {
    struct object **objects;
    size_t count, room;
};

static void collect(struct object *object, void *context)
{
    struct held *held = context;
    if (object->origin != ORIGIN_MADE || !object->references || object->is_doubtful)
        return;
    struct notes *notes = object->kind == ARG_QUEUE ? notes_for(object->context) : NULL;
    if (notes)
        notes->has_queue_at_exit = true;
    if (held->count == held->room) {
        struct object **larger = realloc(held->objects, (2 * held->room + 64) * sizeof *larger);
        if (!larger)
            return;
        held->objects = larger;
        held->room = 2 * held->room + 64;
    }
    held->objects[held->count++] = object;
}

static int compare(uint64_t left, uint64_t right)
{
    return (left > right) - (left < right);
}

static int compare_origins(const struct object *left, const struct object *right)
{
    int by_call = compare(left->made_by, right->made_by);
    return by_call ? by_call : compare((uintptr_t)left->made_at, (uintptr_t)right->made_at);
}

static int compare_objects(const void *first, const void *second)
{
    const struct object *left = *(struct object *const *)first, *right = *(struct object *const *)second;
    int by_origin = compare_origins(left, right);
    return by_origin ? by_origin : compare(left->number, right->number);
}

static bool was_left_behind(const struct object *object)
{
    return (object->kind == ARG_MEM || object->kind == ARG_SVM) && object->context &&
           !objects_may_be_unseen() && object->context->origin == ORIGIN_MADE &&
           !object->context->references && notes_of(object->context)->queue_count &&
           !notes_of(object->context)->has_queue_at_exit;
}

static bool are_alike(const struct object *one, const struct object *other)
{
    if (one->kind == ARG_KERNEL)
        return one->parent == other->parent &&
               (!one->name || !other->name || strcmp(one->name, other->name) == 0);
    return one->kind != ARG_PROGRAM || !one->program.recipe || !other->program.recipe ||
           one->program.recipe->hash == other->program.recipe->hash;
}

/* A library such as OpenCV keeps each different program or kernel for as long as its context, and a pool of
 * buffers too. And Python does not free its globals, the context among them, if a daemon thread is running.
 */
static bool may_be_kept_on_purpose(struct object *const *pile, size_t count)
{
    if (!pile[0]->context || !pile[0]->context->references)
        return false;
    if (pile[0]->kind == ARG_MEM && place_is_in_shared_library(pile[0]->made_at))
        return true;
    for (size_t i = 1; i < count && i < MOST_COMPARED; i++)
        for (size_t j = 0; j < i; j++)
            if (are_alike(pile[i], pile[j]))
                return place_is_in_script(pile[0]->made_at);
    return true;
}

static void report(struct object *const *pile, size_t count)
{
    uint64_t bytes = 0;
    bool is_leak = count >= SMALLEST_PILE && pile[0]->made_at;
    for (size_t i = 0; i < count; i++) {
        bytes += pile[i]->size;
        is_leak |= was_left_behind(pile[i]);
    }
    if (!is_leak)
        return;
    struct cause cause;
    cause_begin(&cause, "leak", pile[0]->made_at);
    cause.is_warning = may_be_kept_on_purpose(pile, count);
    cause_say(&cause, "%zu %s object%s from %s", count, object_kind_name(pile[0]->kind),
              count == 1 ? "" : "s", api_name(pile[0]->made_by));
    if (bytes)
        cause_say(&cause, ", with %llu bytes,", (unsigned long long)bytes);
    cause_say(&cause, " %s never released", count == 1 ? "was" : "were");
    cause_log(&cause, NULL);
}

void leaks_finish(void)
{
    struct held held = {0};
    objects_lock();
    objects_each(collect, &held);
    if (held.count)
        qsort(held.objects, held.count, sizeof *held.objects, compare_objects);
    for (size_t first = 0, end = 0; first < held.count; first = end) {
        while (end < held.count && compare_origins(held.objects[first], held.objects[end]) == 0)
            end++;
        report(&held.objects[first], end - first);
    }
    objects_unlock();
    free(held.objects);
}

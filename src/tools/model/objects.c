#include "tools/model/objects.h"

#include "os/lock.h"
#include "tools/model/commands.h"
#include "tools/model/kernels.h"
#include "tools/model/memory.h"
#include "tools/model/programs.h"
#include "tools/model/recording.h"
#include "tools/model/signature.h"
#include "tools/unknown.h"

#include <stdlib.h>

/* Nothing tells when a foreign object dies, so only so many are remembered. */
enum { FEWEST_BUCKETS = 256, MOST_FOREIGN = 4096, MOST_DEAD = 1024, MOST_DEAD_WHEN_CHECKING = 32768 };

/* Each record in the hash table is in one of two lists, which pins it. */
static struct object_list {
    struct object *oldest, *newest;
    size_t count;
} living, dead;

_Atomic uint64_t objects_memory_bytes;

static struct lock lock;
static struct object *few_buckets[FEWEST_BUCKETS], **buckets = few_buckets;
static size_t bucket_count = FEWEST_BUCKETS, foreign_count;
static atomic_bool has_met_unseen;
static uint64_t numbers[ARG_SVM + 1];

void objects_lock(void)
{
    lock_take(&lock);
}

void objects_unlock(void)
{
    lock_release(&lock);
}

struct object *object_pin(struct object *object)
{
    if (object)
        atomic_fetch_add_explicit(&object->pins, 1, memory_order_relaxed);
    return object;
}

/* NOLINTBEGIN(misc-no-recursion): a record lets go of those that it pins, a chain of a few links. */

/* Kernels, queues and commands can pin each other, so they let go when they die, not when their records do.
 */
static void drop_contents(struct object *object)
{
    if (object->kind == ARG_EVENT &&
        !object->event.command) /* as with `errors` alone, where it must be quick */
        return;
    objects_lock();
    if (object->kind == ARG_KERNEL) {
        kernel_drop_arguments(object);
    } else if (object->kind == ARG_QUEUE) {
        commands_drop_all_inlock(object);
    } else if (object->kind == ARG_COMMAND_BUFFER) {
        recording_drop_inlock(object);
    } else if (object->kind == ARG_EVENT) {
        struct command *command = object->event.command;
        object->event.command = NULL;
        command_unpin(command);
    } else if (object->kind == ARG_PROGRAM) {
        recipe_unpin(object->program.recipe);
        object->program.recipe = NULL;
    }
    objects_unlock();
}

void object_unpin(struct object *object)
{
    if (!object || --object->pins)
        return;
    TOOLS_CALL(forget, object);
    drop_contents(object);
    while ((object->kind == ARG_MEM || object->kind == ARG_SVM) && object->mem.mappings) {
        struct mapping *mapping = object->mem.mappings;
        object->mem.mappings = mapping->next;
        free(mapping);
    }
    if (object->kind == ARG_PROGRAM)
        signature_forget(object);
    if (object->kind == ARG_EVENT)
        object_unpin(object->event.user_event);
    object_unpin(object->parent);
    free(object->name);
    free(object);
}

/* NOLINTEND(misc-no-recursion) */

static struct object **link_to_inlock(const void *handle)
{
    struct object **link =
        &buckets[((uint64_t)(uintptr_t)handle * 0x9E3779B97F4A7C15U >> 32) & (bucket_count - 1)];
    while (*link && (*link)->handle != handle)
        link = &(*link)->next_in_bucket;
    return link;
}

static void resize_inlock(size_t count)
{
    struct object **old = buckets, **resized = calloc(count, sizeof(struct object *));
    size_t old_count = bucket_count;
    if (!resized)
        return;
    buckets = resized;
    bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        for (struct object *object; (object = old[i]);) {
            old[i] = object->next_in_bucket;
            object->next_in_bucket = NULL;
            *link_to_inlock(object->handle) = object;
        }
    }
    if (old != few_buckets)
        free(old);
}

/* Either list may be NULL. */
static void move_inlock(struct object *object, struct object_list *to)
{
    struct object_list *from = object->list;
    if ((object->kind == ARG_MEM || object->kind == ARG_SVM) && (from == &living) != (to == &living))
        objects_memory_bytes += to == &living ? object->mem.own_size : -object->mem.own_size;
    if (from) {
        *(object->older ? &object->older->newer : &from->oldest) = object->newer;
        *(object->newer ? &object->newer->older : &from->newest) = object->older;
        from->count--;
    }
    object->list = to;
    if (to) {
        object->newer = NULL;
        object->older = to->newest;
        *(to->newest ? &to->newest->newer : &to->oldest) = object;
        to->newest = object;
        to->count++;
    }
}

static void remove_inlock(struct object *object)
{
    *link_to_inlock(object->handle) = object->next_in_bucket;
    move_inlock(object, NULL);
    if (object->kind == ARG_SVM)
        allocations_remove_inlock(object);
    foreign_count -= object->origin == ORIGIN_FOREIGN;
    object_unpin(object);
}

/* Moves an object to the list that its counts call for, and then each ancestor that this concerns. */
static void settle_inlock(struct object *object)
{
    for (; object && object->list && object_is_alive(object) != (object->list == &living);
         object = object->parent) {
        bool is_alive = object_is_alive(object);
        move_inlock(object, is_alive ? &living : &dead);
        if (!is_alive)
            drop_contents(object);
        if (object->parent)
            object->parent->living_children += is_alive ? 1U : -1U;
    }
}

static void trim_inlock(void)
{
    size_t most = tools_need(NEEDS_LONG_MEMORY) ? MOST_DEAD_WHEN_CHECKING : MOST_DEAD;
    for (struct object *oldest; dead.count > most && (oldest = dead.oldest);)
        remove_inlock(oldest);
    size_t count = living.count + dead.count;
    if (count > bucket_count)
        resize_inlock(bucket_count * 2);
    else if (count < bucket_count / 8 && bucket_count > FEWEST_BUCKETS)
        resize_inlock(bucket_count / 2);
}

struct object *object_new(void *handle, enum api_kind kind, enum object_origin origin, struct object *parent)
{
    struct object *object = handle ? malloc(sizeof *object) : NULL;
    if (!object)
        return NULL;
    *object = (struct object){.handle = handle, .kind = kind, .origin = origin, .references = 1, .pins = 1};
    object->parent = object_pin(parent);
    object->context = kind == ARG_CONTEXT ? object : parent ? parent->context : NULL;
    return object;
}

/* The driver has given its handle to another object, so it is dead whatever the counts say. */
static void displace_inlock(struct object *object)
{
    if (object->list == &living && object->parent) {
        object->parent->living_children--;
        settle_inlock(object->parent);
    }
    if (object->list == &living)
        object->is_doubtful = true;
    drop_contents(object);
    remove_inlock(object);
}

void objects_add(struct object *object)
{
    objects_lock();
    struct object *earlier = *link_to_inlock(object->handle);
    bool has_room = object->origin != ORIGIN_FOREIGN || foreign_count < MOST_FOREIGN;
    if (object->origin == ORIGIN_MADE || (has_room && (!earlier || earlier->list == &dead))) {
        if (earlier)
            displace_inlock(earlier);
        object->number = ++numbers[object->kind];
        foreign_count += object->origin == ORIGIN_FOREIGN;
        *link_to_inlock(object->handle) = object_pin(object);
        move_inlock(object, &living);
        if (object->kind == ARG_SVM)
            allocations_add_inlock(object);
        if (object->parent) {
            object->parent->living_children++;
            settle_inlock(object->parent);
        }
        trim_inlock();
    }
    objects_unlock();
}

void object_retain(struct object *object)
{
    objects_lock();
    object->references++;
    object->released_at = NULL;
    settle_inlock(object);
    objects_unlock();
}

void object_release(struct object *object, const struct place *place)
{
    objects_lock();
    if (object->origin != ORIGIN_PERMANENT && object->references && --object->references == 0) {
        atomic_store_explicit(&object->released_at, place, memory_order_release);
        settle_inlock(object);
        /* Whoever made a foreign object may hold it still, so it must not be taken for dead. */
        if (object->origin == ORIGIN_FOREIGN && object->list == &dead)
            remove_inlock(object);
        trim_inlock();
    }
    objects_unlock();
}

struct object *objects_find_inlock(const void *handle)
{
    return *link_to_inlock(handle);
}

struct object *objects_find(const void *handle)
{
    objects_lock();
    struct object *object = object_pin(objects_find_inlock(handle));
    objects_unlock();
    return object;
}

bool objects_may_be_unseen(void)
{
    return has_met_unseen || unknown_functions_may(UNKNOWN_CHANGES);
}

void objects_note_unseen(void)
{
    has_met_unseen = true;
}

void objects_each(void (*visit)(struct object *object, void *context), void *context)
{
    objects_lock();
    for (struct object *object = living.oldest; object; object = object->newer)
        visit(object, context);
    objects_unlock();
}

bool object_is_usable(const struct object *object, enum api_kind kind)
{
    return object && object->kind == kind && object->origin != ORIGIN_FOREIGN && !object->is_doubtful &&
           object_is_alive(object);
}

const char *object_kind_name(enum api_kind kind)
{
    static const char names[][15] = {"platform", "device",         "context",   "queue",
                                     "mem",      "sampler",        "program",   "kernel",
                                     "event",    "command_buffer", "semaphore", "svm"};
    return names[kind];
}

void object_add_name(struct text *out, const struct object *object)
{
    text_format(out, "%s#%llu", object_kind_name(object->kind), (unsigned long long)object->number);
    if (object->name)
        text_format(out, " \"%s\"", object->name);
}

/* What the parent made is the parent's to release. */
static void continue_in_child(void)
{
    for (struct object *object = living.oldest; object; object = object->newer) {
        foreign_count += object->origin == ORIGIN_MADE;
        if (object->origin == ORIGIN_MADE)
            object->origin = ORIGIN_FOREIGN;
    }
    objects_unlock();
}

void objects_start(void)
{
    os_on_fork(objects_lock, objects_unlock, continue_in_child);
}

#include "tools/objects.h"

#include "os/lock.h"

#include <stdlib.h>

/* Nothing tells when a foreign object dies, so only so many are remembered. */
enum { FEWEST_BUCKETS = 32, MOST_FOREIGN = 4096 };

struct object {
    struct object *next; /* in its bucket */
    struct object *older, *newer;
    const void *handle;
    struct object_facts facts;
};

static struct lock lock;
static struct object *few_buckets[FEWEST_BUCKETS], **buckets = few_buckets, *oldest, *newest;
static size_t bucket_count = FEWEST_BUCKETS, object_count, foreign_count;
static uint64_t numbers[ARG_SVM + 1];

static struct object **link_to_inlock(const void *handle)
{
    struct object **link =
        &buckets[((uint64_t)(uintptr_t)handle * 0x9E3779B97F4A7C15U >> 32) & (bucket_count - 1)];
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

static void resize_inlock(size_t count)
{
    struct object **resized = count == FEWEST_BUCKETS ? memset(few_buckets, 0, sizeof few_buckets)
                                                      : calloc(count, sizeof(struct object *));
    if (!resized)
        return;
    if (buckets != few_buckets)
        free(buckets);
    buckets = resized;
    bucket_count = count;
    for (struct object *object = oldest; object; object = object->newer) {
        object->next = NULL;
        *link_to_inlock(object->handle) = object;
    }
}

static struct object *remove_inlock(const void *handle)
{
    struct object **link = link_to_inlock(handle), *object = *link;
    if (!object)
        return NULL;
    *link = object->next;
    *(object->older ? &object->older->newer : &oldest) = object->newer;
    *(object->newer ? &object->newer->older : &newest) = object->older;
    foreign_count -= object->facts.origin == ORIGIN_FOREIGN;
    if (--object_count < bucket_count / 8 && bucket_count > FEWEST_BUCKETS)
        resize_inlock(bucket_count / 2);
    return object;
}

static void insert_inlock(struct object *object)
{
    free(remove_inlock(object->handle));
    object->next = object->newer = NULL;
    object->older = newest;
    *(newest ? &newest->newer : &oldest) = object;
    *link_to_inlock(object->handle) = newest = object;
    foreign_count += object->facts.origin == ORIGIN_FOREIGN;
    if (++object_count > bucket_count)
        resize_inlock(bucket_count * 2);
}

void objects_add(const void *handle, const struct object_facts *facts)
{
    lock_take(&lock);
    bool is_wanted =
        facts->origin == ORIGIN_MADE ||
        (!*link_to_inlock(handle) && (facts->origin != ORIGIN_FOREIGN || foreign_count < MOST_FOREIGN));
    struct object *object = is_wanted ? malloc(sizeof *object) : NULL;
    if (object) {
        object->handle = handle;
        object->facts = *facts;
        object->facts.number = ++numbers[facts->kind];
        object->facts.references = 1;
        insert_inlock(object);
    }
    lock_release(&lock);
}

bool objects_find(const void *handle, struct object_facts *facts)
{
    lock_take(&lock);
    const struct object *object = *link_to_inlock(handle);
    if (object && facts) {
        memcpy(facts, &object->facts, offsetof(struct object_facts, label) + 1);
        if (facts->label[0])
            memcpy(facts->label, object->facts.label, sizeof facts->label);
    }
    lock_release(&lock);
    return object != NULL;
}

void objects_retain(const void *handle)
{
    lock_take(&lock);
    struct object *object = *link_to_inlock(handle);
    if (object)
        object->facts.references++;
    lock_release(&lock);
}

struct object *objects_release(const void *handle)
{
    lock_take(&lock);
    struct object *object = *link_to_inlock(handle);
    bool is_last = object && object->facts.origin != ORIGIN_PERMANENT && --object->facts.references == 0;
    object = is_last ? remove_inlock(handle) : NULL;
    lock_release(&lock);
    return object;
}

const struct object_facts *objects_facts(const struct object *object)
{
    return &object->facts;
}

void objects_restore(struct object *object)
{
    lock_take(&lock);
    object->facts.references = 1;
    insert_inlock(object);
    lock_release(&lock);
}

void objects_discard(struct object *object)
{
    free(object);
}

/* The visitor looks up symbols and writes, so it gets copies, outside the lock. */
size_t objects_each_held(void (*visit)(const struct object_facts *facts), size_t most)
{
    struct object_facts *copies = malloc(most * sizeof *copies);
    size_t count = 0;
    lock_take(&lock);
    for (const struct object *object = oldest; object; object = object->newer)
        if (object->facts.origin == ORIGIN_MADE && count++ < most && copies)
            copies[count - 1] = object->facts;
    lock_release(&lock);
    for (size_t i = 0; copies && i < count && i < most; i++)
        visit(&copies[i]);
    free(copies);
    return count;
}

const char *object_kind_name(enum api_kind kind)
{
    static const char names[][9] = {"platform", "device",  "context", "queue", "mem",
                                    "sampler",  "program", "kernel",  "event", "svm"};
    return names[kind];
}

void objects_lock(void)
{
    lock_take(&lock);
}

void objects_unlock(void)
{
    lock_release(&lock);
}

/* What the parent made is the parent's to release. */
void objects_continue_in_child(void)
{
    for (struct object *object = oldest; object; object = object->newer) {
        foreign_count += object->facts.origin == ORIGIN_MADE;
        if (object->facts.origin == ORIGIN_MADE)
            object->facts.origin = ORIGIN_FOREIGN;
    }
    lock_release(&lock);
}

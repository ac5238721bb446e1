/* Writes of a kernel beyond its buffers. A zone is a stretch of memory next to an argument. Each launch is
 * framed by commands of the checker's, on the program's own queue:
 *
 *     write a pattern into each zone;  the kernel;  read each zone back
 *
 * Nothing waits for them, so a launch that waits for a user event cannot cause a deadlock. The zones are
 * compared when the program next waits. Next to a sub-buffer lie the program's own data, so such a zone is
 * read before the kernel instead of being written. */
#include "record/log.h"
#include "tools/guard/parts.h"
#include "tools/model/signature.h"

#include <stdlib.h>

enum { PATTERN_STEP = 4, PATTERN_SHIFTS = 1021, MOST_PENDING_BYTES = 32 << 20 };

struct zone {
    cl_mem padded; /* or NULL, and then `start` is an SVM pointer */
    size_t start, length;
    long long offset; /* of its first byte, from the start of the argument */
    const unsigned char *expected;
    unsigned char *found;
    bool is_data;
};

struct target {
    struct target *next;
    struct object *object; /* pinned */
    unsigned index, zone_count;
    struct zone zones[4];
};

struct launch {
    struct launch *next;
    struct object *kernel; /* pinned */
    const struct place *place;
    struct target *targets;
    size_t bytes;
    cl_event kernel_event;
    cl_event *events; /* of the checker's commands: first those before the kernel, then those after it */
    cl_uint event_count;
    bool data_is_comparable, is_void, was_awaited;
};

atomic_uint enqueues_begun, enqueues_in_progress;

static unsigned char *pattern;
/* Oldest first, and guarded by objects_lock. */
static struct launch *pending, **pending_end = &pending;
static atomic_size_t pending_bytes;

/* No byte is one that programs often store, and as floats and doubles they are small and finite. */
void zones_start(void)
{
    size_t size = LONGEST_BACK_GUARD + PATTERN_STEP * PATTERN_SHIFTS;
    uint32_t state = 1;
    pattern = malloc(size);
    for (size_t i = 0; pattern && i < size; i++) {
        state = state * 1664525 + 1013904223;
        pattern[i] = (unsigned char)(0xA1 + (state >> 24) % 29);
    }
}

void zones_forget_in_child(void)
{
    pending = NULL;
    pending_end = &pending;
    pending_bytes = 0;
}

/* Each buffer has a pattern of its own, or a kernel that copies one guard into another would go unseen. It is
 * the same for every launch, since launches that are in flight together write each other's guards. */
static void add_zone(struct target *target, cl_mem padded, size_t start, size_t length, size_t argument_start,
                     bool is_data)
{
    unsigned char *found = length ? malloc(is_data ? 2 * length : length) : NULL;
    if (!found)
        return;
    const unsigned char *expected =
        is_data ? found + length
                : pattern + memory_root(target->object)->number % PATTERN_SHIFTS * PATTERN_STEP;
    if (!is_data)
        memcpy(found, expected, length); /* so that a read that never ran shows nothing */
    target->zones[target->zone_count++] = (struct zone){
        padded, start, length, (long long)(ptrdiff_t)(start - argument_start), expected, found, is_data};
}

static void add_guards(struct target *target, cl_mem padded, size_t start, size_t size,
                       struct padding padding, size_t argument_start)
{
    add_zone(target, padded, start - FRONT_GUARD, FRONT_GUARD, argument_start, false);
    add_zone(target, padded, start + size, padding.back, argument_start, false);
}

/* Whether another argument of the kernel may rightly write to these bytes of `whole`. */
static bool is_shared(struct object *kernel, const struct target *target, const struct object *whole,
                      size_t start, size_t end)
{
    struct object *other;
    bool overlaps = false;
    for (unsigned index = 0; !overlaps && argument_of(kernel, index, &other); index++) {
        overlaps = other && other != target->object && memory_root(other) == whole &&
                   (!other->size || (other->mem.offset < end && start < other->mem.offset + other->size));
        object_unpin(other);
    }
    return overlaps;
}

static void add_neighbours(struct object *kernel, struct target *target, const struct object *whole)
{
    const struct notes *notes = notes_of(whole);
    size_t start = (size_t)target->object->mem.offset, end = start + (size_t)target->object->size,
           front = notes->padding.front;
    size_t before = start < FRONT_GUARD ? start : FRONT_GUARD;
    size_t after = whole->size - end < FRONT_GUARD ? (size_t)whole->size - end : FRONT_GUARD;
    if (!is_shared(kernel, target, whole, start - before, start))
        add_zone(target, notes->padded, front + start - before, before, front + start, true);
    if (!is_shared(kernel, target, whole, end, end + after))
        add_zone(target, notes->padded, front + end, after, front + start, true);
}

/* Two arguments in one buffer share its guards, and the first of them answers for those. */
static bool has_guards_of(const struct launch *launch, const struct object *whole)
{
    for (struct target *target = launch->targets; target; target = target->next)
        if (memory_root(target->object) == whole)
            return true;
    return false;
}

static void add_zones(struct launch *launch, struct target *target)
{
    struct object *object = target->object, *whole = memory_root(object);
    const struct notes *notes = notes_of(whole);
    struct allocation allocation;
    if (object->kind == ARG_SVM && !has_guards_of(launch, whole) && svm_find(object->handle, &allocation)) {
        if (allocation.padding.back)
            add_guards(target, NULL, (uintptr_t)allocation.start, allocation.size, allocation.padding,
                       (uintptr_t)allocation.start);
        object_unpin(allocation.object);
    } else if (object->kind == ARG_MEM && object->size && notes->padded) {
        if (!has_guards_of(launch, whole))
            add_guards(target, notes->padded, notes->padding.front, (size_t)whole->size, notes->padding,
                       notes->padding.front + (size_t)object->mem.offset);
        if (object != whole && launch->data_is_comparable && !notes->mapped_parts)
            add_neighbours(launch->kernel, target, whole);
    }
}

static void free_launch(struct launch *launch)
{
    for (struct target *target; (target = launch->targets); free(target)) {
        launch->targets = target->next;
        for (unsigned i = 0; i < target->zone_count; i++)
            free(target->zones[i].found);
        object_unpin(target->object);
    }
    while (launch->event_count)
        BELOW(clReleaseEvent)(launch->events[--launch->event_count]);
    if (launch->kernel_event)
        BELOW(clReleaseEvent)(launch->kernel_event);
    pending_bytes -= launch->bytes;
    object_unpin(launch->kernel);
    free(launch->events);
    free(launch);
}

/* Gives the number of zones. */
static size_t find_targets(struct launch *launch)
{
    struct object *object;
    size_t zone_count = 0;
    for (unsigned index = 0; argument_of(launch->kernel, index, &object); index++) {
        struct target found = {launch->targets, svm_argument(launch->kernel, index), index, 0, {{0}}}, *kept;
        if (!found.object && object && object->kind == ARG_MEM && object_is_alive(object))
            found.object = object_pin(object);
        object_unpin(object);
        if (found.object && (kept = malloc(sizeof *kept))) {
            add_zones(launch, &found);
            launch->targets = memcpy(kept, &found, sizeof found);
        } else {
            object_unpin(found.object);
        }
        for (unsigned i = 0; i < found.zone_count; i++, zone_count++)
            launch->bytes += found.zones[i].length;
    }
    pending_bytes += launch->bytes;
    return zone_count;
}

static void enqueue_transfer(struct launch *launch, cl_command_queue queue, const struct zone *zone,
                             void *host, bool reads)
{
    cl_event *made = &launch->events[launch->event_count];
    const cl_event *after = launch->kernel_event ? &launch->kernel_event : NULL;
    void *shared = (void *)(uintptr_t)zone->start;
    cl_int status = !zone->padded ? BELOW(clEnqueueSVMMemcpy)(queue, CL_FALSE, reads ? host : shared,
                                                              reads ? shared : host, zone->length,
                                                              after != NULL, after, made)
                    : reads       ? BELOW(clEnqueueReadBuffer)(queue, zone->padded, CL_FALSE, zone->start,
                                                         zone->length, host, after != NULL, after, made)
                                  : BELOW(clEnqueueWriteBuffer)(queue, zone->padded, CL_FALSE, zone->start,
                                                          zone->length, host, 0, NULL, made);
    launch->event_count += status == CL_SUCCESS;
    launch->is_void |= status != CL_SUCCESS;
}

static void enqueue_transfers(struct launch *launch, cl_command_queue queue)
{
    for (const struct target *target = launch->targets; target; target = target->next) {
        for (const struct zone *zone = target->zones;
             zone < target->zones + target->zone_count && !launch->is_void; zone++) {
            if (launch->kernel_event)
                enqueue_transfer(launch, queue, zone, zone->found, true);
            else
                enqueue_transfer(launch, queue, zone, (void *)zone->expected, zone->is_data);
        }
    }
}

/* "float4*" has elements of 16 bytes. It gives 1 for a type of the program's own. */
static size_t element_size(struct object *kernel, unsigned index)
{
    static const struct {
        const char *name;
        size_t size;
    } types[] = {{"char", 1},  {"short", 2}, {"half", 2},  {"int", 4},
                 {"float", 4}, {"long", 8},  {"double", 8}};
    struct parameter parameter;
    if (!signature_parameter(kernel, index, true, &parameter))
        return 1;
    const char *type = parameter.type + (*parameter.type == 'u');
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        char *end;
        if (strncmp(type, types[i].name, strlen(types[i].name)) != 0)
            continue;
        size_t width = strtoul(type + strlen(types[i].name), &end, 10);
        if (*end == '*')
            return types[i].size * (width == 0 ? 1 : width == 3 ? 4 : width);
    }
    return 1;
}

/* The changed bytes on one side of an argument, counted from its start. */
struct damage {
    long long first, end;
    bool exists, may_go_on;
};

static void find_damage(const struct zone *zone, struct damage *damage)
{
    size_t first = 0, end = zone->length;
    if (memcmp(zone->found, zone->expected, zone->length) == 0)
        return;
    while (first < end - 1 && zone->found[first] == zone->expected[first])
        first++;
    while (end > first + 1 && zone->found[end - 1] == zone->expected[end - 1])
        end--;
    if (!damage->exists || zone->offset + (long long)first < damage->first)
        damage->first = zone->offset + (long long)first;
    if (!damage->exists || zone->offset + (long long)end > damage->end)
        damage->end = zone->offset + (long long)end;
    damage->may_go_on |= zone->offset < 0 ? first < sizeof(cl_long) : zone->length - end < sizeof(cl_long);
    damage->exists = true;
}

static long long round_down(long long offset, long long unit)
{
    return offset - (offset % unit + unit) % unit;
}

/* A store may leave some bytes of an element as they were, so the range is widened to whole elements. */
static void report(const struct launch *launch, const struct target *target, struct damage damage,
                   bool may_ask_driver)
{
    bool is_before = damage.first < 0;
    long long unit = may_ask_driver ? (long long)element_size(launch->kernel, target->index) : 1;
    long long size = (long long)target->object->size, first = round_down(damage.first, unit);
    long long end = round_down(damage.end + unit - 1, unit);
    if (!is_before && first < size)
        first = size;
    struct cause cause;
    cause_begin(&cause, is_before ? "write-before-buffer" : "write-past-buffer", launch->place);
    if (may_ask_driver)
        signature_add_argument(&cause.message, launch->kernel, target->index);
    else
        cause_say(&cause, "argument %u of %s", target->index,
                  launch->kernel->name ? launch->kernel->name : "a kernel");
    cause_say(&cause, " is ");
    object_add_name(&cause.message, target->object);
    cause_say(&cause,
              ", which has %lld bytes, but the kernel wrote %s%lld bytes %s: from offset %lld up to %lld",
              size, damage.may_go_on ? "at least " : "", end - first,
              is_before ? "before its start" : "past its end", first, end);
    if (unit > 1 && target->object->kind == ARG_MEM && end - first > unit)
        cause_say(&cause, " (elements %lld to %lld)", first / unit, end / unit - 1);
    else if (unit > 1 && target->object->kind == ARG_MEM)
        cause_say(&cause, " (element %lld)", first / unit);
    cause_point_to_object(&cause, target->object);
    cause_log(&cause, NULL);
}

static void inspect(const struct launch *launch, bool has_ended)
{
    for (const struct target *target = launch->targets; target && !launch->is_void; target = target->next) {
        struct damage sides[2] = {{0}, {0}};
        for (const struct zone *zone = target->zones; zone < target->zones + target->zone_count; zone++)
            if (!zone->is_data || (has_ended && launch->data_is_comparable))
                find_damage(zone, &sides[zone->offset >= 0]);
        for (size_t i = 0; i < COUNT_OF(sides); i++)
            if (sides[i].exists)
                report(launch, target, sides[i], has_ended);
    }
}

/* The program may have waited for the kernel alone. The reads are right behind it and need only a moment. */
static bool has_ended(struct launch *launch, bool waits_for_reads)
{
    enum { NAP_US = 50, MOST_NAPS = 10000 };
    cl_int state = launch->kernel_event ? event_state(launch->kernel_event) : CL_COMPLETE;
    if (state > CL_COMPLETE)
        return false;
    launch->is_void |= state < CL_COMPLETE;
    unsigned naps = waits_for_reads && !launch->is_void && !launch->was_awaited ? MOST_NAPS : 0;
    launch->was_awaited |= waits_for_reads;
    while (launch->event_count) {
        cl_event last = launch->events[launch->event_count - 1];
        state = event_state(last);
        if (state > CL_COMPLETE && !naps--)
            return false;
        if (state > CL_COMPLETE) {
            os_sleep_us(NAP_US);
            continue;
        }
        launch->is_void |= state < CL_COMPLETE;
        launch->event_count--;
        BELOW(clReleaseEvent)(last);
    }
    return true;
}

/* The list is taken away meanwhile, since the driver must not be called under the lock. */
static void collect(bool is_thorough)
{
    objects_lock();
    struct launch *rest = pending, **rest_end = pending_end;
    pending = NULL;
    pending_end = &pending;
    objects_unlock();
    struct launch **link = &rest;
    for (struct launch *launch; (launch = *link);) {
        if (has_ended(launch, is_thorough)) {
            *link = launch->next;
            inspect(launch, true);
            free_launch(launch);
        } else if (is_thorough) {
            link = &launch->next;
        } else {
            break;
        }
    }
    if (!rest)
        return;
    if (!*link)
        rest_end = link;
    objects_lock();
    *rest_end = pending;
    if (!pending)
        pending_end = rest_end;
    pending = rest;
    objects_unlock();
}

void zones_collect(void)
{
    collect(true);
}

/* The driver may be gone, so this looks at whatever has been read by now. */
void zones_finish(void)
{
    objects_lock();
    for (const struct launch *launch = pending; launch; launch = launch->next)
        inspect(launch, false);
    objects_unlock();
}

/* A program may run far ahead of its device. If that cannot deadlock, it is held up here. */
static bool make_room(cl_command_queue queue)
{
    collect(false);
    if (pending_bytes > MOST_PENDING_BYTES && !waiting_could_deadlock()) {
        BELOW(clFinish)(queue);
        collect(true);
    }
    return pending_bytes <= MOST_PENDING_BYTES;
}

/* On a queue that is not in order, the kernel must be told to wait for the patterns. */
static void proceed_after_transfers(struct call *call, struct launch *launch, bool is_in_order)
{
    size_t count = (size_t)CALL_NUMBER(call, num_events_in_wait_list);
    const cl_event *given = CALL_POINTER(call, event_wait_list);
    cl_event *joined =
        is_in_order || !given != !count ? NULL : malloc((count + launch->event_count + 1) * sizeof *joined);
    if (joined && launch->event_count) {
        for (size_t i = 0; i < count + launch->event_count; i++)
            joined[i] = i < count ? given[i] : launch->events[i - count];
        CALL_SET(call, num_events_in_wait_list, count + launch->event_count);
        CALL_SET(call, event_wait_list, joined);
    }
    launch->is_void |= !is_in_order && !joined;
    launch->kernel_event = proceed_for_event(call);
    launch->is_void |= !launch->kernel_event;
    free(joined);
}

/* Where several devices are at work, writing to a padded buffer on one could undo what another has written.
 */
static struct launch *new_launch(struct call *call, const struct object *queue, bool is_in_order)
{
    struct object *kernel = CALL_OBJECT(call, kernel);
    const struct notes *context = notes_of(queue->context);
    if (!pattern || !object_is_usable(kernel, ARG_KERNEL) || kernel->context != queue->context ||
        context->has_several_devices_in_use || !make_room(queue->handle))
        return NULL;
    struct launch *launch = calloc(1, sizeof *launch);
    if (!launch)
        return NULL;
    launch->kernel = object_pin(kernel);
    launch->place = call_place(call);
    launch->data_is_comparable = is_in_order && context->queue_count == 1 && !check_has_strangers;
    size_t zone_count = find_targets(launch);
    if (zone_count && (launch->events = malloc(2 * zone_count * sizeof *launch->events)))
        return launch;
    free_launch(launch);
    return NULL;
}

void zones_launch(struct call *call)
{
    const struct object *queue = CALL_OBJECT(call, command_queue);
    unsigned enqueues = enqueues_begun;
    bool is_alone = enqueues_in_progress == 1;
    bool is_in_order = queue && !(queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    struct launch *launch = object_is_usable(queue, ARG_QUEUE) ? new_launch(call, queue, is_in_order) : NULL;
    if (!launch) {
        call_proceed(call);
        return;
    }
    enqueue_transfers(launch, queue->handle);
    proceed_after_transfers(call, launch, is_in_order);
    enqueue_transfers(launch, queue->handle);
    if (log_wants(LOG_SYNC))
        BELOW(clFlush)(queue->handle);
    /* Another thread's command between ours could rightly have changed the program's data. */
    launch->data_is_comparable &= is_alone && enqueues == enqueues_begun;
    objects_lock();
    *pending_end = launch;
    pending_end = &launch->next;
    objects_unlock();
}

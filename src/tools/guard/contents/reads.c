/* A non-blocking read may bring its data at any time until the program has waited for it. Here it always
 * comes at the last moment, so that a program which uses it too early is wrong on every run. The driver reads
 * into a *copy* of ours, which is *delivered* to the program's *target* as the program sees the read end. A
 * target that has changed by then breaks the rule `target-changed`.
 *
 * The program may also pass the data on with no wait of its own, as to a later write from the same memory.
 * Then the reads are *let go*: each is delivered as soon as it has ended, and the new command waits for a
 * user event of ours, the *gate*, which opens after that. Only a read that depends on nothing but the driver
 * is held, so a gate is sure to open. */
#include "tools/guard/contents/parts.h"
#include "tools/model/memory.h"
#include "tools/model/watcher.h"
#include "tools/observe/hazards/ranges.h"

#include <stdlib.h>

enum {
    MOST_READS = 64,
    MOST_BYTES = 32 << 20,
    MOST_HASHED = 1 << 16,
    /* A gate may take a tick of the watcher to open, so a program that needs many is left alone. */
    MOST_GATES = 8,
    /* A program that spins on the target itself is wrong, but should not hang for that. */
    TICKS_BEFORE_LETTING_GO = 60,
    NAP_US = 100,
    NAPS_IF_IT_COULD_DEADLOCK = 1000,
};

struct read {
    struct command *command; /* pinned */
    struct range target;
    void *copy; /* for a mapping, the driver's pointer */
    uint64_t fingerprint;
    unsigned ticks;
    bool is_mapping;
    bool is_let_go, is_delivered, has_ended;
};

/* Guarded by objects_lock. A read stays until it is delivered and the driver is done with its copy. */
static struct read reads[MOST_READS];
static atomic_uint read_count;
static uint64_t held_bytes;
static bool may_have_returned_early;

/* Each is a user event, or a buffer whose destructor callback must not run before the delivery. */
static struct gate {
    struct gate *next;
    cl_event event;
    cl_mem buffer;
} * gates;
static atomic_uint gate_count, gates_made;

#define EACH_READ(read)        \
    struct read *read = reads; \
    read < reads + read_count; \
    read++

static uint64_t extent_of(const struct range *range)
{
    return range_end(range) - range->start;
}

static struct read *read_of_inlock(const struct command *command)
{
    for (EACH_READ(read))
        if (read->command == command)
            return read;
    return NULL;
}

static void report_inlock(const struct read *read, bool is_freed)
{
    struct cause cause;
    cause_begin(&cause, "target-changed", read->command->place);
    cause_say(&cause,
              "a non-blocking %s of %llu bytes had its host memory %s before the program had waited for it; "
              "the driver may write there until then, so wait for its event first",
              api_name(read->command->slot), (unsigned long long)range_size(&read->target),
              is_freed ? "freed" : "changed or freed");
    cause_log(&cause, NULL);
}

/* The copy has the target's gaps, which belong to the program. A mapping that failed may be unreadable. */
static void copy_to_target(const struct read *read)
{
    const struct range *target = &read->target;
    if (read->is_mapping) {
        os_read_memory((void *)(uintptr_t)target->start, read->copy, (size_t)target->length);
        return;
    }
    for (uint64_t run = 0; run < range_run_count(target); run++) {
        const uint64_t start = range_run_start(target, run);
        memcpy((void *)(uintptr_t)start, (char *)read->copy + (start - target->start),
               (size_t)target->length);
    }
}

/* Memory that has changed may be another's by now, so it is left as it is. */
static void deliver_inlock(struct read *read)
{
    if (read->is_delivered)
        return;
    const uint64_t fingerprint = range_fingerprint_inlock(&read->target, MOST_HASHED);
    if (fingerprint == read->fingerprint)
        copy_to_target(read);
    else if (!order_is_forgiven_inlock(read->command))
        report_inlock(read, !fingerprint);
    read->is_delivered = true;
}

/* Says whether some read that has been let go is still to be delivered. */
static bool tidy_inlock(void)
{
    bool is_due = false;
    for (unsigned i = read_count; i--;) {
        struct read *read = &reads[i];
        read->is_let_go |= read->command->number && !order_is_pending_inlock(read->command);
        if (read->is_let_go && read->has_ended)
            deliver_inlock(read);
        is_due |= read->is_let_go && !read->is_delivered;
        if (read->is_delivered && read->has_ended) {
            held_bytes -= extent_of(&read->target);
            if (!read->is_mapping)
                free(read->copy);
            command_unpin(read->command);
            *read = reads[--read_count];
        }
    }
    return is_due;
}

/* Delivers what it can, and opens the gates if that was all. Says whether more is due. */
static bool deliver_and_open(void)
{
    for (;;) {
        objects_lock();
        const bool is_due = tidy_inlock();
        struct gate *gate = is_due ? NULL : gates;
        gates = gate ? gate->next : gates;
        gate_count -= gate != NULL;
        objects_unlock();
        if (!gate)
            return is_due;
        if (gate->event) {
            BELOW(clSetUserEventStatus)(gate->event, CL_COMPLETE);
            BELOW(clReleaseEvent)(gate->event);
        } else {
            BELOW(clReleaseMemObject)(gate->buffer);
        }
        free(gate);
    }
}

void reads_host_learns_inlock(const struct sighting *sighting)
{
    may_have_returned_early = sighting->call && call_does(sighting->call, DOES_WRITE);
}

void reads_seen_inlock(struct command *command)
{
    struct read *read = command->wants_end ? read_of_inlock(command) : NULL;
    if (read && !may_have_returned_early)
        deliver_inlock(read);
}

void reads_ended(struct command *command)
{
    if (!read_count)
        return;
    objects_lock();
    struct read *read = read_of_inlock(command);
    if (read)
        read->has_ended = true;
    objects_unlock();
}

static bool is_owed_to_the_program(void)
{
    bool is_owed = false;
    objects_lock();
    for (EACH_READ(read))
        is_owed |= !read->is_delivered && command_is_seen_inlock(read->command);
    objects_unlock();
    return is_owed;
}

/* It waits only for reads that the program has itself waited for, by a call that the driver left early. */
void reads_catch_up(void)
{
    for (unsigned naps = 0; read_count || gate_count; naps++) {
        if (deliver_and_open())
            completion_collect(COLLECT_ALL);
        if (!deliver_and_open() || !is_owed_to_the_program() ||
            (naps >= NAPS_IF_IT_COULD_DEADLOCK && waiting_could_deadlock()))
            return;
        os_sleep_us(NAP_US);
    }
}

bool reads_tick(void)
{
    if (!read_count && !gate_count)
        return false;
    bool is_waiting = false;
    objects_lock();
    for (EACH_READ(read)) {
        read->is_let_go |= ++read->ticks > TICKS_BEFORE_LETTING_GO;
        is_waiting |= !read->is_delivered;
    }
    objects_unlock();
    if (deliver_and_open())
        completion_collect(COLLECT_IN_BACKGROUND);
    return deliver_and_open() || is_waiting;
}

static bool names_inlock(const struct call *call, const struct range *target)
{
    const uint64_t pointers[] = {CALL_NUMBER(call, ptr), CALL_NUMBER(call, src_ptr),
                                 CALL_NUMBER(call, dst_ptr), CALL_NUMBER(call, svm_ptr),
                                 CALL_NUMBER(call, mapped_ptr)};
    const struct object *unmapped = CALL_OBJECT(call, memobj);
    uint64_t size = unmapped ? unmapped->size : CALL_NUMBER(call, size);
    /* The extent of rows with gaps is not worked out. */
    size = size ? size : UINT64_MAX / 2;
    for (size_t i = 0; i < COUNT_OF(pointers); i++) {
        const struct range named = range_of(pointers[i], size);
        if (pointers[i] && ranges_are_near(&named, target))
            return true;
    }
    return false;
}

/* Whether the call's command, or a callback that it asks for, may need the data of a held read. */
static bool needs_inlock(const struct call *call, const struct read *read)
{
    if (!call->command)
        return call->slot == SLOT_clSetMemObjectDestructorCallback;
    return names_inlock(call, &read->target) || hazards_reaches_further_inlock(call) ||
           CALL_POINTER(call, pfn_free_func) || call->slot == SLOT_clEnqueueCommandBufferKHR ||
           call->slot == SLOT_clEnqueueSignalSemaphoresKHR;
}

/* Says whether any of the needed reads is still to be delivered. */
static bool let_go_for(const struct call *call)
{
    cl_command_queue queues[MOST_READS];
    size_t count = 0;
    bool is_needed = false;
    objects_lock();
    for (EACH_READ(read)) {
        if (read->is_delivered || !read->command->number || !needs_inlock(call, read))
            continue;
        is_needed = read->is_let_go = true;
        if (object_is_usable(read->command->queue, ARG_QUEUE) && read->command->queue->references)
            queues[count++] = read->command->queue->handle;
    }
    objects_unlock();
    if (!is_needed)
        return false;
    while (count)
        BELOW(clFlush)(queues[--count]);
    completion_collect(COLLECT_ALL);
    return deliver_and_open();
}

static void add_gate(struct gate *gate)
{
    objects_lock();
    gate->next = gates;
    gates = gate;
    gate_count++;
    gates_made++;
    objects_unlock();
    watcher_wake();
}

static void proceed_behind_a_gate(struct call *call, void (*proceed)(struct call *call))
{
    size_t count;
    const cl_event *awaited = call_awaited_events(call, &count);
    const struct object *context = call->command ? call->command->queue->context : NULL;
    struct gate *gate = calloc(1, sizeof *gate);
    cl_event *events = gate && context ? calloc(count + 1, sizeof(cl_event)) : NULL;
    /* A bad wait list must still fail. */
    if (events && count == CALL_NUMBER(call, num_events_in_wait_list) && !awaited == !count)
        gate->event = events[count] = BELOW(clCreateUserEvent)(context->handle, NULL);
    if (gate && !call->command && BELOW(clRetainMemObject)(CALL_POINTER(call, memobj)) == CL_SUCCESS)
        gate->buffer = CALL_POINTER(call, memobj);
    cl_event opening = gate ? gate->event : NULL;
    if (opening) {
        for (size_t i = 0; i < count; i++)
            events[i] = awaited[i];
        CALL_SET(call, event_wait_list, events);
        CALL_SET(call, num_events_in_wait_list, count + 1);
        BELOW(clRetainEvent)(opening);
    }
    if (opening || (gate && gate->buffer))
        add_gate(gate);
    else
        free(gate);
    proceed(call);
    if (opening)
        BELOW(clReleaseEvent)(opening);
    free((void *)events);
}

static const char *why_not_to_hold_inlock(const struct call *call, const struct range *target)
{
    struct object *allocation = objects_find_allocation((const void *)(uintptr_t)target->start);
    object_unpin(allocation);
    const struct object *image = CALL_OBJECT(call, image);
    if (image && (!object_is_usable(image, ARG_MEM) || image->mem.type == CL_MEM_OBJECT_IMAGE1D_ARRAY))
        return "drivers disagree on the pitches of an array of 1D images";
    if (!range_is_sound(target))
        return "their sizes or pitches make no sense";
    if (allocation || hazards_host_is_busy_inlock(target))
        return "OpenCL itself uses their host memory";
    if (read_count == MOST_READS || extent_of(target) > MOST_BYTES - held_bytes)
        return "too much data was held back already";
    if (waiting_could_deadlock() || program_awaits_destructors || hazards_depends_on_the_host_inlock(call))
        return "they may depend on a user event, a callback or a flush";
    if (gate_count || gates_made >= MOST_GATES)
        return "the program passes such data on without waiting";
    return objects_may_be_unseen() ? "an unknown function may use their host memory" : NULL;
}

/* Gives the new read, or NULL. */
static struct read *hold_inlock(const struct call *call, const struct range *target)
{
    const bool is_mapping = call_does(call, DOES_MAP);
    tidy_inlock();
    const char *why_not = why_not_to_hold_inlock(call, target);
    if (!why_not && is_mapping)
        pattern_repeat((void *)(uintptr_t)target->start, (size_t)target->length);
    const uint64_t fingerprint = why_not ? 0 : range_fingerprint_inlock(target, MOST_HASHED);
    void *copy = fingerprint && !is_mapping ? calloc(1, (size_t)extent_of(target)) : NULL;
    if (!why_not && !(fingerprint && (copy || is_mapping)))
        why_not = "their memory could not be copied";
    coverage_add(is_mapping ? "non-blocking mappings" : "non-blocking reads", why_not, 1);
    if (why_not)
        return NULL;
    reads[read_count] =
        (struct read){command_pin(call->command), *target, copy, fingerprint, .is_mapping = is_mapping};
    held_bytes += extent_of(target);
    call->command->wants_end = true;
    return &reads[read_count++];
}

static bool hold(const struct call *call, const struct range *target, void **copy)
{
    if (read_count)
        completion_collect(COLLECT_QUICKLY);
    objects_lock();
    const struct read *read = hold_inlock(call, target);
    *copy = read ? read->copy : NULL;
    objects_unlock();
    if (read)
        watcher_wake();
    return read != NULL;
}

bool reads_hold_mapping(const struct call *call, void *target)
{
    const struct range range = range_of((uintptr_t)target, CALL_NUMBER(call, size));
    return hold(call, &range, &(void *){NULL});
}

void reads_note_answer_inlock(const struct call *call, void *copy)
{
    struct read *read = read_of_inlock(call->command);
    read->copy = copy;
    if (call->has_failed) {
        read->is_delivered = read->has_ended = true;
        tidy_inlock();
    }
}

void reads_abandon_inlock(const void *target)
{
    for (EACH_READ(read))
        read->is_delivered |= read->target.start == (uintptr_t)target;
}

static bool reads_to_host(const struct call *call)
{
    if (!call->command || call_blocks(call) || !(CALL_NUMBER(call, size) || CALL_HAS(call, region)))
        return false;
    if (!CALL_HAS(call, dst_ptr))
        return call_does(call, DOES_READ);
    struct object *from = objects_find_allocation(CALL_POINTER(call, src_ptr)),
                  *to = objects_find_allocation(CALL_POINTER(call, dst_ptr));
    object_unpin(from);
    object_unpin(to);
    return from && !to;
}

void reads_around(struct call *call, void (*proceed)(struct call *call))
{
    if (read_count && (call->command || call->slot == SLOT_clSetMemObjectDestructorCallback) &&
        let_go_for(call)) {
        proceed_behind_a_gate(call, proceed);
        return;
    }
    const uint64_t pointer = CALL_NUMBER(call, ptr) | CALL_NUMBER(call, dst_ptr);
    struct range target = reads_to_host(call) ? accesses_host_range(call) : range_of(0, 0);
    const uint64_t origin = target.start;
    void *copy = NULL;
    target.start += pointer;
    if (pointer && target.length && hold(call, &target, &copy)) {
        /* The driver adds a rectangle's origin again. */
        CALL_SET(call, ptr, (uintptr_t)copy - (uintptr_t)origin);
        CALL_SET(call, dst_ptr, copy);
    }
    proceed(call);
    if (copy && call->has_failed) {
        objects_lock();
        reads_note_answer_inlock(call, copy);
        objects_unlock();
    }
}

/* The reads in flight belong to the parent. */
void reads_forget_in_child(void)
{
    read_count = gate_count = 0;
    held_bytes = 0;
    gates = NULL;
}

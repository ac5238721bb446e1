/* Memory that both the host and the device can reach: coarse-grained SVM, and buffers that are made with
 * CL_MEM_USE_HOST_PTR. The rules are `changed-without-mapping` and `host-memory-overlaps`.
 *
 * Such memory is *at rest* while it is not mapped and the host has seen all of its commands end. Nothing may
 * change it then, so it gets a fingerprint when it comes to rest, and another before the next command that
 * reads it. */
#include "tools/model/memory.h"
#include "tools/model/signature.h"
#include "tools/observe/hazards/parts.h"

/* Memory that comes to rest again and again is looked at ever more seldom after the first times. */
enum { MOST_HASHED = 1 << 16, RESTS_ALWAYS_WATCHED = 64, MOST_LOANS = 1024 };

/* The host memory of buffers and images, until they are dead and at rest. Guarded by objects_lock. */
static struct loan {
    struct object *memory; /* pinned */
    struct range range;
} loans[MOST_LOANS];
static unsigned loan_count;
static bool has_lost_track;
/* These spare other programs the lock. */
static atomic_bool has_watched_any, has_loans, has_partners;

#define EACH_LOAN(loan)        \
    struct loan *loan = loans; \
    loan < loans + loan_count; \
    loan++

static struct range host_range_of(const struct object *memory)
{
    return range_of((uintptr_t)(memory->kind == ARG_SVM ? memory->handle : memory->mem.host_pointer),
                    memory->size);
}

static void stop_watching_inlock(struct object *memory)
{
    struct memory_notes *notes = memory->state[TOOL_hazards];
    if (notes) {
        notes->is_watched = false;
        notes->fingerprint = 0;
    }
}

static void come_to_rest_inlock(const struct object *memory, struct memory_notes *notes,
                                const struct place *place)
{
    const unsigned count = ++notes->rest_count;
    if (count > RESTS_ALWAYS_WATCHED && count & (count - 1))
        return;
    const struct range range = host_range_of(memory);
    notes->fingerprint = range_fingerprint_inlock(&range, MOST_HASHED);
    notes->rest = place;
}

bool sharing_lends_inlock(const struct range *range)
{
    for (EACH_LOAN(loan))
        if (ranges_are_near(&loan->range, range))
            return true;
    return has_lost_track;
}

void sharing_host_is_written_inlock(const struct range *range)
{
    for (EACH_LOAN(loan))
        if (ranges_are_near(&loan->range, range))
            stop_watching_inlock(loan->memory);
}

static void end_loans_inlock(void)
{
    for (unsigned i = loan_count; i--;) {
        const struct memory_notes *notes = loans[i].memory->state[TOOL_hazards];
        if (!object_is_alive(loans[i].memory) && !notes->unseen_count) {
            object_unpin(loans[i].memory);
            loans[i] = loans[--loan_count];
        }
    }
}

/* An image's rows may have gaps, so this errs on the large side. */
static uint64_t host_size_of(const struct call *call)
{
    const cl_image_desc *shape = CALL_POINTER(call, image_desc);
    size_t size = (size_t)call->made->size;
    if (size)
        return size;
    BELOW(clGetMemObjectInfo)(call->made->handle, CL_MEM_SIZE, sizeof size, &size, NULL);
    const uint64_t rows = shape ? shape->image_height : CALL_NUMBER(call, image_height),
                   slices =
                       shape ? shape->image_depth + shape->image_array_size : CALL_NUMBER(call, image_depth);
    return size +
           (shape ? shape->image_row_pitch : CALL_NUMBER(call, image_row_pitch)) * rows * (slices + 1) +
           (shape ? shape->image_slice_pitch : CALL_NUMBER(call, image_slice_pitch)) * slices;
}

/* Says whether the buffer has its host memory to itself. */
static bool lend_inlock(struct object *memory, struct memory_notes *notes, const struct range *range)
{
    has_loans = true;
    end_loans_inlock();
    const bool is_alone = !hazards_host_is_busy_inlock(range);
    for (EACH_LOAN(loan)) {
        if (!ranges_are_near(&loan->range, range))
            continue;
        stop_watching_inlock(loan->memory);
        if (!notes->partner && memory->size && loan->memory->size && object_is_alive(loan->memory)) {
            struct memory_notes *other = loan->memory->state[TOOL_hazards];
            notes->partner = object_pin(loan->memory);
            other->was_used = other->was_written = false;
            has_partners = true;
        }
    }
    struct object *allocation = objects_find_allocation(memory->mem.host_pointer);
    struct memory_notes *of_allocation = allocation ? allocation->state[TOOL_hazards] : NULL;
    if (of_allocation) {
        stop_watching_inlock(allocation);
        of_allocation->was_made_empty = false;
    }
    object_unpin(allocation);
    if (loan_count < MOST_LOANS)
        loans[loan_count++] = (struct loan){object_pin(memory), *range};
    else
        has_lost_track = true;
    return is_alone && !allocation;
}

void sharing_made(const struct call *call)
{
    struct object *memory = call->made;
    const bool is_coarse = call->slot == SLOT_clSVMAlloc && !(memory->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER);
    if (!is_coarse && !memory->mem.host_pointer)
        return;
    const struct range range =
        is_coarse ? host_range_of(memory) : range_of((uintptr_t)memory->mem.host_pointer, host_size_of(call));
    objects_lock();
    struct memory_notes *notes = notes_of_inlock(memory);
    has_lost_track |= !notes;
    if (notes && (is_coarse || lend_inlock(memory, notes, &range)) && memory->size) {
        has_watched_any = notes->is_watched = true;
        come_to_rest_inlock(memory, notes, memory->made_at);
    }
    objects_unlock();
}

/* `argument` is negative for a transfer. */
static void compare_inlock(struct call *call, struct object *named, int argument)
{
    struct object *memory =
        named && (named->kind == ARG_MEM || named->kind == ARG_SVM) ? memory_root(named) : NULL;
    struct memory_notes *notes = memory ? memory->state[TOOL_hazards] : NULL;
    if (!notes || !notes->fingerprint || !object_is_alive(memory))
        return;
    const struct range range = host_range_of(memory);
    const uint64_t before = notes->fingerprint, now = range_fingerprint_inlock(&range, MOST_HASHED);
    notes->fingerprint = 0;
    /* Another thread's command may be running on it already. */
    if (now == before || hazards_enqueues_in_progress > 1)
        return;
    struct cause cause;
    cause_begin(&cause, "changed-without-mapping", call_place(call));
    cause.is_warning = memory->kind != ARG_SVM;
    cause_say(&cause, "the host %s ", now ? "changed" : "freed");
    cause_say(&cause, memory->kind == ARG_SVM ? "the coarse-grained allocation "
                                              : "the CL_MEM_USE_HOST_PTR memory of ");
    object_add_name(&cause.message, memory);
    cause_say(&cause, " while it was not mapped, and ");
    command_add_name(&cause.message, call->command);
    if (argument >= 0)
        cause_say(&cause, " gets it as argument %d", argument);
    else
        cause_say(&cause, " reads it");
    cause_say(&cause, "; a device with memory of its own may not see the change, so map it first with %s",
              memory->kind == ARG_SVM ? "clEnqueueSVMMap" : "clEnqueueMapBuffer");
    cause.kernel = call->command->kernel ? call->command->kernel->name : NULL;
    cause_point_to(&cause, notes->rest, "it was still unchanged after the call");
    cause_log(&cause, NULL);
}

/* A program may change the memory and then write the buffer from it, so only what reads counts. */
void sharing_before(struct call *call)
{
    if (!has_watched_any || accesses_are_incomplete())
        return;
    const struct object *kernel = call->command->kernel;
    objects_lock();
    for (unsigned i = 0; kernel && i < kernel->kernel.argument_count; i++)
        compare_inlock(call, kernel->kernel.arguments[i].object, (int)i);
    compare_inlock(call, CALL_OBJECT(call, src_buffer), -1);
    struct object *source =
        CALL_HAS(call, src_ptr) ? objects_find_allocation(CALL_POINTER(call, src_ptr)) : NULL;
    compare_inlock(call, source, -1);
    object_unpin(source);
    objects_unlock();
}

void sharing_enqueued_inlock(struct memory_notes *notes)
{
    notes->unseen_count++;
    notes->fingerprint = 0;
}

void sharing_seen_inlock(const struct command *command, const struct access *access, const struct call *wait)
{
    struct object *memory = access->memory;
    struct memory_notes *notes = memory->state[TOOL_hazards];
    /* Its mappings are noted with the part, where they cannot be found from here. */
    if (access->named != memory && api_rows[command->slot].meaning & DOES_MAP)
        stop_watching_inlock(memory);
    notes->unseen_count -= notes->unseen_count > 0;
    if (notes->unseen_count || (!notes->is_watched && !memory->mem.host_pointer))
        return;
    /* Intel's runtime returns from a blocking write while earlier commands are still running. */
    if (!object_is_alive(memory))
        end_loans_inlock();
    else if (notes->is_watched && !memory->mem.mappings && !(wait && call_does(wait, DOES_WRITE)))
        come_to_rest_inlock(memory, notes, command->place);
}

static void report_overlap_inlock(struct call *call, struct object *newer, struct memory_notes *notes)
{
    struct cause cause;
    cause_begin(&cause, "host-memory-overlaps", newer->made_at);
    cause.is_warning = true;
    object_add_name(&cause.message, newer);
    cause_say(&cause, " and ");
    object_add_name(&cause.message, notes->partner);
    cause_say(&cause, " are made with CL_MEM_USE_HOST_PTR on overlapping host memory, commands use both, and "
                      "one is written; "
                      "a device may keep a copy of each, so make one buffer and use sub-buffers of it");
    cause_point_to_object(&cause, notes->partner);
    point_to_command(&cause, call->command);
    cause_log(&cause, NULL);
    object_unpin(notes->partner);
    notes->partner = NULL;
}

static bool has_partner_inlock(const struct object *memory)
{
    for (EACH_LOAN(loan)) {
        const struct memory_notes *notes = loan->memory->state[TOOL_hazards];
        if (notes->partner && (loan->memory == memory || notes->partner == memory))
            return true;
    }
    return false;
}

static void note_use(struct call *call, const struct access *access)
{
    if (call->command->kernel)
        signature_of(call->command->kernel, true);
    const bool writes = unordered_mode_of(call->command, access) & ACCESS_WRITES;
    objects_lock();
    struct memory_notes *own = access->memory->state[TOOL_hazards];
    own->was_used = true;
    own->was_written |= writes;
    for (EACH_LOAN(loan)) {
        struct memory_notes *notes = loan->memory->state[TOOL_hazards];
        const struct memory_notes *other = notes->partner ? notes->partner->state[TOOL_hazards] : NULL;
        if (other && object_is_alive(notes->partner) && object_is_alive(loan->memory) && notes->was_used &&
            other->was_used && (notes->was_written || other->was_written))
            report_overlap_inlock(call, loan->memory, notes);
    }
    objects_unlock();
}

void sharing_after(struct call *call)
{
    if (!has_loans || (!call->command && call->slot != SLOT_clReleaseMemObject))
        return;
    objects_lock();
    if (!call->command)
        end_loans_inlock();
    /* Another thread's wait may empty the list while the lock is let go. */
    for (unsigned i = 0; has_partners && call->command && i < call->command->access_count; i++) {
        const struct access access = call->command->accesses[i];
        if (!access.memory || !access.memory->mem.host_pointer || !has_partner_inlock(access.memory))
            continue;
        object_pin(access.memory);
        objects_unlock();
        note_use(call, &access);
        object_unpin(access.memory);
        objects_lock();
    }
    objects_unlock();
}

/* The rule `write-to-read-only-buffer`: a kernel changes a buffer that was made with CL_MEM_READ_ONLY. The
 * start of the buffer is read just before the launch and just after it, without blocking, and the two copies
 * are compared once both have come. That is done for a kernel's first launches, and then ever more seldom. A
 * launch that is checked inside the kernel needs none of this. */
#include "base/index.h"
#include "tools/guard/contents/parts.h"
#include "tools/model/memory.h"
#include "tools/model/signature.h"

#include <stdlib.h>

enum {
    MOST_COMPARISONS = 32,
    MOST_COMPARED = 1 << 18,
    ALWAYS_COMPARED = 4,
    COUNTERS = 1024,
    NAPS = 500,
    NAP_US = 100
};

struct comparison {
    struct comparison *next;
    struct command *launch, *reads[2]; /* pinned; a read is NULL if it could not be enqueued */
    struct object *buffer;             /* pinned */
    unsigned argument;
    size_t size;
    bool is_void; /* something else may have written the buffer between the two reads */
    bool is_lost, was_awaited;
    unsigned char bytes[];
};

/* Guarded by objects_lock. Kernels that share a counter are only compared less often. */
static struct comparison *comparisons;
static atomic_uint comparison_count;
static uint32_t launch_counts[COUNTERS];

static const char what[] = "read-only arguments";

static bool is_read_only_buffer(const struct object *object)
{
    if (!object_is_usable(object, ARG_MEM) || object->mem.type != CL_MEM_OBJECT_BUFFER)
        return false;
    const bool states_access = object->flags & (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    return (states_access || !object->parent || object->parent->kind != ARG_MEM ? object : object->parent)
               ->flags &
           CL_MEM_READ_ONLY;
}

static bool is_due_inlock(const struct object *kernel, unsigned index)
{
    const uint64_t program = kernel->parent ? kernel->parent->number : 0;
    const uint32_t count =
        ++launch_counts[(hash_string(HASH_SEED + program, kernel->name) + index) % COUNTERS];
    return count <= ALWAYS_COMPARED || !(count & (count - 1));
}

static const char *why_not_to_compare_inlock(const struct call *call, struct object *buffer)
{
    const struct object *kernel = call->command->kernel, *root = memory_root(buffer);
    for (unsigned i = 0; i < kernel->kernel.argument_count; i++)
        if (kernel->kernel.arguments[i].object != buffer &&
            memory_root(kernel->kernel.arguments[i].object) == root)
            return "another argument shares their memory";
    if (!queue_is_in_order(call->command->queue))
        return "their queue is out of order";
    /* The program may free host memory, or expect a destructor callback, as soon as the launch has ended. */
    if (root->mem.host_pointer || program_awaits_destructors)
        return "a read after the launch might outlast their host memory";
    if ((buffer->flags | root->flags) &
        (~PLAIN_MEMORY_FLAGS | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS) &
        ~(uint64_t)CL_MEM_COPY_HOST_PTR)
        return "their flags do not let the host read them";
    if (buffer->mem.mappings || root->mem.mappings)
        return "they are mapped";
    return comparison_count >= MOST_COMPARISONS ? "too many launches were pending" : NULL;
}

static struct comparison *plan_inlock(const struct call *call, unsigned index)
{
    struct object *kernel = call->command->kernel, *buffer = kernel->kernel.arguments[index].object;
    if (!is_due_inlock(kernel, index))
        return NULL;
    const char *why_not = why_not_to_compare_inlock(call, buffer);
    const size_t size = buffer->size < MOST_COMPARED ? (size_t)buffer->size : MOST_COMPARED;
    struct comparison *comparison = why_not ? NULL : calloc(1, sizeof *comparison + 2 * size);
    if (!comparison) {
        coverage_add(what, why_not ? why_not : "there was no memory for a copy", 1);
        return NULL;
    }
    comparison->launch = command_pin(call->command);
    comparison->buffer = object_pin(buffer);
    comparison->argument = index;
    comparison->size = size;
    comparison_count++;
    return comparison;
}

/* The list is of the arguments that the kernel may write, for all that is known. */
static struct comparison *plan_all(const struct call *call)
{
    struct object *kernel = call->command->kernel;
    struct comparison *list = NULL;
    const struct signature *signature = NULL;
    objects_lock();
    for (unsigned i = 0; i < kernel->kernel.argument_count; i++) {
        if (!is_read_only_buffer(kernel->kernel.arguments[i].object))
            continue;
        if (!signature) {
            objects_unlock();
            signature = signature_of(kernel, false);
            objects_lock();
        }
        const bool may_write = i >= signature->count || signature->parameters[i].use & ACCESS_WRITES;
        struct comparison *comparison = may_write && is_read_only_buffer(kernel->kernel.arguments[i].object)
                                            ? plan_inlock(call, i)
                                            : NULL;
        if (comparison) {
            comparison->next = list;
            list = comparison;
        }
    }
    objects_unlock();
    return list;
}

static void read_copy(const struct call *call, struct comparison *comparison, unsigned which)
{
    struct object *queue = call->command->queue;
    const cl_uint count = which ? 0 : (cl_uint)CALL_NUMBER(call, num_events_in_wait_list);
    cl_event event;
    if (BELOW(clEnqueueReadBuffer)(queue->handle, comparison->buffer->handle, CL_FALSE, 0, comparison->size,
                                   comparison->bytes + which * comparison->size, count,
                                   count ? CALL_POINTER(call, event_wait_list) : NULL, &event) != CL_SUCCESS)
        return;
    comparison->reads[which] = completion_adopt(queue, event);
    /* With no record of its end, the memory can never be freed. */
    comparison->is_lost |= !comparison->reads[which];
}

bool read_only_around(struct call *call)
{
    struct comparison *list = call->command && call->command->kernel ? plan_all(call) : NULL;
    if (!list)
        return false;
    const unsigned begun = hazards_enqueues_begun;
    const bool began_alone = hazards_enqueues_in_progress == 1;
    for (struct comparison *comparison = list; comparison; comparison = comparison->next)
        read_copy(call, comparison, 0);
    call_proceed(call);
    for (struct comparison *comparison = list; comparison && !call->has_failed; comparison = comparison->next)
        if (comparison->reads[0] && !call->command->is_checked_inside)
            read_copy(call, comparison, 1);
    objects_lock();
    const bool was_alone = began_alone && begun == hazards_enqueues_begun;
    for (struct comparison *comparison; (comparison = list);) {
        list = comparison->next;
        comparison->is_void = !was_alone;
        comparison->next = comparisons;
        comparisons = comparison;
    }
    objects_unlock();
    return true;
}

/* A command of another queue that waits for the launch does not wait for the read after it. */
void read_only_enqueued_inlock(const struct command *command)
{
    const bool only_reads = command->kernel || api_rows[command->slot].meaning & DOES_READ;
    for (struct comparison *comparison = comparisons; comparison; comparison = comparison->next)
        for (unsigned i = 0; comparison->launch->queue != command->queue && i < command->access_count; i++)
            comparison->is_void |= command->accesses[i].memory == memory_root(comparison->buffer) &&
                                   (!only_reads || command->accesses[i].mode & ACCESS_WRITES);
}

static void judge(const struct comparison *comparison)
{
    for (unsigned i = 0; i < 2; i++) {
        if (comparison->is_void || !comparison->reads[i] || comparison->reads[i]->status != CL_COMPLETE) {
            coverage_add(what,
                         comparison->is_void ? "another queue or thread may have written them"
                                             : "they could not be read",
                         1);
            return;
        }
    }
    coverage_add(what, NULL, 1);
    const unsigned char *before = comparison->bytes, *after = before + comparison->size;
    if (memcmp(before, after, comparison->size) == 0)
        return;
    unsigned first = 0;
    while (before[first] == after[first])
        first++;
    struct cause cause;
    cause_begin(&cause, "write-to-read-only-buffer", comparison->launch->place);
    cause.kernel = comparison->launch->kernel->name;
    signature_add_argument(&cause.message, comparison->launch->kernel, comparison->argument);
    cause_say(&cause, " is ");
    object_add_name(&cause.message, comparison->buffer);
    cause_say(&cause,
              ", which is CL_MEM_READ_ONLY, but the kernel changed its byte %u; the flag says what kernels "
              "may do, "
              "so make the buffer CL_MEM_READ_WRITE or CL_MEM_WRITE_ONLY",
              first);
    cause_point_to_object(&cause, comparison->buffer);
    cause_log(&cause, NULL);
}

static bool has_ended(const struct comparison *comparison)
{
    return (!comparison->reads[0] || comparison->reads[0]->has_ended) &&
           (!comparison->reads[1] || comparison->reads[1]->has_ended);
}

/* Says whether the program has seen a launch end whose comparison has not. */
static bool judge_ended(void)
{
    struct comparison *ended = NULL;
    bool is_lagging = false;
    objects_lock();
    for (struct comparison **link = &comparisons, *comparison; (comparison = *link);) {
        if (!has_ended(comparison)) {
            is_lagging |= command_is_seen_inlock(comparison->launch) && !comparison->was_awaited;
            link = &comparison->next;
            continue;
        }
        *link = comparison->next;
        /* Another thread's command may have written it, and not be known yet. */
        comparison->is_void |= hazards_enqueues_in_progress > 0;
        comparison->next = ended;
        ended = comparison;
        comparison_count--;
    }
    objects_unlock();
    for (struct comparison *comparison; (comparison = ended);) {
        ended = comparison->next;
        if (!comparison->launch->is_checked_inside)
            judge(comparison);
        command_unpin(comparison->launch);
        command_unpin(comparison->reads[0]);
        command_unpin(comparison->reads[1]);
        object_unpin(comparison->buffer);
        if (!comparison->is_lost)
            free(comparison);
    }
    return is_lagging;
}

void read_only_collect(bool has_waited)
{
    for (unsigned naps = 0; naps < NAPS; naps++) {
        if (!comparison_count)
            return;
        completion_collect(COLLECT_QUICKLY);
        if (!judge_ended() || !has_waited || waiting_could_deadlock())
            return;
        os_sleep_us(NAP_US);
    }
    objects_lock();
    for (struct comparison *comparison = comparisons; comparison; comparison = comparison->next)
        comparison->was_awaited = true;
    objects_unlock();
}

void read_only_finish(void)
{
    judge_ended();
    coverage_add(what, "their launches had not ended at exit", comparison_count);
}

void read_only_forget_in_child(void)
{
    comparisons = NULL;
    comparison_count = 0;
}

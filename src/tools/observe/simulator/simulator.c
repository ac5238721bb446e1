#include "tools/observe/simulator/simulator.h"

#include "record/log.h"
#include "tools/model/signature.h"
#include "tools/report/cause.h"
#include "tools/report/coverage.h"

#include <stdlib.h>

static const char *const rules[] = {
    [BAD_READ] = "oclgrind-invalid-read",
    [BAD_WRITE] = "oclgrind-invalid-write",
    [FORBIDDEN_READ] = "oclgrind-invalid-read",
    [FORBIDDEN_WRITE] = "oclgrind-invalid-write",
    [BAD_INDEX] = "oclgrind-other",
    [DATA_RACE] = "oclgrind-data-race",
    [DIVERGENCE] = "oclgrind-divergence",
    [MISALIGNED] = "oclgrind-misaligned",
    [UNAWAITED_COPY] = "oclgrind-unawaited-copy",
    [OTHER_COMPLAINT] = "oclgrind-other",
};

/* The folder of `clutch check --deep`, or "". */
static struct text folder;

/* Oclgrind's addresses are its own: the number of a buffer in the top bits, and then an offset. No query
 * tells a buffer's address, so it is read from the object itself, and believed only if its neighbours are as
 * expected. */
static bool simulated_address(const struct object *buffer, size_t *address)
{
    struct {
        void *dispatch, *context, *parent;
        size_t address, size;
    } head;
    if (!buffer || buffer->kind != ARG_MEM || !buffer->context ||
        !os_read_memory(&head, buffer->handle, sizeof head))
        return false;
    *address = head.address;
    return head.context == buffer->context->handle && head.size == buffer->size;
}

struct target {
    struct object *buffer; /* pinned, or NULL */
    unsigned index;
    int64_t offset;
};

/* The argument that is nearest to the address. Buffers lie so far apart that only sub-buffers compete. */
static struct target target_of(const struct object *kernel, size_t address)
{
    uint64_t least = UINT64_C(1) << (sizeof(size_t) == 8 ? 47 : 23);
    struct target target = {NULL, 0, 0};
    objects_lock();
    for (unsigned i = 0; i < kernel->kernel.argument_count; i++) {
        struct object *buffer = kernel->kernel.arguments[i].object;
        size_t start;
        if (!simulated_address(buffer, &start))
            continue;
        int64_t offset = (ptrdiff_t)(address - start);
        uint64_t distance = offset < 0                        ? 0 - (uint64_t)offset
                            : (uint64_t)offset < buffer->size ? 0
                                                              : (uint64_t)offset - buffer->size;
        if (distance < least) {
            least = distance;
            target = (struct target){buffer, i, offset};
        }
    }
    object_pin(target.buffer);
    objects_unlock();
    return target;
}

/* Says "element 256 of argument 0 of ...". False if the address is in none of the launch's buffers. */
static bool say_target(struct cause *cause, const struct complaint *complaint, struct object *kernel)
{
    static const char lead[] = "memory address 0x";
    const char *address = strstr(complaint->headline, lead);
    bool is_in_buffer =
        strstr(complaint->headline, "global memory") || strstr(complaint->headline, "constant memory");
    if (!kernel || !address || !is_in_buffer)
        return false;
    struct target target = target_of(kernel, (size_t)strtoull(address + strlen(lead), NULL, 16));
    if (!target.buffer)
        return false;
    struct parameter parameter;
    int64_t element =
        signature_parameter(kernel, target.index, true, &parameter) ? (int64_t)parameter.element_size : 0;
    unsigned long long size = target.buffer->size;
    if (element)
        cause_say(cause, "element %lld of ",
                  (long long)((target.offset - (target.offset < 0 ? element - 1 : 0)) / element));
    else
        cause_say(cause, "byte %lld of ", (long long)target.offset);
    signature_add_argument(&cause->message, kernel, target.index);
    cause_say(cause, " which is ");
    object_add_name(&cause->message, target.buffer);
    if (element)
        cause_say(cause, " with %llu elements (%llu bytes)", size / (uint64_t)element, size);
    else
        cause_say(cause, " with %llu bytes", size);
    cause_point_to_object(cause, target.buffer);
    object_unpin(target.buffer);
    return true;
}

static const char *space_of(const struct complaint *complaint)
{
    const char *headline = complaint->headline;
    return strstr(headline, " local ")      ? "local"
           : strstr(headline, " private ")  ? "private"
           : strstr(headline, " constant ") ? "constant"
                                            : "global";
}

/* An index outside an array and the access that it makes are one mistake, of which Oclgrind speaks twice. */
static const struct complaint *twin_of(const struct complaint *complaint, const struct complaint *all)
{
    for (; all; all = all->next) {
        bool is_pair = complaint->kind == BAD_INDEX ? all->kind <= BAD_WRITE : all->kind == BAD_INDEX;
        if (is_pair && all->sides->line == complaint->sides->line &&
            strcmp(all->kernel, complaint->kernel) == 0)
            return all;
    }
    return NULL;
}

static void say_headline(struct cause *cause, const char *headline)
{
    cause_say(cause, "%c%s", *headline | ' ', headline + 1);
}

static void say_access(struct cause *cause, const struct complaint *complaint, const struct complaint *index,
                       struct object *kernel)
{
    cause_say(cause, "work-item %s %s ", complaint->sides->work_item,
              complaint->kind == BAD_READ ? "read" : "wrote");
    if (!say_target(cause, complaint, kernel))
        cause_say(cause, "outside its object in %s memory, in %s", space_of(complaint), complaint->kernel);
    if (index) {
        cause_say(cause, ": ");
        say_headline(cause, index->headline);
    }
}

static void say_race(struct cause *cause, const struct complaint *complaint, struct object *kernel)
{
    cause_say(cause, "work-items %s and %s race for ", complaint->sides[0].work_item,
              complaint->sides[1].work_item);
    if (!say_target(cause, complaint, kernel))
        cause_say(cause, "%s memory in %s", space_of(complaint), complaint->kernel);
    cause_say(cause, "; at least one of them writes, and nothing orders them");
}

static void say_other(struct cause *cause, const struct complaint *complaint)
{
    say_headline(cause, complaint->headline);
    cause_say(cause, ", in %s", complaint->kernel);
    if (*complaint->sides->work_item)
        cause_say(cause, ", work-item %s", complaint->sides->work_item);
    if (*complaint->remark) {
        cause_say(cause, ": ");
        say_headline(cause, complaint->remark);
    }
}

static struct kernel_line line_of(const struct complaint *complaint, unsigned index)
{
    const struct side *side = &complaint->sides[index];
    return (struct kernel_line){
        .symbol = complaint->kernel, .file = side->file, .text = side->text, .line = side->line};
}

/* A launch that waited for a user event runs during a later call, which does not know its arguments. */
static void log_cause(const struct complaint *complaint, const struct complaint *all, struct call *call)
{
    struct object *kernel = call && call_does(call, DOES_LAUNCH) ? CALL_OBJECT(call, kernel) : NULL;
    if (kernel && (!kernel->name || strcmp(kernel->name, complaint->kernel) != 0))
        kernel = NULL;
    struct cause cause;
    cause_begin(&cause, rules[complaint->kind], call ? call_place(call) : NULL);
    cause.kernel = complaint->kernel;
    cause.in_kernel = line_of(complaint, 0);
    if (complaint->sides[1].line && complaint->sides[1].line != complaint->sides[0].line)
        cause_point_to_kernel_line(&cause, line_of(complaint, 1),
                                   complaint->kind == DATA_RACE ? "the other access is"
                                                                : "other work-items are");
    if (complaint->kind <= BAD_WRITE)
        say_access(&cause, complaint, twin_of(complaint, all), kernel);
    else if (complaint->kind == DATA_RACE)
        say_race(&cause, complaint, kernel);
    else
        say_other(&cause, complaint);
    cause_log(&cause, call);
}

/* Gives whether the simulator ran all that it was given. */
static bool report(struct call *call)
{
    struct complaint *all = listener_take();
    bool has_run = true;
    for (const struct complaint *complaint = all; complaint; complaint = complaint->next) {
        if (complaint->kind == LIMIT_REACHED) {
            log_message("lost",
                        "Oclgrind reached its limit of messages, and then said nothing more. Mend the "
                        "mistakes that it repeats most, use a smaller input, or raise OCLGRIND_MAX_ERRORS");
        } else if (complaint->kind == CANNOT_RUN) {
            struct text reason;
            text_init(&reason);
            text_format(&reason, "the simulator cannot run %s: %s", complaint->kernel, complaint->remark);
            coverage_add("simulated launches", reason.data, has_run);
            text_free(&reason);
            has_run = false;
        } else if (complaint->kind != BAD_INDEX || !twin_of(complaint, all)) {
            log_cause(complaint, all, call);
        }
    }
    for (struct complaint *next; all; all = next) {
        next = all->next;
        free(all);
    }
    return has_run;
}

static void start(void)
{
    const char *name = tool_variable("CLUTCH_CHECK_FOLDER");
    text_init(&folder);
    text_add(&folder, name && tool_variable("CLUTCH_CHECK_DEEP") ? name : "");
}

/* The command has turned on `sync`, so a launch has run by the time that its call comes back here. */
static void around(struct call *call)
{
    int error = folder.length && call->row->made == ARG_CONTEXT ? listener_start(folder.data) : 0;
    if (error)
        log_message("lost", "Oclgrind's log could not be read: %s", strerror(error));
    call_proceed(call);
    if (folder.length && report(call) && call_does(call, DOES_LAUNCH) && !call->has_failed)
        coverage_add("simulated launches", NULL, 1);
}

static void finish(void)
{
    report(NULL);
}

const struct tool simulator_tool = {.topics = LOG_SYNC, .start = start, .around = around, .finish = finish};

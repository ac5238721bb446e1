#include "tools/rules/rules.h"

#include "record/log.h"
#include "tools/rules/extensions/extensions.h"
#include "tools/rules/shapes.h"

/* In the order in which they are tried. */
static const struct rule *const groups[] = {
    lifetime_rules, handle_rules, usm_rules,        command_buffer_rules, parameter_rules, query_rules,
    context_rules,  queue_rules,  allocation_rules, buffer_rules,         new_image_rules, image_rules,
    sampler_rules,  svm_rules,    program_rules,    argument_rules,       launch_rules,    event_rules};
/* How many of the first groups it takes to have all the rules about these. */
enum { ABOUT_LIFETIMES = 1, ABOUT_HANDLES = 2, ABOUT_ANY_PARAMETER = 5 };

static bool read_sizes(const struct inquiry *q, const void *sizes, unsigned count, size_t copy[3])
{
    return !sizes || read_input(q, copy, sizes, count * sizeof *copy);
}

static void read_launch(struct inquiry *q)
{
    for (unsigned i = 0; i < 3; i++)
        q->global[i] = q->local[i] = 1;
    unsigned count = IS(clEnqueueTask) ? 1 : NUMBER(work_dim) <= 3 ? (unsigned)NUMBER(work_dim) : 0;
    if (count && (POINTER(global_work_size) || IS(clEnqueueTask)) &&
        read_sizes(q, POINTER(global_work_size), count, q->global) &&
        read_sizes(q, POINTER(local_work_size), count, q->local) &&
        read_sizes(q, POINTER(global_work_offset), count, q->offset))
        q->dimensions = count;
}

static cl_device_id device_of_call(const struct inquiry *q)
{
    unsigned position = call_position_of_kind(q->call, ARG_DEVICE);
    if (!q->queue)
        return held(q->call->objects[position], ARG_DEVICE) ? call_pointer(q->call, position) : NULL;
    cl_device_id device = q->queue->queue.device;
    if (!device)
        ASK(clGetCommandQueueInfo, q->queue->handle, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device);
    return device;
}

static void begin(struct inquiry *q, struct call *call, bool is_before)
{
    memset(q, 0, offsetof(struct inquiry, phrases));
    q->call = call;
    q->is_before = is_before;
    q->status = is_before ? CL_SUCCESS : call->status;
    /* In a forked child the driver's threads are gone, and a question could hang. */
    if (log_is_in_forked_child())
        return;
    const struct object *recording =
        call_does(call, DOES_RECORD) ? HELD(command_buffer, ARG_COMMAND_BUFFER) : NULL;
    q->queue = recording && !POINTER(command_queue) ? held(recording->parent, ARG_QUEUE)
                                                    : HELD(command_queue, ARG_QUEUE);
    q->kernel = HELD(kernel, ARG_KERNEL);
    q->program = q->kernel ? q->kernel->parent : HELD(program, ARG_PROGRAM);
    struct object *first = held(call->objects[0], call->row->kinds[0]);
    q->context = first && object_is_usable(first->context, ARG_CONTEXT) ? first->context : NULL;
    q->device = device_of_call(q);
    read_launch(q);
}

/* A rule that holds may have said something on the way, which is dropped. */
static cl_int apply(struct inquiry *q, const struct rule *rule)
{
    text_truncate(&q->cause->message, 0);
    q->cause->rule = rule->name;
    q->cause->related_count = 0;
    q->cause->is_warning = false;
    q->is_dangerous = false;
    q->shortfall.strictest = NULL;
    cl_int status = rule->check(q);
    if (status && q->shortfall.strictest) {
        q->is_dangerous = true;
        if (q->shortfall.profiles & (q->shortfall.profiles - 1)) {
            cause_say(q->cause, "; it would fail on ");
            q->shortfall.add_names(&q->cause->message, q->shortfall.profiles);
        }
        q->cause->kernel = q->kernel ? q->kernel->name : NULL;
    }
    return status;
}

/* A device that lacks an optional feature must answer CL_INVALID_OPERATION whatever the arguments are, and
 * programs test for the feature with nonsense for arguments. */
static bool may_lack_function(const struct inquiry *q)
{
    number offered = 0;
    if (IS(clSetDefaultDeviceCommandQueue) || HAS(host_timestamp) || HAS(il) || HAS(spec_id) ||
        IS(clSetProgramReleaseCallback))
        return true;
    return uses_svm(q) && !(ask_limit(q, CL_DEVICE_SVM_CAPABILITIES, &offered) && offered);
}

/* pyopencl takes any attribute of a program for a kernel's name. pytest, IPython and NumPy look on every
 * object for attributes that start with an underscore, as "_Z" does only in a C++ kernel's mangled name. */
static bool asks_for_attribute(const struct inquiry *q)
{
    char start[2];
    return POINTER(kernel_name) && os_read_memory(start, POINTER(kernel_name), sizeof start) &&
           start[0] == '_' && start[1] != 'Z' && strstr(place_of_code(q->call->caller).module, "pyopencl");
}

static cl_int apply_before(struct inquiry *q, const struct rule *rule, bool only_profiles)
{
    if (rule->is_certain_before && !only_profiles)
        return apply(q, rule);
    cl_int status = rule->has_limit && rules_compare_profiles ? apply(q, rule) : CL_SUCCESS;
    q->is_dangerous = status && q->shortfall.strictest;
    return q->is_dangerous ? status : CL_SUCCESS;
}

static size_t groups_that_can_apply(const struct inquiry *q, bool is_known_shape)
{
    if (is_known_shape)
        return POINTER(event_wait_list) || NUMBER(num_events_in_wait_list) ? ABOUT_ANY_PARAMETER
                                                                           : ABOUT_LIFETIMES;
    if (call_does(q->call, DOES_RETAIN | DOES_RELEASE) && !uses_svm(q))
        return ABOUT_HANDLES;
    /* No extension changes what a handle is. */
    return has_unknown_terms(q) ? ABOUT_HANDLES : COUNT_OF(groups);
}

static bool find_breach(struct call *call, struct cause *cause, struct breach *breach, bool only_profiles)
{
    struct inquiry q;
    const struct rule *mildest = NULL;
    begin(&q, call, true);
    if (asks_for_attribute(&q))
        return false;
    const uint64_t shape = shape_of(&q, only_profiles);
    const bool is_known = shape_is_sound(shape);
    size_t group_count = groups_that_can_apply(&q, is_known);
    size_t general_count = only_profiles                        ? 0
                           : !is_known && may_lack_function(&q) ? ABOUT_LIFETIMES
                                                                : group_count;
    q.cause = cause;
    cause_begin(cause, "", NULL);
    breach->status = CL_SUCCESS;
    /* A dangerous breach comes first, since the call must then not reach the driver. */
    for (size_t i = 0; i < group_count && !q.is_dangerous; i++)
        for (const struct rule *rule = rules_for(groups[i], call); rule->name && !q.is_dangerous; rule++)
            if ((breach->status = apply_before(&q, rule, i >= general_count)) && !mildest)
                mildest = rule;
    if (!q.is_dangerous)
        breach->status = mildest ? apply(&q, mildest) : CL_SUCCESS;
    breach->is_dangerous = q.is_dangerous;
    if (!breach->status && shape && !is_known)
        shape_note_sound(shape);
    if (breach->status)
        cause->place = call_place(call);
    else
        cause_discard(cause);
    return breach->status != CL_SUCCESS;
}

bool rules_before(struct call *call, struct cause *cause, struct breach *breach)
{
    return find_breach(call, cause, breach, false);
}

bool rules_beyond_profiles(struct call *call, struct cause *cause, struct breach *breach)
{
    return find_breach(call, cause, breach, true);
}

/* Asking is the only way to learn that a driver lacks a query, or a platform a type of device. */
static bool is_harmless_query(const struct call *call)
{
    /* pocl refuses to describe a pointer that is not USM, although the extension allows the question. */
    if (call->slot == SLOT_clGetMemAllocInfoINTEL && call->status == CL_INVALID_MEM_OBJECT)
        return true;
    return call->status == CL_DEVICE_NOT_FOUND ||
           (call_does(call, DOES_ASK) &&
            (call->status == CL_INVALID_VALUE || call->status == CL_INVALID_OPERATION));
}

/* A call may break several rules. One whose error is the driver's is preferred, but drivers do not all give
 * the specification's error. */
bool rules_after(struct call *call, struct cause *cause)
{
    struct inquiry q;
    const struct rule *first = NULL;
    begin(&q, call, false);
    q.cause = cause;
    cause_begin(cause, "", call_place(call));
    bool is_attribute = asks_for_attribute(&q);
    for (size_t i = 0; i < COUNT_OF(groups) && !is_attribute; i++) {
        for (const struct rule *rule = rules_for(groups[i], call); rule->name; rule++) {
            cl_int status = apply(&q, rule);
            if (status && (status == call->status || call->status == CL_SUCCESS))
                return true;
            first = first || !status ? first : rule;
        }
    }
    if (first && apply(&q, first))
        return true;
    if (rules_blame_earlier_commands(&q))
        return true;
    cause_discard(cause);
    bool is_harmless = is_attribute || is_harmless_query(call);
    cause_begin(cause, is_harmless ? "probing" : "driver-refused", call_place(call));
    cause_say(
        cause,
        tools_are_passive
            ? "the call breaks no rule that Clutch can check without asking the driver"
            : "the call breaks no rule that Clutch knows, so the driver refused for a reason of its own");
    return !is_harmless;
}

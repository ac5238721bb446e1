/* The tool's start, the calls that it refuses, and the size of work-groups where the program leaves it open.
 */
#include "tools/device/like/like.h"

#include "record/log.h"
#include "tools/rules/rules.h"

struct choice like_choice;
struct profile like_least;

bool like_offers(const char *name)
{
    for (unsigned i = 0; i < like_choice.count; i++)
        if (!profile_offers(&like_choice.profiles[i], name))
            return false;
    return true;
}

unsigned like_language(void)
{
    unsigned least = 0;
    for (unsigned i = 0; i < like_choice.count; i++) {
        unsigned language = profile_newest_language(&like_choice.profiles[i]);
        least = language && (!least || language < least) ? language : least;
    }
    return least;
}

void like_add_names(struct text *out, unsigned profiles)
{
    for (unsigned i = 0, count = 0; i < like_choice.count; i++)
        if (profiles >> i & 1)
            text_format(out, "%s%s",
                        !count++             ? ""
                        : profiles >> i == 1 ? " and "
                                             : ", ",
                        like_choice.profiles[i].name);
}

static bool falls_short(const struct profile *profile, const struct need *need, uint64_t *limit)
{
    *limit = 0;
    if (need->extension)
        return !profile_offers(profile, need->extension);
    for (unsigned i = 0; i < TRAIT_COUNT; i++) {
        const struct trait_row *row = &trait_rows[i];
        if (row->query != need->query || !profile->is_known[i] ||
            (row->kind == KIND_BIT ? !(row->part & need->part) : row->part != need->part))
            continue;
        *limit = profile->values[i];
        if (row->kind == KIND_ALIGNMENT)
            return *limit >= 8 && need->amount % (*limit / 8);
        return row->kind == KIND_LIMIT || row->kind == KIND_VERSION ? need->amount > *limit : !*limit;
    }
    return false;
}

static void compare_profiles(const struct need *need, struct shortfall *shortfall)
{
    *shortfall = (struct shortfall){.add_names = like_add_names};
    for (unsigned i = 0; i < like_choice.count; i++) {
        uint64_t limit;
        if (!falls_short(&like_choice.profiles[i], need, &limit))
            continue;
        bool is_stricter =
            !shortfall->profiles || (need->query == CL_DEVICE_MEM_BASE_ADDR_ALIGN ? limit > shortfall->limit
                                                                                  : limit < shortfall->limit);
        if (is_stricter) {
            shortfall->strictest = like_choice.profiles[i].name;
            shortfall->limit = limit;
        }
        shortfall->profiles |= 1U << i;
    }
}

/* A bad value is a finding, so that a job cannot pass for having been checked against nothing. */
static void start(void)
{
    const char *value = tool_variable("OCL_ICD_LIKE");
    if (!choice_make(&like_choice, value ? value : "")) {
        struct cause cause;
        cause_begin(&cause, "bad-profile", NULL);
        cause_say(&cause, "OCL_ICD_LIKE: %s; the real device stands in for no other", like_choice.fault.data);
        cause_log(&cause, NULL);
        choice_free(&like_choice);
        like_choice.count = 0;
        return;
    }
    for (unsigned i = 0; i < like_choice.count; i++)
        profile_narrow(&like_least, &like_choice.profiles[i]);
    struct span note;
    for (const char *notes = like_choice.notes.data; span_next(&notes, '\n', &note);)
        if (note.length)
            log_message("note", "%.*s", (int)note.length, note.start);
    rules_compare_profiles = compare_profiles;
}

/* `check` applies the same rules itself, before its guards change the call. */
static bool refuse(struct call *call)
{
    struct cause cause;
    struct breach breach;
    if (call->is_own || log_wants(LOG_CHECK) || call_does(call, DOES_ASK | DOES_RETAIN | DOES_RELEASE) ||
        !rules_beyond_profiles(call, &cause, &breach))
        return false;
    cause_refuse(&cause, call, breach.status);
    return true;
}

static size_t within(enum trait trait, size_t size)
{
    return like_least.is_known[trait] && like_least.values[trait] < size ? (size_t)like_least.values[trait]
                                                                         : size;
}

/* The real driver would choose groups of up to its own limit, and a kernel that was written for the limit
 * that it was told would overrun its local arrays. */
static bool launch_in_smaller_groups(struct call *call)
{
    const size_t *global = CALL_POINTER(call, global_work_size);
    const struct object *queue = CALL_OBJECT(call, command_queue), *kernel = CALL_OBJECT(call, kernel);
    size_t sides[16] = {0}, required[3] = {0}, local[3], for_device = 0, room = 0;
    if (call->slot != SLOT_clEnqueueNDRangeKernel || CALL_POINTER(call, local_work_size) || !global ||
        CALL_NUMBER(call, work_dim) - 1 >= 3 || !object_is_usable(queue, ARG_QUEUE) ||
        !object_is_usable(kernel, ARG_KERNEL))
        return false;
    cl_device_id device = NULL;
    BELOW(clGetCommandQueueInfo)(queue->handle, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    BELOW(clGetDeviceInfo)(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof for_device, &for_device, NULL);
    if (within(TRAIT_GROUP, for_device) == for_device ||
        BELOW(clGetKernelWorkGroupInfo)(kernel->handle, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof room, &room,
                                        NULL) ||
        BELOW(clGetKernelWorkGroupInfo)(kernel->handle, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                        sizeof required, required, NULL) ||
        required[0] ||
        BELOW(clGetDeviceInfo)(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, NULL))
        return false;
    room = within(TRAIT_GROUP, room);
    for (unsigned i = 0; i < CALL_NUMBER(call, work_dim); i++) {
        local[i] = within(TRAIT_GROUP_X + i, sides[i] < room ? sides[i] : room);
        if (!global[i] || !local[i])
            return false;
        while (global[i] % local[i])
            local[i]--;
        room /= local[i];
    }
    CALL_SET(call, local_work_size, &local[0]);
    call_proceed(call);
    return true;
}

static void around(struct call *call)
{
    bool is_handled =
        like_choice.count && (refuse(call) || like_answer_query(call) || like_handle_program(call) ||
                              like_handle_memory(call) || launch_in_smaller_groups(call));
    if (!is_handled)
        call_proceed(call);
}

static void forget(struct object *object)
{
    if (object->kind == ARG_MEM)
        like_forget_memory(object);
    if (object->kind == ARG_PROGRAM)
        like_forget_program(object);
}

const struct tool like_tool = {.topics = LOG_LIKE,
                               .needs = NEEDS_RECIPES,
                               .start = start,
                               .around = around,
                               .after = like_note_memory,
                               .forget = forget};

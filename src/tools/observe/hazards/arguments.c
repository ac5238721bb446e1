/* Kernels' arguments: the rules `kernel-shared-by-threads` and `integer-for-float`. */
#include "base/index.h"
#include "tools/model/signature.h"
#include "tools/observe/hazards/parts.h"

#include <stdlib.h>

enum { MOST_ARGUMENTS = 1024, SMALL_INTEGER = 1 << 20 };

struct setting {
    uint64_t thread; /* 0 if none */
    const void *caller;
    uint64_t value; /* a hash */
};

/* A kernel's `state`. */
struct settings {
    unsigned count;
    struct {
        struct setting latest;
        struct setting lost; /* another thread's, which was replaced before that thread had launched */
        bool is_launched;    /* by the thread of `latest` */
    } arguments[];
};

static struct settings *settings_for_inlock(struct object *kernel, unsigned index)
{
    struct settings *settings = kernel->state[TOOL_hazards];
    const unsigned had = settings ? settings->count : 0;
    if (index < had)
        return settings;
    if (index >= MOST_ARGUMENTS ||
        !(settings = realloc(settings, sizeof *settings + (index + 1) * sizeof *settings->arguments)))
        return NULL;
    memset(settings->arguments + had, 0, (index + 1 - had) * sizeof *settings->arguments);
    settings->count = index + 1;
    return kernel->state[TOOL_hazards] = settings;
}

static void note_setting(const struct call *call, struct object *kernel, unsigned index)
{
    const void *value = CALL_POINTER(call, arg_value);
    const size_t size = (size_t)CALL_NUMBER(call, arg_size);
    const struct setting setting = {os_thread_id(), call->caller,
                                    value && size ? hash_bytes(HASH_SEED, value, size)
                                                  : (uintptr_t)value + size};
    objects_lock();
    struct settings *settings = settings_for_inlock(kernel, index);
    if (settings) {
        struct setting *latest = &settings->arguments[index].latest, *lost = &settings->arguments[index].lost;
        if (latest->thread && latest->thread != setting.thread && !settings->arguments[index].is_launched)
            *lost = *latest;
        else if (lost->thread == setting.thread)
            lost->thread = 0;
        *latest = setting;
        settings->arguments[index].is_launched = false;
    }
    objects_unlock();
}

void arguments_before_launch(struct call *call)
{
    struct object *kernel = call->command->kernel;
    const uint64_t thread = os_thread_id();
    struct setting own = {0}, other = {0};
    unsigned index = 0;
    objects_lock();
    struct settings *settings = kernel->state[TOOL_hazards];
    for (unsigned i = settings ? settings->count : 0; i--;) {
        struct setting *latest = &settings->arguments[i].latest, *lost = &settings->arguments[i].lost;
        settings->arguments[i].is_launched |= latest->thread == thread;
        if (lost->thread != thread)
            continue;
        if (lost->value != latest->value)
            own = *lost, other = *latest, index = i;
        lost->thread = 0;
    }
    objects_unlock();
    if (!own.thread)
        return;
    struct cause cause;
    cause_begin(&cause, "kernel-shared-by-threads", call_place(call));
    cause.is_warning = true;
    cause.kernel = kernel->name;
    cause_say(&cause, "this thread set ");
    signature_add_argument(&cause.message, kernel, index);
    cause_say(&cause,
              " but another thread has changed it before this launch; give each thread its own cl_kernel, or "
              "hold one lock from the first clSetKernelArg to the launch");
    cause_point_to(&cause, place_of_address(own.caller), "this thread set it");
    cause_point_to(&cause, place_of_address(other.caller), "the other thread set it");
    cause_log(&cause, NULL);
}

/* As a float, such an integer is a denormal number or a NaN, which hardly any program means. */
static void check_bits(struct call *call, struct object *kernel, unsigned index)
{
    const void *value = CALL_POINTER(call, arg_value);
    const uint64_t size = value ? CALL_NUMBER(call, arg_size) : 0;
    int32_t narrow = 0;
    int64_t number = 0;
    if (size == sizeof narrow)
        number = *(int32_t *)memcpy(&narrow, value, sizeof narrow);
    else if (size == sizeof number)
        memcpy(&number, value, sizeof number);
    /* All bits set is a usual way to write a NaN. */
    if (number == 0 || number == -1 || number <= -SMALL_INTEGER || number >= SMALL_INTEGER)
        return;
    const struct signature *signature = signature_of(kernel, false);
    const char *type = size == sizeof narrow ? "float" : "double";
    if (index >= signature->count || strcmp(signature->parameters[index].type, type) != 0)
        return;
    struct cause cause;
    cause_begin(&cause, "integer-for-float", call_place(call));
    cause.is_warning = true;
    cause.kernel = kernel->name;
    signature_add_argument(&cause.message, kernel, index);
    cause_say(&cause,
              " is given the bits of the integer %lld, which as a %s is %s; convert the value to a %s first",
              (long long)number, type, number < 0 ? "a NaN" : "almost 0", type);
    cause_log(&cause, NULL);
}

void arguments_set(struct call *call)
{
    struct object *kernel = CALL_OBJECT(call, kernel);
    const unsigned index = (unsigned)CALL_NUMBER(call, arg_index);
    if (!kernel || kernel->kind != ARG_KERNEL)
        return;
    note_setting(call, kernel, index);
    check_bits(call, kernel, index);
}

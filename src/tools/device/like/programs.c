/* Builds kernels as the profiles' devices would see them.
 *
 * OpenCL has no option that takes a macro away. So a program's source gets a few lines in front, which take
 * away the macros of what the profiles lack. The real compiler still accepts a `double`, so before each build
 * the rewriter judges the source (judge.h). If that refuses it, an option makes those same lines fail the
 * real build. The program's state and its callback then follow by themselves, and only the log is ours. */
#include "tools/device/like/judge.h"
#include "tools/device/like/like.h"
#include "tools/report/coverage.h"

#include <stdlib.h>

enum { MOST_DEVICES = 64 };

#define REFUSAL_MACRO "CLUTCH_LIKE_REFUSES"
static const char prefix_start[] =
    "#ifdef " REFUSAL_MACRO "\n#error the device that this one stands in for would not build this\n#endif\n",
                  prefix_end[] = "#line 1\n", byte_order_mark[] = "\xEF\xBB\xBF";

/* Of a program's latest build. It hangs from the program's record, under the model's lock. */
struct latest_build {
    char *options; /* as the program gave them */
    char *log;     /* NULL unless it was refused */
};

static void add_prefix(struct text *source, cl_context context)
{
    cl_device_id devices[MOST_DEVICES] = {0};
    struct text names;
    text_init(&names);
    BELOW(clGetContextInfo)(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL);
    for (size_t i = 0; i < MOST_DEVICES && devices[i]; i++)
        like_add_real_names(&names, devices[i]);
    text_add(source, prefix_start);
    for (const char *rest = names.data; *rest;) {
        char name[LONGEST_MACRO];
        if (judge_next_macro(&rest, name) && !like_offers(name))
            text_format(source, "#undef %s\n", name);
    }
    unsigned version = devices[0] ? like_lowered_version(devices[0]) : 0;
    if (version)
        text_format(source, "#undef __OPENCL_VERSION__\n#define __OPENCL_VERSION__ %u0\n", version);
    if (profile_lacks(&like_least, TRAIT_IMAGES))
        text_add(source, "#undef __IMAGE_SUPPORT__\n");
    text_add(source, prefix_end);
    text_free(&names);
}

static size_t length_of_mark(const char *source)
{
    return starts_with(source, byte_order_mark) ? strlen(byte_order_mark) : 0;
}

/* Removes our lines from a source that the driver gave back, and says whether they were there. */
static bool remove_prefix(struct text *source)
{
    char *start = source->data + length_of_mark(source->data);
    const char *end = starts_with(start, prefix_start) ? strstr(start, prefix_end) : NULL;
    if (!end)
        return false;
    end += strlen(prefix_end);
    memmove(start, end, source->length - (size_t)(end - source->data) + 1);
    source->length -= (size_t)(end - start);
    return true;
}

static bool create(struct call *call)
{
    const char *const *strings = CALL_POINTER(call, strings);
    const size_t *lengths = CALL_POINTER(call, lengths);
    size_t count = strings && object_is_usable(CALL_OBJECT(call, context), ARG_CONTEXT)
                       ? (size_t)CALL_NUMBER(call, count)
                       : 0;
    for (size_t i = 0; i < count; i++)
        count = strings[i] ? count : 0;
    if (!count)
        return false;
    struct text own, source;
    text_init(&own);
    text_init(&source);
    for (size_t i = 0; i < count; i++)
        text_add_bytes(&own, strings[i], lengths && lengths[i] ? lengths[i] : strlen(strings[i]));
    size_t mark = length_of_mark(own.data);
    text_add_bytes(&source, own.data, mark);
    add_prefix(&source, CALL_POINTER(call, context));
    text_add_bytes(&source, own.data + mark, own.length - mark);
    if (!own.failed && !source.failed) {
        CALL_SET(call, count, 1);
        CALL_SET(call, strings, &source.data);
        CALL_SET(call, lengths, &source.length);
    }
    call_proceed(call);
    text_free(&own);
    text_free(&source);
    return true;
}

static void keep_latest(struct object *program, const char *options, const char *log)
{
    struct latest_build *latest = calloc(1, sizeof *latest);
    if (latest)
        *latest = (struct latest_build){strdup(options), log ? strdup(log) : NULL};
    objects_lock();
    like_forget_program(program);
    program->state[TOOL_like] = latest;
    objects_unlock();
}

/* Some drivers take the newest OpenCL C where the options name none, and the specification says 1.2. */
static void build_with_our_options(struct call *call, cl_device_id device, bool is_refused)
{
    const char *given = CALL_POINTER(call, options);
    char version[256] = "";
    struct text options;
    text_init(&options);
    text_add(&options, given ? given : "");
    BELOW(clGetDeviceInfo)(device, CL_DEVICE_VERSION, sizeof version - 1, version, NULL);
    if (like_language() && api_reported_version(version) >= 12 && !strstr(options.data, "-cl-std="))
        text_add(&options, like_language() < 12 ? " -cl-std=CL1.1" : " -cl-std=CL1.2");
    text_add(&options, is_refused ? " -D" REFUSAL_MACRO : "");
    if (!options.failed)
        CALL_SET(call, options, options.data);
    call_proceed(call);
    text_free(&options);
}

static cl_device_id first_device(cl_program program)
{
    cl_device_id devices[MOST_DEVICES] = {0};
    BELOW(clGetProgramInfo)(program, CL_PROGRAM_DEVICES, sizeof devices, devices, NULL);
    return devices[0];
}

/* Another tool's build is a copy of one of the program's, which was judged already. */
static bool build(struct call *call)
{
    struct object *program = CALL_OBJECT(call, program);
    if (call->is_own) {
        build_with_our_options(call, first_device(CALL_POINTER(call, program)), false);
        return true;
    }
    /* The driver refuses to build a program that has kernels, and its latest build then stays the latest. */
    if (!object_is_usable(program, ARG_PROGRAM) || program->living_children)
        return false;
    struct recipe *recipe = recipe_of_build(call);
    bool has_source = recipe && recipe->origin == FROM_SOURCE;
    if (has_source) {
        cl_device_id device = first_device(program->handle);
        struct text log;
        text_init(&log);
        bool is_refused = judge(call, device, recipe, &log);
        keep_latest(program, recipe->options, is_refused ? log.data : NULL);
        text_free(&log);
        build_with_our_options(call, device, is_refused);
    } else {
        coverage_add(judged_things, "they were not made from source", 1);
    }
    recipe_unpin(recipe);
    return has_source;
}

static bool answer_for_source(struct call *call)
{
    struct text source;
    text_init(&source);
    bool is_ours = CALL_NUMBER(call, param_name) == CL_PROGRAM_SOURCE && like_ask(call, &source) &&
                   remove_prefix(&source);
    if (is_ours)
        like_answer(call, source.data, source.length);
    text_free(&source);
    return is_ours;
}

static bool answer_for_build(struct call *call)
{
    const struct object *program = CALL_OBJECT(call, program);
    uint64_t name = CALL_NUMBER(call, param_name);
    if ((name != CL_PROGRAM_BUILD_OPTIONS && name != CL_PROGRAM_BUILD_LOG) ||
        !object_is_usable(program, ARG_PROGRAM))
        return false;
    struct text real;
    text_init(&real);
    /* The driver's own answer is empty for a device that the program was not built for. */
    bool is_built = like_ask(call, &real) && (name == CL_PROGRAM_BUILD_LOG || *real.data);
    text_free(&real);
    objects_lock();
    const struct latest_build *latest = is_built ? program->state[TOOL_like] : NULL;
    const char *answer = !latest ? NULL : name == CL_PROGRAM_BUILD_LOG ? latest->log : latest->options;
    if (answer)
        like_answer(call, answer, strlen(answer) + 1);
    objects_unlock();
    return answer != NULL;
}

bool like_handle_program(struct call *call)
{
    switch (call->slot) {
    case SLOT_clCreateProgramWithSource: return create(call);
    case SLOT_clBuildProgram:
    case SLOT_clCompileProgram: return build(call);
    case SLOT_clGetProgramInfo: return answer_for_source(call);
    case SLOT_clGetProgramBuildInfo: return answer_for_build(call);
    default: return false;
    }
}

void like_forget_program(struct object *program)
{
    struct latest_build *latest = program->state[TOOL_like];
    if (latest) {
        free(latest->options);
        free(latest->log);
    }
    free(latest);
}

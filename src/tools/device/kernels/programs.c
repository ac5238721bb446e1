#include "tools/device/kernels/programs.h"

#include "os/lock.h"
#include "tools/device/kernels/cache.h"
#include "tools/device/kernels/request.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_DEVICES = 64, MOST_GROUP_SIZES = 2 };

struct target {
    struct target *next;
    cl_device_id device;
    struct rewriting *rewriting;
    bool has_doubted;
};

struct program {
    struct lock lock;       /* it is held while one of its twins is built */
    struct request created; /* the source alone */
    struct request built;
    bool is_from_binary;
    struct target *targets;
    struct twin *twins;
};

static struct program *program_of(const struct object *object)
{
    return object && object->kind == ARG_PROGRAM ? object->state[TOOL_kernels] : NULL;
}

static void drop_targets(struct program *program, bool may_release)
{
    for (struct target *target; (target = program->targets); free(target)) {
        program->targets = target->next;
        rewriting_unpin(target->rewriting);
    }
    for (struct twin *twin; (twin = program->twins); free(twin)) {
        program->twins = twin->next;
        if (twin->program && may_release)
            BELOW(clReleaseProgram)(twin->program);
        rewriting_unpin(twin->rewriting);
    }
}

static void free_program(struct program *program, bool may_release)
{
    if (!program)
        return;
    drop_targets(program, may_release);
    request_free(&program->created);
    request_free(&program->built);
    free(program);
}

void programs_retire(struct object *object)
{
    objects_lock();
    struct program *program = program_of(object);
    object->state[TOOL_kernels] = NULL;
    objects_unlock();
    free_program(program, true);
}

void programs_forget(struct object *object)
{
    free_program(program_of(object), false);
}

static struct target *add_target(struct program *program, cl_device_id device, struct rewriting *rewriting)
{
    struct target *target = rewriting ? malloc(sizeof *target) : NULL;
    if (!target) {
        rewriting_unpin(rewriting);
        return NULL;
    }
    *target = (struct target){program->targets, device, rewriting, program->is_from_binary};
    return program->targets = target;
}

static struct target *target_inlock(const struct object *object, cl_device_id device)
{
    struct program *program = program_of(object);
    for (struct target *target = program->targets; target; target = target->next)
        if (target->device == device)
            return target;
    return add_target(program, device,
                      program->built.count && object->context
                          ? request_answer(&program->built, object->context->handle, device, false)
                          : rewriting_refuse("a part of its program has no source"));
}

static size_t list_devices(const struct object *object, cl_device_id devices[MOST_DEVICES])
{
    size_t size = 0;
    cl_int status = BELOW(clGetProgramInfo)(object->handle, CL_PROGRAM_DEVICES,
                                            MOST_DEVICES * sizeof *devices, devices, &size);
    return status == CL_SUCCESS ? size / sizeof *devices : 0;
}

static bool is_built_for(const struct object *object, cl_device_id device)
{
    cl_build_status state = CL_BUILD_NONE;
    BELOW(clGetProgramBuildInfo)(object->handle, device, CL_PROGRAM_BUILD_STATUS, sizeof state, &state, NULL);
    return state == CL_BUILD_SUCCESS;
}

static struct rewriting *rewriting_of(const struct object *object, cl_device_id device)
{
    struct program *program = program_of(object);
    if (!program)
        return rewriting_refuse("its program was not made from source");
    lock_take(&program->lock);
    cl_device_id devices[MOST_DEVICES];
    device = !device && program->targets ? program->targets->device : device;
    for (size_t i = 0, count = device ? 0 : list_devices(object, devices); !device && i < count; i++)
        device = is_built_for(object, devices[i]) ? devices[i] : NULL;
    struct target *target = device ? target_inlock(object, device) : NULL;
    struct rewriting *rewriting = target ? rewriting_pin(target->rewriting) : NULL;
    lock_release(&program->lock);
    return rewriting;
}

struct rewriting *programs_rewriting(struct object *kernel, cl_device_id device)
{
    return rewriting_of(kernel->parent, device);
}

static void build_twin(struct twin *twin, cl_context context)
{
    const struct variant *variant = &twin->variant;
    size_t number = (size_t)(twin->kernel - twin->rewriting->kernels);
    struct text prefix, why;
    text_init(&prefix);
    text_init(&why);
    text_format(&prefix,
                "#define CK_KERNEL %zu\n#define CK_SALT %uu\n#define CK_HAS_FORBIDDEN %d\n"
                "#define CK_SHARES_MEMORY %d\n#define CK_THOROUGH %d\n#define CK_ON_LLVMPIPE %d\n"
                "#define CK_GROUP_SIZE",
                number, twin->rewriting->salt + (unsigned)(number << 20), variant->has_forbidden,
                variant->shares_memory, variant->is_thorough, variant->is_on_llvmpipe);
    if (variant->group[0])
        text_format(&prefix,
                    " __attribute__((reqd_work_group_size(CK_GROUP_X, CK_GROUP_Y, CK_GROUP_Z)))\n"
                    "#define CK_GROUP_X %zu\n#define CK_GROUP_Y %zu\n#define CK_GROUP_Z %zu",
                    variant->group[0], variant->group[1], variant->group[2]);
    text_add_char(&prefix, '\n');
    text_add(&why, "the driver did not build its checked form");
    twin->program = request_build(context, twin->device, prefix.data, twin->rewriting->source,
                                  twin->rewriting->options, &why);
    size_t kernel_count = 1;
    if (twin->program)
        BELOW(clGetProgramInfo)
    (twin->program, CL_PROGRAM_NUM_KERNELS, sizeof kernel_count, &kernel_count, NULL);
    if (!kernel_count) {
        text_add(&why, ": its macros are not what they were");
        BELOW(clReleaseProgram)(twin->program);
        twin->program = NULL;
    }
    snprintf(twin->why_not, sizeof twin->why_not, "%s", why.data);
    text_free(&prefix);
    text_free(&why);
}

static struct twin *add_twin_inlock(struct object *kernel, const struct target *target,
                                    const struct variant *variant)
{
    struct program *program = program_of(kernel->parent);
    const struct rewritten_kernel *rewritten = rewriting_kernel(target->rewriting, kernel->name);
    struct twin *twin = rewritten && kernel->context ? malloc(sizeof *twin) : NULL;
    if (!twin)
        return NULL;
    *twin = (struct twin){program->twins, target->device, *variant, rewriting_pin(target->rewriting),
                          rewritten,      NULL,           ""};
    build_twin(twin, kernel->context->handle);
    return program->twins = twin;
}

/* Has the program rewritten again without guesses, if it had any. */
static bool doubt_inlock(struct object *kernel, struct target *target)
{
    if (!target->rewriting->is_guessed || target->has_doubted)
        return false;
    struct rewriting *surer =
        request_answer(&program_of(kernel->parent)->built, kernel->context->handle, target->device, true);
    bool is_usable = rewriting_kernel(surer, kernel->name);
    target->has_doubted = true;
    rewriting_unpin(is_usable ? target->rewriting : surer);
    if (is_usable)
        target->rewriting = surer;
    return is_usable;
}

/* `sized_count` counts the kernel's twins for one size of group. */
static struct twin *find_twin_inlock(const struct object *kernel, cl_device_id device,
                                     const struct variant *variant, unsigned *sized_count)
{
    for (struct twin *twin = program_of(kernel->parent)->twins; twin; twin = twin->next) {
        if (twin->device != device || strcmp(twin->kernel->name, kernel->name) != 0)
            continue;
        if (variants_are_equal(&twin->variant, variant))
            return twin;
        *sized_count += twin->variant.group[0] != 0;
    }
    return NULL;
}

/* A program that tries many sizes of groups must not pay for a build with each. */
static struct twin *twin_inlock(struct object *kernel, cl_device_id device, struct variant variant)
{
    unsigned sized_count = 0;
    struct twin *twin = find_twin_inlock(kernel, device, &variant, &sized_count);
    if (!twin && sized_count >= MOST_GROUP_SIZES) {
        memset(variant.group, 0, sizeof variant.group);
        twin = find_twin_inlock(kernel, device, &variant, &sized_count);
    }
    struct target *target = twin ? NULL : target_inlock(kernel->parent, device);
    if (!target)
        return twin;
    twin = add_twin_inlock(kernel, target, &variant);
    return twin && !twin->program && doubt_inlock(kernel, target) ? add_twin_inlock(kernel, target, &variant)
                                                                  : twin;
}

const struct twin *programs_twin(struct object *kernel, cl_device_id device, const struct variant *variant)
{
    struct program *program = program_of(kernel->parent);
    if (!program)
        return NULL;
    lock_take(&program->lock);
    const struct twin *twin = twin_inlock(kernel, device, *variant);
    lock_release(&program->lock);
    return twin;
}

/* A binary leads back to the rewriting of its source, and not to the source, whose included files may have
 * changed since. */
static struct cache_key key_of_binary(const unsigned char *binary, size_t size)
{
    struct cache_key key = cache_key("binary " CLUTCH_VERSION);
    cache_key_add(&key, binary, size);
    return key;
}

static void remember_binaries(const struct call *call)
{
    const struct object *object = call->objects[0];
    unsigned char **binaries = CALL_POINTER(call, param_value);
    cl_device_id devices[MOST_DEVICES];
    size_t sizes[MOST_DEVICES] = {0}, count = list_devices(object, devices);
    BELOW(clGetProgramInfo)(object->handle, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes, sizes, NULL);
    for (size_t i = 0; i < count && (i + 1) * sizeof *binaries <= CALL_NUMBER(call, param_value_size); i++) {
        struct rewriting *rewriting = binaries[i] && sizes[i] ? rewriting_of(object, devices[i]) : NULL;
        if (rewriting && !rewriting->why_not)
            cache_write(key_of_binary(binaries[i], sizes[i]), rewriting->answer);
        rewriting_unpin(rewriting);
    }
}

static void recall_binaries(const struct call *call, struct program *program)
{
    const cl_device_id *devices = CALL_POINTER(call, device_list);
    const unsigned char **binaries = CALL_POINTER(call, binaries);
    const size_t *sizes = CALL_POINTER(call, lengths);
    program->is_from_binary = true;
    for (size_t i = 0; i < CALL_NUMBER(call, num_devices); i++) {
        struct text answer;
        text_init(&answer);
        add_target(
            program, devices[i],
            cache_read(key_of_binary(binaries[i], sizes[i]), &answer)
                ? rewriting_parse(answer.data)
                : rewriting_refuse("its program is a binary that was not built under the checker; empty the "
                                   "program's cache of binaries"));
        text_free(&answer);
    }
}

static void take_source(const struct call *call, struct program *program)
{
    const char **strings = CALL_POINTER(call, strings);
    const size_t *lengths = CALL_POINTER(call, lengths);
    struct text source;
    text_init(&source);
    for (size_t i = 0; i < CALL_NUMBER(call, count); i++)
        text_add_bytes(&source, strings[i],
                       lengths && lengths[i] ? strnlen(strings[i], lengths[i]) : strlen(strings[i]));
    request_add(&program->created, "source", source.data, source.length);
    program->created.is_incomplete |= source.failed;
    text_free(&source);
}

static void take_linked_sources(const struct call *call, struct program *program)
{
    const cl_program *inputs = CALL_POINTER(call, input_programs);
    bool has_all = true;
    for (size_t i = 0; has_all && i < CALL_NUMBER(call, num_input_programs); i++) {
        struct object *object = objects_find(inputs[i]);
        const struct program *input = program_of(object);
        if ((has_all = input && input->built.count))
            request_add_all(&program->built, &input->built);
        object_unpin(object);
    }
    if (!has_all)
        request_free(&program->built);
}

static void take_headers(const struct call *call, struct request *request)
{
    const cl_program *headers = CALL_POINTER(call, input_headers);
    const char **names = CALL_POINTER(call, header_include_names);
    /* Of two with one name the first counts, so it is written last. */
    for (size_t i = headers && names ? (size_t)CALL_NUMBER(call, num_input_headers) : 0; i-- > 0;) {
        struct object *object = objects_find(headers[i]);
        const struct program *header = program_of(object);
        struct text name;
        text_init(&name);
        text_format(&name, "headers/%s", names[i] ? names[i] : "");
        if (header && header->created.count)
            request_add(request, name.data, header->created.files->content, header->created.files->length);
        text_free(&name);
        object_unpin(object);
    }
}

/* This comes before the build, whose callback may already make kernels. The driver refuses to build a program
 * that has kernels. */
static void begin_build(const struct call *call)
{
    struct program *program = program_of(call->objects[0]);
    const char *options = CALL_NUMBER(call, options) ? CALL_POINTER(call, options) : "";
    if (!program || !program->created.count || call->objects[0]->living_children)
        return;
    lock_take(&program->lock);
    drop_targets(program, true);
    request_free(&program->built);
    request_add_all(&program->built, &program->created);
    request_add(&program->built, "options", options, strlen(options));
    take_headers(call, &program->built);
    lock_release(&program->lock);
}

void programs_around(struct call *call)
{
    if (CALL_IS(call, clBuildProgram) || CALL_IS(call, clCompileProgram))
        begin_build(call);
    call_proceed(call);
    void (*take)(const struct call *, struct program *) =
        CALL_IS(call, clCreateProgramWithSource)   ? take_source
        : CALL_IS(call, clCreateProgramWithBinary) ? recall_binaries
        : CALL_IS(call, clLinkProgram)             ? take_linked_sources
                                                   : NULL;
    struct program *program = take && !call->has_failed ? calloc(1, sizeof *program) : NULL;
    if (program)
        take(call, program);
    call->notes[TOOL_kernels] = program;
}

void programs_after(struct call *call)
{
    struct program *program = call->notes[TOOL_kernels];
    if (program && call->made)
        call->made->state[TOOL_kernels] = program;
    else
        free_program(program, false);
    if (call->has_failed)
        return;

    /* Included files may be gone by the time of a launch. */
    const struct object *built = CALL_IS(call, clLinkProgram)    ? call->made
                                 : CALL_IS(call, clBuildProgram) ? call->objects[0]
                                                                 : NULL;
    if (program_of(built) && request_includes_files(&program_of(built)->built))
        rewriting_unpin(rewriting_of(built, NULL));
    if (CALL_IS(call, clGetProgramInfo) && CALL_NUMBER(call, param_name) == CL_PROGRAM_BINARIES &&
        CALL_NUMBER(call, param_value) && program_of(call->objects[0]))
        remember_binaries(call);
}

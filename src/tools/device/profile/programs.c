/* A program is known by a hash of what it was made from, and a build of it by a second hash, of its options.
 * The saved files are named after these, so that a thousand equal builds leave the same three files. */
#include "tools/device/profile/programs.h"

#include "base/index.h"
#include "record/log.h"
#include "tools/device/profile/flight.h"
#include "tools/device/profile/process.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_DEVICES = 64 };

/* The profiler's state of a program. */
struct program {
    uint64_t source_hash, options_hash;
    bool has_kernel; /* since its last build */
};

static const char *save_folder;

void programs_start(void)
{
    save_folder = folder_of_variable(PROGRAMS_VARIABLE);
}

static void save(const struct program *program, bool is_of_build, const char *suffix, const char *bytes,
                 size_t length)
{
    static atomic_bool has_complained;
    struct text path;
    text_init(&path);
    text_format(&path, "%s%c%016" PRIx64, save_folder, os_path_separator, program->source_hash);
    if (is_of_build)
        text_format(&path, "-%08" PRIx32, (uint32_t)program->options_hash);
    text_add(&path, suffix);
    profile_lock(); /* the file's draft has the same name in every thread */
    int error = os_make_folders(save_folder);
    error = error ? error : os_write_file(path.data, bytes, length, false);
    profile_unlock();
    if (error && !atomic_exchange(&has_complained, true))
        log_message("problem", "cannot save a program as %s: %s", path.data, strerror(error));
    text_free(&path);
}

static void add_log(struct text *out, cl_program program, cl_device_id device)
{
    char name[1024] = "";
    size_t size = 0;
    BELOW(clGetDeviceInfo)(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    BELOW(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log && size)
        BELOW(clGetProgramBuildInfo)(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    text_format(out, "# %s\n%s\n", name, log ? log : "");
    free(log);
}

static void save_logs(const struct program *program, cl_program handle)
{
    cl_device_id devices[MOST_DEVICES] = {NULL};
    struct text logs;
    text_init(&logs);
    BELOW(clGetProgramInfo)(handle, CL_PROGRAM_DEVICES, sizeof devices, (void *)devices, NULL);
    for (size_t i = 0; i < MOST_DEVICES && devices[i]; i++)
        add_log(&logs, handle, devices[i]);
    save(program, true, ".log", logs.data, logs.length);
    text_free(&logs);
}

static struct program read_state(const struct object *object)
{
    profile_lock();
    const struct program *state = object && object->kind == ARG_PROGRAM ? object->state[TOOL_profile] : NULL;
    struct program program = state ? *state : (struct program){0};
    profile_unlock();
    return program;
}

static void write_state(struct object *object, struct program program)
{
    if (!object || object->kind != ARG_PROGRAM)
        return;
    profile_lock();
    if (!object->state[TOOL_profile])
        object->state[TOOL_profile] = malloc(sizeof program);
    if (object->state[TOOL_profile])
        *(struct program *)object->state[TOOL_profile] = program;
    profile_unlock();
}

/* Gives the suffix for the file. Of binaries for several devices, the first stands for all. */
static const char *add_content(struct text *content, const struct call *call)
{
    const char *const *strings = CALL_POINTER(call, strings), *const *binaries = CALL_POINTER(call, binaries);
    const size_t *lengths = CALL_POINTER(call, lengths);
    for (size_t i = 0; strings && i < CALL_NUMBER(call, count); i++)
        text_add_bytes(content, strings[i], lengths && lengths[i] ? lengths[i] : strlen(strings[i]));
    if (binaries && lengths && binaries[0])
        text_add_bytes(content, binaries[0], lengths[0]);
    if (CALL_POINTER(call, il))
        text_add_bytes(content, CALL_POINTER(call, il), (size_t)CALL_NUMBER(call, length));
    return strings ? ".cl" : binaries ? ".bin" : ".spv";
}

static void note_created(const struct call *call)
{
    struct text content;
    text_init(&content);
    const char *suffix = add_content(&content, call);
    if (content.length) {
        struct program program = {.source_hash = hash_bytes(HASH_SEED, content.data, content.length)};
        write_state(call->made, program);
        if (save_folder)
            save(&program, false, suffix, content.data, content.length);
    }
    text_free(&content);
}

/* A linked program's source is the builds that it is linked from. */
static struct program identify(const struct call *call)
{
    struct program program = read_state(CALL_OBJECT(call, program));
    const cl_program *inputs = call->has_failed && !call->result ? NULL : CALL_POINTER(call, input_programs);
    for (size_t i = 0; inputs && i < CALL_NUMBER(call, num_input_programs); i++) {
        struct object *object = objects_find(inputs[i]);
        struct program input = read_state(object);
        const uint64_t hashes[] = {input.source_hash, input.options_hash};
        program.source_hash = hash_bytes(HASH_SEED ^ program.source_hash, hashes, sizeof hashes);
        object_unpin(object);
    }
    const char *options = CALL_POINTER(call, options);
    program.options_hash = hash_bytes(HASH_SEED, options, options ? strlen(options) : 0);
    program.has_kernel = false;
    return program;
}

static void save_options(const struct program *program, const struct call *call)
{
    const char *options = CALL_POINTER(call, options) ? CALL_POINTER(call, options) : "";
    save(program, true, ".options", options, strlen(options));
}

struct build_id programs_of_kernel_inlock(const struct object *kernel)
{
    const struct object *object = kernel && kernel->kind == ARG_KERNEL ? kernel->parent : NULL;
    const struct program *program =
        object && object->kind == ARG_PROGRAM ? object->state[TOOL_profile] : NULL;
    return program ? (struct build_id){program->source_hash, program->options_hash} : (struct build_id){0};
}

static void book_build(struct call *call, const struct program *program, uint64_t time_ns)
{
    struct text place;
    text_init(&place);
    place_add_brief(&place, call_place(call));
    profile_lock();
    totals_inlock()->builds++;
    totals_inlock()->build_ns += time_ns;
    struct entry *entry =
        ledger_inlock() && program->source_hash
            ? ledger_build(ledger_inlock(), (struct build_id){program->source_hash, program->options_hash},
                           place.data)
            : NULL;
    if (entry && entry->build.builds) {
        entry->build.repeats++;
        entry->build.repeated_ns += time_ns;
    }
    if (entry) {
        entry->build.builds++;
        entry->build.time_ns += time_ns;
    }
    profile_unlock();
    text_free(&place);
}

/* The options are saved first, for a compiler that crashes. The build's callback may release the program, so
 * the profiler holds on to it until the log is saved. */
void programs_build(struct call *call)
{
    struct object *object = CALL_OBJECT(call, program);
    struct program program = {0};
    if (object) {
        program = identify(call);
        write_state(object, program);
    }
    bool saves = save_folder && program.source_hash && object_is_usable(object, ARG_PROGRAM);
    bool holds =
        saves && CALL_NUMBER(call, pfn_notify) && BELOW(clRetainProgram)(object->handle) == CL_SUCCESS;
    if (saves)
        save_options(&program, call);

    uint64_t start_ns = os_monotonic_ns();
    call_proceed(call);
    uint64_t time_ns = os_monotonic_ns() - start_ns;
    if (call->slot == SLOT_clLinkProgram)
        program = identify(call);
    book_build(call, &program, time_ns);
    flight_note_build();

    if (saves)
        save_logs(&program, object->handle);
    if (holds)
        BELOW(clReleaseProgram)(object->handle);
}

static void note_linked(const struct call *call)
{
    struct program program = identify(call);
    write_state(call->made, program);
    if (save_folder)
        save_options(&program, call);
    if (save_folder && !CALL_NUMBER(call, pfn_notify))
        save_logs(&program, call->made->handle);
}

/* A build with a callback may have gone on after its call returned, so its log is saved once more now. */
static void note_kernel(struct object *object, cl_kernel handle)
{
    struct program program = read_state(object);
    if (!program.source_hash || program.has_kernel)
        return;
    program.has_kernel = true;
    write_state(object, program);
    if (save_folder)
        save_logs(&program, object->handle);

    struct object *kernel = objects_find(handle);
    profile_lock();
    struct ledger *ledger = ledger_inlock();
    struct entry *entry =
        ledger ? ledger_build(ledger, (struct build_id){program.source_hash, program.options_hash},
                              "an earlier process")
               : NULL;
    if (entry && !*entry->build.kernel && kernel && kernel->name)
        snprintf(entry->build.kernel, sizeof entry->build.kernel, "%s", kernel->name);
    profile_unlock();
    object_unpin(kernel);
}

void programs_note(const struct call *call)
{
    const cl_kernel *kernels = call->has_failed ? NULL : CALL_POINTER(call, kernels);
    if (call->made && call->slot == SLOT_clLinkProgram)
        note_linked(call);
    else if (call->made && call->made->kind == ARG_PROGRAM)
        note_created(call);
    else if (call->made && call->slot == SLOT_clCreateKernel)
        note_kernel(CALL_OBJECT(call, program), call->made->handle);
    else if (kernels && call_list_length(call, CALL_POSITION(call, kernels)))
        note_kernel(CALL_OBJECT(call, program), kernels[0]);
}

/* A program is known by a hash of what it was made from, and a build of it by a second hash, which takes in
 * the options. The saved files are named after these, so that a thousand equal builds leave the same three
 * files. */
#include "tools/device/profile/programs.h"

#include "record/log.h"
#include "tools/device/profile/process.h"
#include "tools/device/profile/report.h"
#include "tools/model/programs.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_DEVICES = 64 };

static const char *save_folder;

void programs_start(void)
{
    save_folder = folder_of_variable(PROGRAMS_VARIABLE);
}

static struct build_id id_of(const struct recipe *recipe)
{
    return recipe ? (struct build_id){recipe->content_hash, recipe->hash} : (struct build_id){0};
}

struct build_id programs_of_kernel_inlock(const struct object *kernel)
{
    const struct object *program = kernel && kernel->kind == ARG_KERNEL ? kernel->parent : NULL;
    return id_of(program && program->kind == ARG_PROGRAM ? program->program.recipe : NULL);
}

static void save(const struct recipe *recipe, const char *suffix, const char *bytes, size_t length)
{
    static atomic_bool has_complained;
    const struct figure name = figure_of_program(id_of(recipe));
    struct text path;
    text_init(&path);
    text_format(&path, "%s%c%.*s%s", save_folder, os_path_separator,
                (int)strcspn(name.text, recipe->step == STEP_CREATED ? "-" : ""), name.text, suffix);
    objects_lock(); /* the file's draft has the same name in every thread */
    int error = os_make_folders(save_folder);
    error = error ? error : os_write_file(path.data, bytes, length, false);
    objects_unlock();
    if (error && !atomic_exchange(&has_complained, true))
        log_message("problem", "cannot save a program as %s: %s", path.data, strerror(error));
    text_free(&path);
}

static void save_logs(const struct recipe *recipe, cl_program program)
{
    cl_device_id devices[MOST_DEVICES] = {NULL};
    struct text logs;
    text_init(&logs);
    BELOW(clGetProgramInfo)(program, CL_PROGRAM_DEVICES, sizeof devices, (void *)devices, NULL);
    for (size_t i = 0; i < MOST_DEVICES && devices[i]; i++) {
        char name[1024] = "";
        size_t size = 0;
        BELOW(clGetDeviceInfo)(devices[i], CL_DEVICE_NAME, sizeof name - 1, name, NULL);
        BELOW(clGetProgramBuildInfo)(program, devices[i], CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
        char *log = calloc(size + 1, 1);
        if (log && size)
            BELOW(clGetProgramBuildInfo)(program, devices[i], CL_PROGRAM_BUILD_LOG, size, log, NULL);
        text_format(&logs, "# %s\n%s\n", name, log ? log : "");
        free(log);
    }
    save(recipe, ".log", logs.data, logs.length);
    text_free(&logs);
}

static void book_build(struct call *call, const struct recipe *recipe, uint64_t time_ns)
{
    struct text place;
    text_init(&place);
    place_add_brief(&place, call_place(call));
    objects_lock();
    totals_inlock()->builds++;
    totals_inlock()->build_ns += time_ns;
    struct entry *entry =
        recipe && ledger_inlock() ? ledger_build(ledger_inlock(), id_of(recipe), place.data) : NULL;
    if (entry) {
        entry->build.repeats += entry->build.builds > 0;
        entry->build.repeated_ns += entry->build.builds ? time_ns : 0;
        entry->build.builds++;
        entry->build.time_ns += time_ns;
    }
    objects_unlock();
    text_free(&place);
}

/* The options are saved first, for a compiler that crashes. The build's callback may release the program, so
 * the profiler holds on to it until the log is saved. A link's inputs are read only once the driver has. */
void programs_build(struct call *call)
{
    const struct object *program = CALL_OBJECT(call, program);
    struct recipe *recipe = program ? recipe_of_build(call) : NULL;
    const bool saves = save_folder && recipe && object_is_usable(program, ARG_PROGRAM);
    const bool holds =
        saves && CALL_NUMBER(call, pfn_notify) && BELOW(clRetainProgram)(program->handle) == CL_SUCCESS;
    if (saves)
        save(recipe, ".options", recipe->options, strlen(recipe->options));

    const uint64_t start_ns = os_monotonic_ns();
    call_proceed(call);
    const uint64_t time_ns = os_monotonic_ns() - start_ns;
    if (call->slot == SLOT_clLinkProgram && call->result)
        recipe = recipe_of_build(call);
    book_build(call, recipe, time_ns);

    if (saves)
        save_logs(recipe, program->handle);
    if (holds)
        BELOW(clReleaseProgram)(program->handle);
    recipe_unpin(recipe);
}

static void save_made(const struct call *call)
{
    static const char *const suffixes[] = {[FROM_SOURCE] = ".cl", [FROM_BINARY] = ".bin", [FROM_IL] = ".spv"};
    struct recipe *recipe = recipe_of(call->made);
    if (recipe && recipe->origin < COUNT_OF(suffixes))
        save(recipe, suffixes[recipe->origin], recipe->content, recipe->length);
    if (recipe && recipe->step == STEP_LINKED)
        save(recipe, ".options", recipe->options, strlen(recipe->options));
    if (recipe && recipe->step == STEP_LINKED && !CALL_NUMBER(call, pfn_notify))
        save_logs(recipe, call->made->handle);
    recipe_unpin(recipe);
}

/* A build with a callback may have gone on after its call returned, so its log is saved once more now. */
static void note_kernel(cl_kernel handle)
{
    struct object *kernel = objects_find(handle);
    struct recipe *recipe = kernel && kernel->name ? recipe_of(kernel) : NULL;
    objects_lock();
    struct entry *entry =
        recipe && ledger_inlock() ? ledger_build(ledger_inlock(), id_of(recipe), NULL) : NULL;
    const bool is_first = entry && !*entry->build.kernel;
    if (is_first)
        snprintf(entry->build.kernel, sizeof entry->build.kernel, "%s", kernel->name);
    objects_unlock();
    if (is_first && save_folder)
        save_logs(recipe, kernel->parent->handle);
    recipe_unpin(recipe);
    object_unpin(kernel);
}

void programs_note(const struct call *call)
{
    const cl_kernel *kernels = call->has_failed ? NULL : CALL_POINTER(call, kernels);
    if (call->made && call->made->kind == ARG_PROGRAM && save_folder)
        save_made(call);
    else if (call->made && call->slot == SLOT_clCreateKernel)
        note_kernel(call->made->handle);
    else if (kernels && call_list_length(call, CALL_POSITION(call, kernels)))
        note_kernel(kernels[0]);
}

/* clutch doctor -- COMMAND. The command runs as it is, on whatever loader it finds, with the witness
 * preloaded (cli/witness). The doctor then takes on the state in which a process of it began its discovery.
 */
#include "cli/doctor/target/linux/loaders.h"
#include "cli/doctor/target/linux/surroundings.h"
#include "cli/doctor/target/target.h"
#include "cli/job/supervise.h"
#include "cli/linux/files.h"
#include "cli/linux/linking.h"
#include "cli/linux/python.h"
#include "cli/linux/run_folder.h"
#include "cli/witness/scene.h"
#include "discover/stage.h"

#include <stdlib.h>
#include <unistd.h>

enum { LARGEST_SCENE = 16 << 20 };

extern const unsigned char witness_library[];
extern const size_t witness_library_size;

static const char asan_option[] = "verify_asan_link_order=0";

/* One process's discovery. */
struct scene {
    const char *loader, *program, *folder;
    struct list variables, libraries;
    /* From its log, if its loader is Clutch. */
    bool has_log, has_platform;
    struct list failures;
    const char *last_message;
};

static void add_failure(struct scene *scene, const char *library, clutch_verdict verdict, const char *reason)
{
    clutch_record *record = allocate(sizeof *record);
    *record =
        (clutch_record){.verdict = verdict, .library = keep_string(library), .reason = keep_string(reason)};
    list_append(&scene->failures, record);
}

static void read_event(const char *line, size_t length, void *context)
{
    struct scene *scene = context;
    struct json *event = json_parse(line, length);
    bool is_failure = strcmp(json_string(event, "event"), "problem") == 0 &&
                      strcmp(json_string(event, "kind"), "driver") == 0;
    scene->has_log = true;
    scene->has_platform |= strcmp(json_string(event, "event"), "platform") == 0;
    scene->last_message = keep_string(json_string(event, "message"));
    for (clutch_verdict verdict = CLUTCH_NOT_FOUND; is_failure && verdict <= CLUTCH_NOT_NEEDED; verdict++)
        if (strcmp(verdict_name(verdict), json_string(event, "verdict")) == 0)
            add_failure(scene, json_string(event, "library"), verdict, json_string(event, "reason"));
    json_free(event);
}

/* Each stage is logged before it begins, as "LIBRARY: PHRASE". A log that ends with one was cut off in it. */
static void note_fall(struct scene *scene)
{
    struct span last = span_of(scene->last_message ? scene->last_message : "");
    for (enum stage stage = STAGE_LOADING; stage <= STAGE_DEVICES; stage++) {
        const char *ending = keep_format(": %s", stage_phrase(stage));
        if (span_ends_with(last, ending))
            add_failure(scene, keep_span(last.start, last.length - strlen(ending)), CLUTCH_CRASHED,
                        keep_format("the process ended while it was %s", stage_phrase(stage)));
    }
}

static void add_library(struct scene *scene, const char *path)
{
    struct needed_library *library = allocate(sizeof *library);
    struct os_library_file file;
    os_library_inspect(path, &file);
    *library = (struct needed_library){*file.soname ? keep_string(file.soname) : path_leaf(path), path};
    list_append(&scene->libraries, library);
}

static struct scene *read_scene(const char *path)
{
    struct scene *scene = allocate(sizeof *scene);
    struct text content;
    text_init(&content);
    os_read_file(path, LARGEST_SCENE, &content);
    for (const char *field = content.data; field < content.data + content.length;
         field += strlen(field) + 1) {
        const char *value = keep_string(*field ? field + 1 : "");
        switch (*field) {
        case SCENE_LOADER: scene->loader = value; break;
        case SCENE_PROGRAM: scene->program = value; break;
        case SCENE_FOLDER: scene->folder = value; break;
        case SCENE_VARIABLE: list_append(&scene->variables, value); break;
        case SCENE_LIBRARY: add_library(scene, value); break;
        default: break;
        }
    }
    text_free(&content);
    job_each_line(keep_format("%.*s.log", (int)(strlen(path) - strlen(SCENE_SUFFIX)), path), read_event,
                  scene);
    note_fall(scene);
    return scene->loader && scene->program ? scene : NULL;
}

/* Of several processes, the first that is known to have fared badly; or else the first. */
static const struct scene *choose_scene(const struct job *job)
{
    struct list paths = job_files(job, SCENE_SUFFIX);
    const struct scene *first = NULL;
    const char *path;
    LIST_EACH (path, &paths) {
        const struct scene *scene = read_scene(path);
        if (scene && scene->has_log && (!scene->has_platform || scene->failures.count))
            return scene;
        first = first ? first : scene;
    }
    return first;
}

/* The command's variables become ours. Where it has left one as we gave it, we go back to what we had. */
static void take_variables(struct patient *patient, const struct scene *scene, const struct list *given,
                           const struct list *undoing, const char *witness)
{
    const char *assignment;
    clearenv();
    change_variables(&scene->variables);
    LIST_EACH (assignment, &scene->variables)
        if (!has_string(given, assignment))
            list_append(&patient->own_variables, name_in(assignment));
    LIST_EACH (assignment, given)
        if (!exact_variable(name_in(assignment)))
            list_append(&patient->own_variables, name_in(assignment));
    struct list ours = {.capacity = 0};
    LIST_EACH (assignment, undoing)
        if (!has_string(&patient->own_variables, name_in(assignment)))
            list_append(&ours, assignment);
    change_variables(&ours);
    const char *preloads = system_variable("LD_PRELOAD"), *at = preloads ? strstr(preloads, witness) : NULL;
    if (at)
        system_set_variable("LD_PRELOAD",
                            keep_format("%.*s%s", (int)(at - preloads), preloads, at + strlen(witness)));
}

static void enter_scene(struct patient *patient, const struct scene *scene)
{
    if (scene->folder && chdir(scene->folder) != 0)
        fail("note: the command worked in %s, which is gone", scene->folder);
    patient->program = scene->program;
    patient->environment = python_environment_of(scene->program);
    append_all(&patient->libraries, &scene->libraries);
    append_all(&patient->failures, &scene->failures);
    struct loader_use *use = note_use(patient, scene->program, scene->loader, "as it ran", NULL);
    if (!use->is_clutch && patient->environment)
        python_enter(patient->environment);
    share_surroundings(patient);
    use->fix = fix_running(patient);
}

/* Gives the changes that undo it. */
static struct list prepare(struct job *job, const char **witness)
{
    static const char *const names[] = {"OCL_ICD_DEBUG", "OCL_ICD_DEBUG_FORMAT", "OCL_ICD_DEBUG_FILE",
                                        "LD_PRELOAD", "ASAN_OPTIONS"};
    struct list changed = {.capacity = 0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        list_append(&changed, names[i]);
    struct list undoing = undoing_of(&changed);
    if (job_prepare(job) != EXIT_FINE)
        exit(EXIT_FAILED);
    *witness = path_join(job->folder, "witness.so");
    if (!is_unfit_for_preload(*witness) &&
        create_file(*witness, witness_library, witness_library_size, 0755) == 0)
        extend_variable("LD_PRELOAD", *witness, false);
    extend_variable("ASAN_OPTIONS", asan_option,
                    true); /* It otherwise refuses to start behind any preloaded library. */
    return undoing;
}

const char *inspect_command(struct patient *patient, char *const *command, bool stdout_is_taken)
{
    struct job job = {.command = command, .words = "discovery", .stdout_is_taken = stdout_is_taken};
    struct list words = {.capacity = 0};
    const char *witness;
    struct list undoing = prepare(&job, &witness), given = all_variables();
    int error = supervise(&job);
    const struct scene *scene = error ? NULL : choose_scene(&job);
    job_remove(&job);
    if (error)
        return keep_format("cannot run %s: %s", quoted(*command), strerror(error));
    for (char *const *word = command; *word; word++)
        list_append(&words, quoted(*word));
    patient->invocation = joined(&words, " ");
    patient->ending = job_ending(&job);
    if (scene) {
        take_variables(patient, scene, &given, &undoing, witness);
        enter_scene(patient, scene);
        return NULL;
    }
    change_variables(&undoing);
    add_remark(diagnose(&patient->diagnoses, WARNING, "no-discovery", *command,
                        "no process of it was seen to look for drivers, so its file is judged instead"),
               "It may have ended before its first OpenCL call. A setuid or static program cannot be "
               "watched, and nor can one "
               "that is started with an empty environment.");
    inspect_target(patient, *command);
    return NULL;
}

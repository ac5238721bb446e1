/* Which loader a program, a library or a Python environment really uses. */
#include "cli/doctor/target/target.h"
#include "cli/doctor/target/linux/loaders.h"
#include "cli/doctor/target/linux/surroundings.h"
#include "cli/linux/clashes.h"
#include "cli/linux/in_use.h"
#include "cli/linux/linking.h"
#include "cli/linux/owners.h"
#include "cli/linux/python.h"
#include "discover/library.h"
#include "os/linux/elf_file.h"

static struct diagnosis *note_missing_loader(struct patient *patient, const char *subject, const char *cause,
                                             const struct fix *fix)
{
    struct diagnosis *diagnosis = diagnose(&patient->diagnoses, PROBLEM, "no-loader", subject, cause);
    diagnosis->rank = RANK_TARGET;
    patient->lacks_loader = patient->target != NULL;
    give_fix(diagnosis, fix);
    diagnosis->attempt = "the doctor does not run the program to try it";
    diagnosis->may_bring_device = false;
    return diagnosis;
}

/* Clutch then lies where that loader did, and searches from there. */
static struct fix *fix_adopting(const char *environment, const char *loader)
{
    struct fix *fix = fix_untried(keep_format("%s adopt %s", own_command(), quoted(environment)));
    fix->obstacle = NULL;
    fix->loader = loader;
    return fix;
}

/* The first folder below site-packages, without auditwheel's ending. */
static const char *package_of(const char *loader)
{
    const char *start = strstr(loader, "-packages/");
    start = start ? start + strlen("-packages/") : path_leaf(path_folder(loader));
    return keep_span(start, strcspn(start, "./"));
}

static void inspect_environment(struct patient *patient, const char *environment)
{
    struct list loaders = wheels_loaders(environment);
    const char *loader, *lib = python_library_folder(environment), *shared = condas_loader(environment);
    patient->environment = environment;
    python_enter(environment);
    LIST_EACH (loader, &loaders)
        note_use(patient, keep_format("The wheel %s", package_of(loader)), loader, "its own copy",
                 fix_adopting(environment, loader));
    if (shared)
        note_use(patient, "The environment", shared, "from its lib", fix_adopting(environment, shared));
    else if (lib && conda_listing(environment, path_join(lib, CLUTCH_LIBRARY_NAME)))
        add_remark(note_missing_loader(patient, "The environment",
                                       "the loader that conda installed in its lib is missing",
                                       fix_adopting(environment, NULL)),
                   "Removing or upgrading Clutch 0.1.0 does that. For conda's own: conda install "
                   "--force-reinstall ocl-icd");
}

static void inspect_system(struct patient *patient)
{
    const char *loader = systems_loader();
    if (loader && !library_is_clutch(loader))
        note_use(patient, "An ordinary program", loader, "by the system's search", NULL)->is_systems = true;
}

static bool lists_folder_of(const char *list, const char *origin, const char *path)
{
    const char *folder = path_real(path_folder(path));
    for (struct span element; span_next(&list, ':', &element);) {
        const char *text = keep_span(element.start, element.length);
        if (starts_with(text, "$ORIGIN") || starts_with(text, "${ORIGIN}"))
            text = keep_format("%s%s", origin, text + strcspn(text, "/"));
        const char *real = path_real(text);
        if (real && folder && strcmp(real, folder) == 0)
            return true;
    }
    return false;
}

/* In the order in which the dynamic linker tries them. */
static const char *how_found(struct elf_file *elf, const char *file, const char *path)
{
    char list[4096];
    const char *origin = path_folder(file), *preload = system_variable("LD_PRELOAD");
    if (preload && strstr(preload, path_leaf(path)))
        return "by LD_PRELOAD";
    if (elf_dynamic_string(elf, DT_RPATH, 0, list, sizeof list) && lists_folder_of(list, origin, path))
        return "by its RPATH, which LD_LIBRARY_PATH cannot override";
    if (lists_folder_of(system_variable("LD_LIBRARY_PATH"), origin, path))
        return "by LD_LIBRARY_PATH";
    if (elf_dynamic_string(elf, DT_RUNPATH, 0, list, sizeof list) && lists_folder_of(list, origin, path))
        return "by its RUNPATH";
    return "by the system's search";
}

/* Gives the number of loaders. */
static unsigned inspect_links(struct patient *patient, struct elf_file *elf, const char *file, bool by_dlopen)
{
    struct list libraries = needed_libraries(file, by_dlopen ? CLUTCH_LIBRARY_NAME : NULL);
    const struct needed_library *library;
    unsigned count = 0;
    LIST_EACH (library, &libraries) {
        if (!soname_is_of_a_loader(library->name))
            continue;
        count++;
        if (!library->path) /* `clutch run` offers the loader only under its usual names. */
            note_missing_loader(
                patient, file,
                keep_format("it needs %s, which the dynamic linker does not find", library->name),
                has_word("libOpenCL.so " CLUTCH_LIBRARY_NAME, library->name) ? fix_running(patient) : NULL);
        else
            note_use(patient, file, library->path,
                     keep_format("%s%s", by_dlopen ? "only if it calls dlopen; " : "",
                                 how_found(elf, file, library->path)),
                     NULL);
    }
    return count;
}

static const char *inspect_file(struct patient *patient, const char *file)
{
    struct elf_file elf;
    struct os_library_file verdict;
    if (!elf_open(&elf, file, &verdict))
        return keep_format("%s %s", file, verdict.fault);
    file = path_real(file);
    os_library_inspect(file, &verdict);
    if (soname_is_of_a_loader(verdict.soname)) {
        note_use(patient, "A program that links this file", file, "itself", NULL);
    } else if (!inspect_links(patient, &elf, file, false) && !inspect_links(patient, &elf, file, true)) {
        note_missing_loader(patient, file, "it links no OpenCL loader, and would find none with dlopen",
                            fix_running(patient))
            ->severity = WARNING;
        patient->lacks_loader = false; /* It may open one by its path, or be linked statically. */
    }
    elf_close(&elf);
    return NULL;
}

/* Python has loaded the C++ runtime by the time that it calls OpenCL, although it does not link it. */
static void inspect_program(struct patient *patient, const char *file, const char *program)
{
    patient->program = program;
    patient->is_privileged = program == file && gains_rights(program);
    if (patient->is_privileged) {
        list_append(&patient->plan.words, "privileged");
        system_set_variable("LD_LIBRARY_PATH", NULL);
        system_set_variable("LD_PRELOAD", NULL);
    }
    /* A shell would take a script without a #! line for one of its own. */
    bool is_script = program != file && os_file_kind(file) == OS_REGULAR;
    if (!patient->invocation && *dynamic_linker_of(program))
        patient->invocation = is_script ? keep_format("%s %s", quoted(program), quoted(absolute(file)))
                                        : quoted(path_is_bare(program) ? absolute(program) : program);
    patient->libraries =
        needed_libraries(program, starts_with(path_leaf(program), "python") ? CXX_RUNTIME : NULL);
}

/* The program that would run, if the target is a script or an environment. */
static const char *program_of(const char *file)
{
    const char *program =
        os_file_kind(file) == OS_FOLDER ? path_join(file, "bin/python") : interpreter_of(file);
    if (!program && span_ends_with(span_of(file), ".py"))
        program = find_program("python") ? find_program("python") : find_program("python3");
    return program && os_file_kind(program) == OS_REGULAR ? program : file;
}

const char *inspect_target(struct patient *patient, const char *target)
{
    const char *file = !target ? python_current_environment()
                       : path_is_bare(target) && os_file_kind(target) == OS_MISSING ? find_program(target)
                                                                                    : target;
    if (target && (!file || os_file_kind(file) == OS_MISSING))
        return keep_format("there is no program, library or folder %s", quoted(target));
    if (!file) {
        inspect_system(patient);
        return NULL;
    }
    const char *program = program_of(file);
    const char *environment = python_environment_of(os_file_kind(file) == OS_FOLDER ? file : program);
    bool is_python =
        environment && (os_file_kind(file) == OS_FOLDER || starts_with(path_leaf(program), "python"));
    if (os_file_kind(program) == OS_REGULAR)
        inspect_program(patient, file, program);
    if (is_python)
        inspect_environment(patient, environment);
    else if (environment)
        python_enter(environment);
    if (!target && !patient->loader_uses.count)
        inspect_system(patient);
    const char *error =
        patient->loader_uses.count || !target || (is_python && os_file_kind(program) == OS_FOLDER)
            ? NULL
            : inspect_file(patient, program);
    if (error || !patient->program)
        return error;
    share_surroundings(patient);
    struct loader_use *use;
    LIST_EACH (use, &patient->loader_uses)
        use->fix = use->fix || use->is_systems ? use->fix : fix_running(patient);
    return NULL;
}

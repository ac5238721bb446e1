/* Which loader a program, a library or a Python environment really uses. */
#include "cli/doctor/doctor.h"
#include "cli/linux/clashes.h"
#include "cli/linux/linking.h"
#include "cli/linux/owners.h"
#include "cli/linux/python.h"
#include "discover/library.h"
#include "os/linux/elf_file.h"

static void note_use(struct checkup *checkup, const char *user, const char *path, const char *how,
                     const char *fix)
{
    struct loader_use *use = allocate(sizeof *use);
    *use = (struct loader_use){user, path, how, fix, .is_clutch = library_is_clutch(path)};
    list_append(&checkup->loader_uses, use);
    if (use->is_clutch && checkup->loader_uses.count == 1)
        checkup->plan.loader = absolute(path); /* whose folder is part of the search path */
}

/* The first folder below site-packages, without auditwheel's ending. */
static const char *package_of(const char *loader)
{
    const char *start = strstr(loader, "-packages/");
    start = start ? start + strlen("-packages/") : path_leaf(path_folder(loader));
    return keep_span(start, strcspn(start, "./"));
}

/* The loader in lib is what conda's packages link. In a venv, only a program that asks for it gets it. */
static void inspect_environment(struct checkup *checkup, const char *environment)
{
    struct list loaders = python_loaders(environment);
    const char *loader, *lib = python_library_folder(environment);
    const char *fix = keep_format("clutch adopt %s", quoted(environment));
    const char *shared = lib ? path_real(path_join(lib, CLUTCH_LIBRARY_NAME)) : NULL;
    checkup->environment = environment;
    python_enter(environment);
    LIST_EACH (loader, &loaders)
        if (!lib || strcmp(path_folder(loader), lib) != 0)
            note_use(checkup, keep_format("The wheel %s", package_of(loader)), loader, "its own copy", fix);
    if (shared && os_file_kind(path_join(environment, "conda-meta")) == OS_FOLDER)
        note_use(checkup, "The environment", shared, "from its lib", fix);
    else if (lib && conda_listing(environment, path_join(lib, CLUTCH_LIBRARY_NAME)))
        diagnose(checkup, PROBLEM, "no-loader", "The environment",
                 "the loader that conda installed in its lib is missing", fix)
            ->remark = "Removing or upgrading Clutch 0.1.0 does that. For conda's own: conda install "
                       "--force-reinstall ocl-icd";
}

static void inspect_system(struct checkup *checkup)
{
    struct list libraries = needed_libraries(system_own_program(), CLUTCH_LIBRARY_NAME);
    const char *loader = needed_path(&libraries, CLUTCH_LIBRARY_NAME);
    if (!loader || library_is_clutch(loader))
        return;
    note_use(checkup, "An ordinary program", loader, "by the system's search", "clutch run -- PROGRAM");
    ((struct loader_use *)list_at(&checkup->loader_uses, checkup->loader_uses.count - 1))->is_systems = true;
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
static unsigned inspect_links(struct checkup *checkup, struct elf_file *elf, const char *file, bool by_dlopen)
{
    struct list libraries = needed_libraries(file, by_dlopen ? CLUTCH_LIBRARY_NAME : NULL);
    const struct needed_library *library;
    const char *fix = keep_format("clutch run -- %s", *dynamic_linker_of(file) ? quoted(file) : "PROGRAM");
    unsigned count = 0;
    LIST_EACH (library, &libraries) {
        if (!soname_is_of_a_loader(library->name))
            continue;
        count++;
        if (!library->path)
            diagnose(checkup, PROBLEM, "no-loader", file,
                     keep_format("it needs %s, which the dynamic linker does not find", library->name), fix);
        else
            note_use(checkup, file, library->path,
                     keep_format("%s%s", by_dlopen ? "only if it calls dlopen; " : "",
                                 how_found(elf, file, library->path)),
                     fix);
    }
    return count;
}

static const char *inspect_file(struct checkup *checkup, const char *file)
{
    struct elf_file elf;
    struct os_library_file verdict;
    if (!elf_open(&elf, file, &verdict))
        return keep_format("%s %s", file, verdict.fault);
    file = path_real(file);
    os_library_inspect(file, &verdict);
    if (soname_is_of_a_loader(verdict.soname))
        note_use(checkup, "A program that links this file", file, "itself", "clutch run -- PROGRAM");
    else if (!inspect_links(checkup, &elf, file, false) && !inspect_links(checkup, &elf, file, true))
        diagnose(checkup, WARNING, "no-loader", file,
                 "it links no OpenCL loader, and would find none with dlopen",
                 keep_format("clutch run -- %s", quoted(file)));
    elf_close(&elf);
    return NULL;
}

/* The drivers are tried beside those of the program's libraries that they would have to share. Python has
 * loaded the C++ runtime by the time that it calls OpenCL, although it does not link it. */
static void share_libraries(struct checkup *checkup, const char *program)
{
    struct list libraries =
        needed_libraries(program, starts_with(path_leaf(program), "python") ? CXX_RUNTIME : NULL);
    const char *library;
    checkup->program = program;
    checkup->in_drivers_way = libraries_in_drivers_way(&libraries, checkup->plan.loader);
    LIST_EACH (library, &checkup->in_drivers_way)
        if (!strpbrk(library, ": "))
            extend_variable("LD_PRELOAD", library, false);
}

bool diagnose_clash(struct checkup *checkup, const struct seen_record *driver)
{
    const char *preloaded = system_variable("LD_PRELOAD"), *library;
    if (!checkup->in_drivers_way.count || !preloaded)
        return false;
    preloaded = keep_string(preloaded);
    system_set_variable("LD_PRELOAD", NULL);
    struct survey alone = survey_only(&checkup->plan, false, driver, NULL);
    struct list needs = needed_libraries(driver->file, NULL), theirs = {.capacity = 0}, own = {.capacity = 0};
    system_set_variable("LD_PRELOAD", preloaded);
    const struct seen_record *again = survey_record(&alone, driver->id);
    bool is_runtime = false;
    LIST_EACH (library, &checkup->in_drivers_way) {
        const char *drivers_own = needed_path(&needs, path_leaf(library));
        if (!drivers_own || os_file_stamp(drivers_own) == os_file_stamp(library))
            continue;
        list_append(&theirs, library);
        list_append(&own, drivers_own);
        is_runtime |=
            has_word(CXX_RUNTIME, path_leaf(library)) && strstr(driver->record.reason, path_leaf(library));
    }
    if (!again || !again->device_count || !own.count)
        return false;
    checkup->has_curable_driver = true;
    diagnose(
        checkup, PROBLEM, "conflict", record_label(&driver->record),
        keep_format(
            "it works alone, and fails in %s, which has loaded %s in place of the driver's own. Then %s",
            checkup->program, joined(&theirs, " and "), driver->record.reason),
        keep_format("%s %s",
                    is_runtime ? "clutch run --" : keep_format("LD_PRELOAD=%s", quoted(joined(&own, ":"))),
                    *dynamic_linker_of(checkup->program) ? quoted(checkup->program) : "PROGRAM"));
    return true;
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

const char *inspect_target(struct checkup *checkup, const char *target)
{
    const char *file = !target ? python_current_environment()
                       : path_is_bare(target) && os_file_kind(target) == OS_MISSING ? find_program(target)
                                                                                    : target;
    if (target && (!file || os_file_kind(file) == OS_MISSING))
        return keep_format("there is no program, library or folder %s", quoted(target));
    if (!file) {
        inspect_system(checkup);
        return NULL;
    }
    const char *program = program_of(file);
    const char *environment = python_environment_of(os_file_kind(file) == OS_FOLDER ? file : program);
    bool is_python =
        environment && (os_file_kind(file) == OS_FOLDER || starts_with(path_leaf(program), "python"));
    if (is_python)
        inspect_environment(checkup, environment);
    else if (environment)
        python_enter(environment);
    if (!target && !checkup->loader_uses.count)
        inspect_system(checkup);
    const char *error =
        checkup->loader_uses.count || !target || (is_python && os_file_kind(program) == OS_FOLDER)
            ? NULL
            : inspect_file(checkup, program);
    if (!error && os_file_kind(program) == OS_REGULAR)
        share_libraries(checkup, program);
    return error;
}

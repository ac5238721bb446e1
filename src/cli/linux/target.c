/* Which loader a program, a library or a Python environment really uses. */
#include "cli/doctor/doctor.h"
#include "cli/linux/linking.h"
#include "cli/linux/python.h"
#include "discover/library.h"
#include "os/linux/elf_file.h"

static void note_use(struct checkup *checkup, const char *user, const char *path, const char *how,
                     const char *fix)
{
    struct loader_use *use = allocate(sizeof *use);
    *use = (struct loader_use){user, path, how, library_is_clutch(path)};
    list_append(&checkup->loader_uses, use);
    if (use->is_clutch && checkup->loader_uses.count == 1)
        checkup->plan.loader = absolute(path); /* whose folder is part of the search path */
    else if (!use->is_clutch)
        diagnose(
            checkup, WARNING, "other-loader", user,
            keep_format(
                "it uses %s, a loader that does not search as this report does, and may find other drivers",
                path),
            fix);
}

static void inspect_environment(struct checkup *checkup, const char *environment)
{
    struct list loaders = python_loaders(environment);
    const char *loader;
    python_enter(environment);
    LIST_EACH (loader, &loaders) {
        const char *folder = path_folder(loader);
        const char *package =
            path_leaf(strcmp(path_leaf(folder), ".libs") == 0 ? path_folder(folder) : folder);
        note_use(checkup, keep_format("The wheel %.*s", (int)strcspn(package, "."), package), loader,
                 "its own copy", keep_format("clutch adopt %s", quoted(environment)));
    }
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
    const char *fix = keep_format("clutch run -- %s  # or whatever program uses it", quoted(file));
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

const char *inspect_target(struct checkup *checkup, const char *target)
{
    const char *file =
        target && path_is_bare(target) && os_file_kind(target) == OS_MISSING ? find_program(target) : target;
    if (target && (!file || os_file_kind(file) == OS_MISSING))
        return keep_format("there is no program, library or folder %s", quoted(target));
    const char *interpreter = file && os_file_kind(file) == OS_REGULAR ? interpreter_of(file) : NULL;
    file = interpreter ? interpreter : file;
    const char *environment = file ? python_environment_of(file) : python_current_environment();
    if (environment)
        inspect_environment(checkup, environment);
    if (!file || checkup->loader_uses.count || (environment && os_file_kind(file) == OS_FOLDER))
        return NULL;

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

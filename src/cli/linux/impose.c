/* Makes a program use this loader, with the drivers that it had, and changes nothing else about it. */
#include "cli/drivers.h"
#include "cli/linux/clashes.h"
#include "cli/linux/linking.h"
#include "cli/linux/python.h"
#include "cli/linux/run_folder.h"
#include "os/linux/elf_file.h"

enum { DEEPEST_SCRIPT = 4 };

static bool uses_musl(const char *program)
{
    return strstr(dynamic_linker_of(program), "musl") != NULL;
}

/* Why nothing can be preloaded into the program, or NULL. What cannot be judged is left to the system. */
static const char *obstacle_in(const char *program)
{
    struct elf_file elf;
    struct os_library_file verdict;
    elf_segment interpreter;
    char soname[128];
    if (gains_rights(program))
        return "starts with rights of its own (setuid, setgid or capabilities), and so ignores LD_PRELOAD";
    if (!elf_open(&elf, program, &verdict))
        return verdict.state == OS_LIBRARY_OTHER_MACHINE || verdict.state == OS_LIBRARY_OTHER_WORD_SIZE
                   ? "is built for another processor or word size than this Clutch"
                   : NULL;
    bool has_interpreter = elf_find_segment(&elf, PT_INTERP, &interpreter);
    bool is_dynamic_linker =
        !has_interpreter && elf_dynamic_string(&elf, DT_SONAME, 0, soname, sizeof soname);
    elf_close(&elf);
    if (!has_interpreter)
        return is_dynamic_linker ? NULL : "is linked statically";
    return uses_musl(program) != uses_musl(system_own_program())
               ? "is built for another C library than this Clutch"
               : NULL;
}

/* Takes out what an enclosing `clutch run` put in, which would otherwise come first. */
static struct list elements_of(const char *variable, const char *separators)
{
    struct list elements = {.capacity = 0};
    for (const char *rest = system_variable(variable); rest;) {
        const char *element = keep_span(rest, strcspn(rest, separators));
        rest = rest[strlen(element)] ? rest + strlen(element) + 1 : NULL;
        if (!is_in_run_folder(element))
            list_append(&elements, element);
    }
    return elements;
}

static void set_list(const char *variable, const struct list *elements)
{
    system_set_variable(variable, elements->count ? joined(elements, ":") : NULL);
}

/* conda's loader searches only its environment, unless a link there leads to the system's folder. The
 * system's drivers are then new to the program, and a GPU among them must not take the place of its first
 * platform. */
static void keep_order_of(const char *prefix)
{
    const char *vendors = path_join(prefix, "etc/OpenCL/vendors"), *name;
    struct list names = folder_names(vendors);
    bool sees_only_its_own = os_file_kind(path_join(prefix, "conda-meta")) == OS_FOLDER;
    LIST_EACH (name, &names)
        sees_only_its_own &= os_file_kind(path_join(vendors, name)) != OS_FOLDER;
    if (sees_only_its_own && !system_variable("OCL_ICD_PLATFORM_SORT"))
        system_set_variable("OCL_ICD_PLATFORM_SORT", "extra");
}

/* A program whose loader lies in a prefix or in a bundle had the drivers that lie there. */
static void keep_drivers_of(const char *loader)
{
    const char *real = path_real(loader), *folder = real ? path_folder(real) : NULL;
    if (!real || os_is_system_library_folder(folder) || os_file_stamp(real) == os_file_stamp(own_loader()))
        return;
    add_vendors_folder(path_join(path_folder(folder), "etc/OpenCL/vendors"), real, false);
    if (library_is_clutch(real)) {
        add_vendors_folder(folder, real, false);
        add_vendors_folder(path_join(folder, "icd-vendors"), real, false);
    } else {
        keep_order_of(path_folder(folder));
    }
}

static void keep_drivers(const char *command, const char *program, const struct list *libraries)
{
    const char *displaced = needed_path(libraries, CLUTCH_LIBRARY_NAME),
               *current = python_current_environment();
    const char *environment = python_environment_of(program);
    if (!environment)
        environment = python_environment_of(command);
    if (displaced)
        keep_drivers_of(displaced);
    if (environment)
        add_vendors_folder(path_join(environment, "etc/OpenCL/vendors"), environment, false);
    if (current)
        add_vendors_folder(path_join(current, "etc/OpenCL/vendors"), current, true);
}

/* What the user preloads stays in front, since it may be a tool that wraps OpenCL; but another loader does
 * not. */
static void preload(const struct list *ours, const struct list *users)
{
    struct list all = {.capacity = 0};
    const char *element;
    size_t in_front = 0;
    while ((element = list_at(users, in_front)) && !library_is_loader(element) &&
           !(path_is_bare(element) && starts_with(element, "libOpenCL.")))
        list_append(&all, list_at(users, in_front++));
    LIST_EACH (element, ours)
        list_append(&all, element);
    while ((element = list_at(users, in_front++)))
        list_append(&all, element);
    set_list("LD_PRELOAD", &all);
    /* AddressSanitizer otherwise refuses to start behind any preloaded library. */
    extend_variable("ASAN_OPTIONS", "verify_asan_link_order=0", true);
}

/* The search path alone would lose to a program's RPATH, and to the renamed loader of a wheel. */
static const char *put_in_place(const struct list *runtime, const struct list *users_preloads)
{
    struct list libraries = {.capacity = 0};
    struct run_folder folder;
    const char *library;
    list_append(&libraries, own_loader());
    LIST_EACH (library, runtime)
        list_append(&libraries, library);
    if (run_folder_get(&folder, &libraries)) {
        extend_variable("LD_LIBRARY_PATH", folder.path, true);
        preload(&folder.preloads, users_preloads);
        return NULL;
    }
    LIST_EACH (library, &libraries)
        if (is_unfit_for_preload(library))
            return keep_format(
                "%s cannot be preloaded, because of a colon, a blank or a $ in its path, and there is no "
                "folder in which to link to it; set TMPDIR to one that you can write",
                library);
    fail("note: no folder can be written, so a program that opens libOpenCL.so by that name may miss Clutch");
    preload(&libraries, users_preloads);
    return NULL;
}

const char *impose_loader(const char *command)
{
    const char *fault = own_loader_fault(), *file = path_is_bare(command) ? find_program(command) : command;
    file = file ? file : "";
    const char *obstacle = interpreter_of(file) ? NULL : obstacle_in(file), *program = file;
    if (fault)
        return fault;
    if (obstacle)
        return keep_format(
            "Clutch cannot take effect in %s, which %s. If it only starts other programs, put `env` "
            "before it",
            file, obstacle);
    for (int depth = 0; depth < DEEPEST_SCRIPT && interpreter_of(program); depth++)
        program = interpreter_of(program);

    struct list preloads = elements_of("LD_PRELOAD", ": "), folders = elements_of("LD_LIBRARY_PATH", ":");
    set_list("LD_PRELOAD", &preloads);
    set_list("LD_LIBRARY_PATH", &folders);
    struct list libraries = needed_libraries(program, CLUTCH_LIBRARY_NAME " " CXX_RUNTIME);
    keep_drivers(file, program, &libraries);
    struct list runtime = newer_runtime(&libraries, own_loader());
    return put_in_place(&runtime, &preloads);
}

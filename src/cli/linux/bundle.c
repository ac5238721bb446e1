/* clutch bundle. A bundle holds:
 *
 *   bin/clutch, lib/libOpenCL.so.1
 *   lib/icd-vendors/NAME.icd and NAME/   a driver with its libraries, laid out as below its prefix
 *   libexec/                             a linker for pocl, and empty archives for it to find
 *   clutch-bundle.txt                    lines of "VARIABLE FOLDER", for what no relative path reaches */
#include "cli/commands/commands.h"
#include "cli/examine/survey.h"
#include "cli/linux/files.h"
#include "cli/linux/linking.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static const char manifest_name[] = "clutch-bundle.txt", manifest_start[] = "# Clutch bundle, format 1\n";

static const char *root;
static struct text manifest;

static void check(int error, const char *path)
{
    if (error)
        exit(fail("cannot write %s: %s; the bundle is incomplete", path_join(root, path), strerror(error)));
}

/* `to` is relative to the bundle, here and below. */
static void copy_in(const char *from, const char *to)
{
    check(copy_file(from, path_join(root, to)), to);
}

static void write_in(const char *to, const char *content)
{
    const char *path = path_join(root, to);
    check(os_make_folders(path_folder(path)), to);
    check(os_write_file(path, content, strlen(content), false), to);
}

static void link_in(const char *target, const char *to)
{
    if (strcmp(target, path_leaf(to)) != 0 && symlink(target, path_join(root, to)) != 0 && errno != EEXIST)
        check(errno, to);
}

static void copy_folder(const char *from, const char *to)
{
    struct list pending = {.capacity = 0};
    const char *part, *name;
    list_append(&pending, ".");
    LIST_EACH (part, &pending) {
        struct list names = folder_names(path_join(from, part));
        LIST_EACH (name, &names) {
            const char *inner = path_join(part, name);
            if (os_file_kind(path_join(from, inner)) == OS_FOLDER)
                list_append(&pending, inner);
            else if (os_file_kind(path_join(from, inner)) == OS_REGULAR)
                copy_in(path_join(from, inner), path_join(to, inner));
        }
    }
}

/* The C library must be the host's, and the loader ours. */
static bool is_left_to_host(const char *name)
{
    return any_glob_matches(
        "libc.so*, libm.so*, libmvec.so*, libdl.so*, libpthread.so*, librt.so*, libutil.so*, "
        "libresolv.so*, ld-*, libc.musl*, libOpenCL.so*, libpocl*",
        name);
}

static void copy_needs(const char *file, const char *folder, bool needs_all)
{
    struct list libraries = needed_libraries(file, NULL);
    const struct needed_library *library;
    LIST_EACH (library, &libraries) {
        const char *to = path_join(folder, library->name);
        if (is_left_to_host(library->name) || os_file_kind(path_join(root, to)) != OS_MISSING)
            continue;
        if (library->path)
            copy_in(library->path, to);
        else if (needs_all)
            exit(fail("%s needs %s, which is not found; the bundle is incomplete", file, library->name));
    }
}

/* clang looks for TRIPLE-ld before ld, and conda's knows no other. The bitcode's name has the triple. */
static const char *linker_name(const char *share)
{
    struct list names = folder_names(share);
    const char *name;
    LIST_EACH (name, &names)
        if (starts_with(name, "kernel-") && strstr(name, "-linux-gnu"))
            return keep_format("%.*s-linux-gnu-ld",
                               (int)(strstr(name, "-linux-gnu") - name - (int)strlen("kernel-")),
                               name + strlen("kernel-"));
    return "ld";
}

static void add_linker(const char *share, const char *library_folder)
{
    /* clang asks for these, and pocl's kernels use nothing in them. */
    static const char *const archives[] = {"libc.a", "libm.a", "libgcc.a", "libgcc_s.a"};
    const char *name = linker_name(share),
               *linker = find_program("ld") ? find_program("ld") : find_program(name);
    if (!linker)
        exit(fail("pocl needs a linker, and there is no ld on PATH; the bundle is incomplete"));
    copy_in(linker, "libexec/ld");
    copy_needs(linker, library_folder, true);
    link_in("ld", path_join("libexec", name));
    for (size_t i = 0; i < COUNT_OF(archives); i++)
        write_in(path_join("libexec/lib", archives[i]), "!<arch>\n");
    text_add(&manifest, "PATH libexec\nLIBRARY_PATH libexec/lib\n");
}

/* pocl finds its headers and bitcode by a relative path, so its library must lie as deep as before. */
static const char *pocl_share(const char *library, const char **library_folder)
{
    const char *folder = path_folder(library), *prefix = path_folder(folder);
    *library_folder = "lib";
    if (!starts_with(path_leaf(library), "libpocl") ||
        os_file_kind(path_join(prefix, "share/pocl")) != OS_FOLDER) {
        prefix = path_folder(prefix);
        *library_folder = path_join("lib", path_leaf(folder));
    }
    if (starts_with(path_leaf(library), "libpocl") &&
        os_file_kind(path_join(prefix, "share/pocl")) == OS_FOLDER)
        return path_join(prefix, "share/pocl");
    *library_folder = "lib";
    return NULL;
}

static void add_driver(const struct seen_record *driver)
{
    const char *library = path_real(driver->file), *name = driver->record.name, *inner;
    const char *share = pocl_share(library, &inner);
    const char *home = path_join("lib/icd-vendors", name), *folder = path_join(home, inner);
    struct os_library_file file;
    os_library_inspect(library, &file);
    copy_in(library, path_join(folder, path_leaf(library)));
    if (*file.soname)
        link_in(path_leaf(library), path_join(folder, path_leaf(file.soname)));
    copy_needs(library, folder, true);
    write_in(keep_format("%s.icd", home), keep_format("%s/%s/%s\n", name, inner, path_leaf(library)));
    text_format(&manifest, "LD_LIBRARY_PATH %s\n", folder);
    printf("Added %s, from %s\n", printable(name), printable(library));
    if (!share) {
        printf("  with the libraries that it links. What it opens by itself is not known, and not copied.\n");
        return;
    }
    const char *modules = path_join(path_folder(library), "pocl"), *module;
    struct list names = folder_names(modules);
    copy_folder(share, path_join(home, "share/pocl"));
    copy_folder(modules, path_join(folder, "pocl"));
    LIST_EACH (module, &names)
        copy_needs(path_join(modules, module), folder, false); /* some are for hardware that is absent */
    add_linker(share, folder);
}

/* A name from the search path, a library or an .icd file. */
static const struct seen_record *find_driver(const char *wanted)
{
    const struct survey_plan plan = {.loader = own_loader(), .limit_s = DEFAULT_LIMIT_S};
    bool is_file = !path_is_bare(wanted) || os_file_kind(wanted) == OS_REGULAR;
    const char *vendors =
        keep_string(system_variable("OCL_ICD_VENDORS") ? system_variable("OCL_ICD_VENDORS") : "");
    system_set_variable("OCL_ICD_SELECT", is_file ? NULL : wanted);
    system_set_variable("OCL_ICD_VENDORS", is_file ? absolute(wanted) : vendors);
    struct survey survey = survey_take(&plan);
    system_set_variable("OCL_ICD_VENDORS", vendors);
    const struct seen_record *seen;
    const char *reason = survey.failure ? survey.failure : "no driver on the search path has that name";
    LIST_EACH (seen, &survey.records) {
        if (seen->record.kind != CLUTCH_KIND_DRIVER ||
            (is_file && strcmp(seen->record.origin, "OCL_ICD_VENDORS") != 0))
            continue;
        if (seen->record.verdict == CLUTCH_LOADED && path_real(seen->file))
            return seen;
        reason = seen->record.is_problem ? seen->record.reason : reason;
    }
    exit(fail("cannot bundle %s: %s", wanted, reason));
}

static int command_bundle(char **arguments)
{
    if (!*arguments || **arguments == '-')
        return usage_error("bundle needs a folder");
    root = absolute(*arguments++);
    struct list present = folder_names(root);
    if (os_file_kind(root) != OS_MISSING && (os_file_kind(root) != OS_FOLDER || present.count))
        return fail("%s exists, and is not an empty folder", root);
    struct list drivers = {.capacity = 0};
    const struct seen_record *driver;
    if (!*arguments)
        list_append(&drivers, find_driver("pocl"));
    for (; *arguments; arguments++)
        list_append(&drivers, find_driver(*arguments));

    text_init(&manifest);
    text_add(&manifest, manifest_start);
    copy_in(system_own_program(), "bin/clutch");
    copy_in(own_loader(), "lib/" CLUTCH_LIBRARY_NAME);
    link_in(CLUTCH_LIBRARY_NAME, "lib/libOpenCL.so");
    LIST_EACH (driver, &drivers)
        add_driver(driver);
    write_in(manifest_name, keep_text(&manifest));
    printf("Run programs with: %s run -- COMMAND\n", printable(quoted(path_join(root, "bin/clutch"))));
    return EXIT_FINE;
}

void enter_bundle(void)
{
    enum { LARGEST_MANIFEST = 1024 * 1024 };
    const char *folder = path_folder(path_folder(system_own_program()));
    struct text content;
    struct span line;
    text_init(&content);
    os_read_file(path_join(folder, manifest_name), LARGEST_MANIFEST, &content);
    /* Empty archives would break a real compiler's links, and where there is one, they are not needed. */
    bool has_compiler = content.length && (find_program("cc") || find_program("gcc"));
    for (const char *rest = keep_text(&content); span_next(&rest, '\n', &line);) {
        const char *blank = memchr(line.start, ' ', line.length);
        if (!blank || line.start[0] == '#' || (has_compiler && starts_with(line.start, "LIBRARY_PATH ")))
            continue;
        const char *variable = keep_span(line.start, (size_t)(blank - line.start));
        if (strcmp(variable, "PATH") == 0 && !system_variable("PATH"))
            system_set_variable("PATH", "/usr/bin:/bin");
        extend_variable(variable, path_join(folder, keep_span(blank + 1, line.length - strlen(variable) - 1)),
                        false);
    }
}

const struct command bundle_command = {
    "bundle", command_bundle, "DIR [DRIVER...]",
    "Make a folder that can be moved, with the loader and the drivers (default: pocl).",
    "clutch bundle ./opencl pocl"};

/* Copies a driver into a bundle. Its libraries get private names, so that they do not replace those of the
 * program or of the host's drivers. The driver keeps its own name, by which the
 * loader knows another build of it. */
#include "cli/bundle/linux/bundle.h"

#include "base/index.h"
#include "cli/linux/files.h"
#include "cli/linux/linking.h"

#include <stdlib.h>
#include <unistd.h>

/* The library that is built from packaging/bundle/glue.c. */
extern const unsigned char bundle_glue[];
extern const size_t bundle_glue_size;

/* Libraries that are copied into one folder, to be used together. */
struct private_set {
    struct list names, paths;
    const char *folder, *tag;
};

/* These must match the host's kernel driver, or are the bundle's own. */
static bool is_left_out(const char *name)
{
    return is_part_of_c_library(name) ||
           any_glob_matches("libcuda.so*, libnvidia-*, libOpenCL.so*, libpocl*", name);
}

/* Gives the name of one that is not found, and then adds none; otherwise NULL. */
static const char *add_needs(struct private_set *set, const char *file)
{
    struct list libraries = needed_libraries(file, NULL);
    const struct needed_library *library;
    LIST_EACH (library, &libraries)
        if (!library->path && !is_left_out(library->name))
            return library->name;
    LIST_EACH (library, &libraries) {
        if (!is_left_out(library->name) && !has_string(&set->names, library->name)) {
            list_append(&set->names, library->name);
            list_append(&set->paths, library->path);
        }
    }
    return NULL;
}

static void add_all_needs(struct private_set *set, const char *file)
{
    const char *missing = add_needs(set, file);
    if (missing)
        exit(fail("%s needs %s, which is not found; no bundle was made", file, missing));
}

/* The start of a library holds its layout and its build id, and so tells builds apart. */
static uint64_t hash_start(uint64_t hash, const char *path)
{
    char start[4096];
    FILE *file = fopen(path, "re");
    hash = hash_bytes(hash, start, file ? fread(start, 1, sizeof start, file) : 0);
    if (file)
        fclose(file);
    return hash;
}

/* The tag comes from the content, so the same files give the same bundle, and other files other names. */
static struct elf_changes copy_set(struct private_set *set, const char *user, bool has_glue)
{
    uint64_t hash = hash_start(hash_bytes(HASH_SEED, bundle_glue, bundle_glue_size), user);
    const char *path;
    LIST_EACH (path, &set->paths)
        hash = hash_start(hash, path);
    set->tag = keep_format("%08lx", (unsigned long)(hash >> 32));
    struct elf_changes changes = {.tag = set->tag,
                                  .private_libraries = &set->names,
                                  .run_path = "$ORIGIN",
                                  .glue = has_glue ? private_name("libclutch-glue.so", set->tag) : NULL};
    LIST_EACH (path, &set->paths) {
        struct elf_changes own = changes;
        own.soname = private_name(list_at(&set->names, path_at), set->tag);
        if (starts_with(own.soname, "libclutch-glue")) /* in a driver that comes from another bundle */
            own.glue = NULL;
        draft_rewrite(path, path_join(set->folder, own.soname), &own);
    }
    return changes;
}

static void write_glue(const char *to, const char *soname)
{
    const struct list none = {.capacity = 0};
    const struct elf_changes changes = {
        .tag = "", .private_libraries = &none, .soname = soname, .run_path = "$ORIGIN"};
    draft_write("glue", bundle_glue, bundle_glue_size);
    draft_rewrite(draft_path("glue"), to, &changes);
    unlink(draft_path("glue"));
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

static const char *find_linker(const char *share, const char *name)
{
    const char *candidates[] = {path_join(share, keep_format("../../bin/%s", name)), find_program("ld.bfd"),
                                find_program("ld"), find_program(name),
                                path_join(path_folder(system_own_program()), "../libexec/ld")};
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (candidates[i] && os_file_kind(candidates[i]) == OS_REGULAR && !interpreter_of(candidates[i]))
            return candidates[i];
    exit(fail("pocl needs a linker, and there is no ld on PATH; no bundle was made"));
}

static void add_linker(const char *share, const char *pocl_soname)
{
    /* clang asks for these, and pocl's kernels use nothing in them that the process lacks. */
    static const char *const archives[] = {"libc.a", "libgcc.a", "libgcc_s.a"};
    static const char empty_archive[] = "!<arch>\n";
    const char *name = linker_name(share), *linker = find_linker(share, name);
    if (!name_exists(draft_path("libexec/ld"))) {
        struct private_set set = {.folder = "libexec/lib"};
        add_all_needs(&set, linker);
        struct elf_changes changes = copy_set(&set, linker, false);
        changes.run_path = "$ORIGIN/lib";
        draft_rewrite(linker, "libexec/ld", &changes);
        for (size_t i = 0; i < COUNT_OF(archives); i++)
            draft_write(path_join(set.folder, archives[i]), empty_archive, strlen(empty_archive));
        /* A kernel may call the host's libm, or pocl. Any library of that name makes the linker note the
         * need. */
        write_glue(path_join(set.folder, "libm.so"), "libm.so.6");
        write_glue(path_join(set.folder, "libpocl.so"), pocl_soname);
    }
    draft_link("ld", path_join("libexec", name));
}

/* pocl finds its headers and bitcode by a relative path, so its library must lie as deep as before. Gives the
 * folder that holds them, or NULL if the library is not pocl. */
static const char *pocl_share(const char *library, const char **library_folder)
{
    const char *folder = path_folder(library);
    const char *near = path_join(path_folder(folder), "share/pocl"),
               *far = path_join(path_folder(path_folder(folder)), "share/pocl");
    bool is_near = os_file_kind(near) == OS_FOLDER;
    *library_folder = "lib";
    if (!starts_with(path_leaf(library), "libpocl") || (!is_near && os_file_kind(far) != OS_FOLDER))
        return NULL;
    if (!is_near)
        *library_folder = path_join("lib", path_leaf(folder));
    return is_near ? near : far;
}

/* A module whose libraries are missing is for hardware that this machine lacks. */
static struct list usable_modules(struct private_set *set, const char *folder)
{
    struct list usable = {.capacity = 0}, names = files_below(folder, NULL);
    const char *name;
    LIST_EACH (name, &names) {
        const char *missing = add_needs(set, path_join(folder, name));
        if (missing)
            printf("  without %s, which needs %s\n", printable(name), printable(missing));
        else
            list_append(&usable, name);
    }
    return usable;
}

static void add_share(const char *share, const char *home)
{
    struct list files = files_below(share, NULL);
    const char *file;
    LIST_EACH (file, &files)
        if (os_file_kind(path_join(share, file)) == OS_REGULAR)
            draft_copy(path_join(share, file), keep_format("%s/share/pocl/%s", home, file));
}

void bundle_add_driver(const struct seen_record *driver, const char *name, bool is_fallback)
{
    const char *library = path_real(driver->file), *leaf = path_leaf(library), *inner, *module;
    const char *share = pocl_share(library, &inner), *home = path_join("lib/icd-vendors", name);
    const char *module_folder = path_join(path_folder(library), "pocl");
    const bool is_pocl = starts_with(leaf, "libpocl");
    struct private_set set = {.folder = path_join(home, inner)};
    struct list modules = {.capacity = 0};
    struct os_library_file file;
    printf("Adding %s, from %s\n", printable(name), printable(library));
    if (is_pocl)
        modules = usable_modules(&set, module_folder);
    else
        printf("  with the libraries that it links. What it opens by itself is not known, and not copied.\n");
    add_all_needs(&set, library);

    struct elf_changes changes = copy_set(&set, library, is_pocl);
    draft_rewrite(library, path_join(set.folder, leaf), &changes);
    os_library_inspect(library, &file);
    if (*file.soname)
        draft_link(leaf, path_join(set.folder, path_leaf(file.soname)));
    changes.run_path = "$ORIGIN:$ORIGIN/..";
    LIST_EACH (module, &modules)
        draft_rewrite(path_join(module_folder, module), keep_format("%s/pocl/%s", set.folder, module),
                      &changes);
    if (share)
        add_share(share, home);
    if (is_pocl) {
        write_glue(path_join(set.folder, changes.glue), changes.glue);
        add_linker(share ? share : path_folder(library), *file.soname ? file.soname : leaf);
    }
    const char *icd = keep_format("%s.icd", home);
    const char *text =
        keep_format("%s%s/%s/%s\n", is_fallback ? "# clutch: fallback\n" : "", name, inner, leaf);
    draft_write(icd, text, strlen(text));
}

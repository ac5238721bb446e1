#include "cli/bundle/linux/bundle.h"

#include "cli/linux/files.h"
#include "cli/linux/linking.h"
#include "cli/linux/owners.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static const char inner_draft[] = ".clutch-draft";

static const char *destination, *draft;
static struct list copies, sources; /* paths in the bundle, and the struct owner of each */

static void check(int error, const char *to)
{
    if (is_signal_waiting() && !error)
        exit(fail("interrupted; no bundle was made"));
    if (error)
        exit(fail("cannot write %s: %s; no bundle was made", *to ? path_join(destination, to) : destination,
                  strerror(error)));
}

static void discard(void)
{
    if (draft)
        remove_tree(draft);
    release_signals();
}

static bool is_vacant(void)
{
    struct list names = folder_names(destination);
    return !name_exists(destination) ||
           (os_file_kind(destination) == OS_FOLDER &&
            (!names.count || (names.count == 1 && strcmp(list_at(&names, 0), inner_draft) == 0)));
}

/* A rename can take the place of an empty folder, but not of a mount point, and it would leave a shell that
 * is in the folder in one that no longer exists. */
static bool can_be_replaced(void)
{
    struct stat folder, parent;
    const char *working = system_working_folder();
    return stat(destination, &folder) != 0 ||
           (stat(path_folder(destination), &parent) == 0 && folder.st_dev == parent.st_dev &&
            folder.st_uid == geteuid() && access(path_folder(destination), W_OK) == 0 &&
            !name_exists(path_join(destination, inner_draft)) &&
            !(working && strcmp(working, destination) == 0));
}

static const char *without_links(const char *path)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    path = absolute(keep_span(path, length));
    return path_real(path) ? path_real(path) : path;
}

/* A draft that a killed command left is found by its name, and known to be abandoned by its lock. */
void draft_open(const char *wanted)
{
    destination = without_links(wanted);
    if (!is_vacant())
        exit(fail("%s exists, and is not an empty folder", destination));
    const char *folder = can_be_replaced() ? keep_format("%s/.%s%s", path_folder(destination),
                                                         path_leaf(destination), inner_draft)
                                           : path_join(destination, inner_draft);
    struct stat status;
    hold_signals();
    atexit(discard);
    bool is_new = !name_exists(folder);
    check(os_make_folders(folder), "");
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (lock < 0 || fstat(lock, &status) != 0 || (status.st_uid != geteuid() && !is_new))
        exit(fail("%s is in the way, and is not yours", folder));
    if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        exit(fail("another command is making a bundle in %s", destination));
    draft = folder;
    struct list names = folder_names(draft);
    const char *name;
    LIST_EACH (name, &names)
        remove_tree(draft_path(name));
}

const char *draft_path(const char *inner)
{
    return path_join(draft, inner);
}

/* The pocl that a build stages is itself a copy, and says of which prefix. */
static const char *original_of(const char *file)
{
    static const char staged[] = "/icd-vendors/pocl/";
    const char *inner = strstr(file, staged);
    if (!inner)
        return file;
    inner += strlen(staged);
    const char *prefix = file_text(keep_format("%.*sstaged-from.txt", (int)(inner - file), file));
    const char *original =
        *prefix ? path_real(path_join(keep_span(prefix, strcspn(prefix, "\n")), inner)) : NULL;
    return original ? original : file;
}

static void note_source(const char *from, const char *to)
{
    struct owner *owner = allocate(sizeof *owner);
    owner->file = original_of(path_real(from) ? path_real(from) : from);
    if (starts_with(owner->file, path_real(draft)))
        return;
    list_append(&copies, to);
    list_append(&sources, owner);
}

void draft_copy(const char *from, const char *to)
{
    if (access(from, R_OK) != 0)
        exit(fail("cannot read %s: %s; no bundle was made", from, strerror(errno)));
    check(copy_file(from, draft_path(to)), to);
    note_source(from, to);
}

void draft_rewrite(const char *from, const char *to, const struct elf_changes *changes)
{
    int error = elf_rewrite(from, draft_path(to), changes);
    if (error == ENOEXEC) { /* it is linked statically, or is data */
        draft_copy(from, to);
        return;
    }
    check(error, to);
    note_source(from, to);
}

void draft_write(const char *to, const void *bytes, size_t size)
{
    check(create_file(draft_path(to), bytes, size, 0644), to);
}

void draft_link(const char *target, const char *to)
{
    check(name_exists(draft_path(to)) || symlink(target, draft_path(to)) == 0 ? 0 : errno, to);
}

static bool is_ours(const char *copy)
{
    return any_glob_matches("bin/clutch, lib/libOpenCL.so*, lib/libclutch-*.so", copy);
}

static void write_manifest(void)
{
    struct text manifest;
    struct list packages = {.capacity = 0};
    struct owner *source;
    text_init(&manifest);
    text_add(
        &manifest,
        "# Clutch bundle, format 2\n"
        "# Each line has a file, the file that it was made from, and that file's package, between tabs.\n");
    find_owners(&sources);
    LIST_EACH (source, &sources) {
        const char *copy = list_at(&copies, source_at);
        const char *package = is_ours(copy)     ? "Clutch " CLUTCH_VERSION " (MIT)"
                              : source->package ? source->package
                                                : "no known package";
        text_format(&manifest, "%s\t%s\t%s\n", printable(copy), printable(source->file), printable(package));
        if (has_string(&packages, package))
            continue;
        list_append(&packages, package);
        const char *to = keep_format("licenses/%.*s", (int)strcspn(package, " "), package);
        if (source->licence && !name_exists(draft_path(to)))
            check(copy_file(source->licence, draft_path(to)), to);
    }
    draft_write(BUNDLE_MANIFEST, manifest.data, manifest.length);
    text_free(&manifest);
    list_sort_strings(&packages);
    printf("Copied from these packages, whose licences are yours to honour; " BUNDLE_MANIFEST
           " has each file:\n");
    const char *package;
    LIST_EACH (package, &packages)
        printf("  %s\n", printable(package));
}

/* The command goes last, and the drivers are one step with the loader, so nothing runs before it is whole. */
static int move_parts(void)
{
    static const char *const parts[] = {"licenses", BUNDLE_MANIFEST, "libexec", "lib", "bin"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (rename(draft_path(parts[i]), path_join(destination, parts[i])) != 0 && errno != ENOENT) {
            int error = errno;
            while (i--)
                rename(path_join(destination, parts[i]), draft_path(parts[i]));
            return error;
        }
    }
    return 0;
}

void draft_publish(void)
{
    struct stat before;
    write_manifest();
    check(is_vacant() ? 0 : ENOTEMPTY, "");
    if (stat(destination, &before) == 0)
        chmod(draft, before.st_mode & 07777);
    int error = 0;
    if (strcmp(path_leaf(draft), inner_draft) == 0)
        error = move_parts();
    else if (rename(draft, destination) == 0)
        draft = NULL;
    else
        error = errno == EBUSY ? move_parts() : errno;
    if (error)
        check(error, "");
}

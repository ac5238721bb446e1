/* clutch adopt: puts Clutch in place of an environment's loaders, and back.
 *
 * A loader's backup is a hard link to it, so it keeps its mode, owner and times. Whatever is added to a
 * wheel's folder is first added to the wheel's RECORD, so that pip removes it with the wheel. Each file
 * changes by one rename, in an order that leaves a working loader and a way back after every step. */
#include "cli/linux/files.h"
#include "cli/linux/linking.h"
#include "cli/linux/owners.h"
#include "cli/linux/python.h"
#include "cli/usage/subcommand.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static const char backup_ending[] = ".before-clutch", draft_ending[] = ".clutch-draft";

static const char *environment, *draft;

static void check(int error, const char *path)
{
    if (!error)
        return;
    if (draft)
        unlink(draft);
    exit(fail("cannot change %s: %s", path, strerror(error)));
}

static int error_of(int result)
{
    return result == 0 ? 0 : errno;
}

static const char *hidden_beside(const char *path, const char *ending)
{
    return keep_format("%s/.%s%s", path_folder(path), path_leaf(path), ending);
}

static const char *start_draft(const char *path)
{
    draft = hidden_beside(path, draft_ending);
    unlink(draft);
    return draft;
}

static void make_draft_like(const char *model)
{
    struct stat status = {0};
    int file = open(draft, O_RDONLY | O_CLOEXEC);
    check(file < 0 ? errno : error_of(stat(model, &status)), model);
    if (fchown(file, status.st_uid, status.st_gid) != 0 && fchown(file, (uid_t)-1, status.st_gid) != 0)
        status.st_mode &= 0777; /* only root may give a file away */
    check(error_of(fchmod(file, status.st_mode & 07777)), model);
    fsync(file);
    close(file);
}

/* Files are replaced, never written to: they may be mapped, or be hard links into a package cache. */
static void replace_by_copy(const char *path, const char *source, const char *model)
{
    check(copy_file(source, start_draft(path)), path);
    make_draft_like(model);
    check(error_of(rename(draft, path)), path);
}

static void replace_record(const char *record, const char *text)
{
    if (strcmp(text, file_text(record)) == 0)
        return;
    check(create_file(start_draft(record), text, strlen(text), 0600), record);
    make_draft_like(record);
    check(error_of(rename(draft, record)), record);
}

static void list_in(const char *record, const char *path)
{
    if (record)
        replace_record(record, record_with(record, path));
}

static void remove_and_unlist(const char *path)
{
    const char *record = record_listing(environment, path);
    check(unlink(path) == 0 || errno == ENOENT ? 0 : errno, path);
    if (record)
        replace_record(record, record_without(record, path));
}

static bool is_in_library_folder(const char *path)
{
    const char *lib = python_library_folder(environment);
    return lib && strcmp(path_folder(path), lib) == 0;
}

/* In lib, ldconfig would take a backup whose name starts with "lib" for the newest version. */
static const char *backup_of(const char *loader)
{
    return is_in_library_folder(loader) ? hidden_beside(loader, backup_ending)
                                        : keep_format("%s%s", loader, backup_ending);
}

/* Version 0.1.0 listed no backup, and gave each the mode that the umask left. A RECORD's mode tells who
 * could read the wheel's files. */
static void mend_released_backup(const char *loader, const char *record)
{
    struct stat backup, listing;
    const char *path = backup_of(loader);
    if (!record || record_listing(environment, path) || stat(record, &listing) != 0 ||
        lstat(path, &backup) != 0 || !S_ISREG(backup.st_mode) || backup.st_nlink > 1)
        return;
    mode_t readers = listing.st_mode & (S_IRGRP | S_IROTH) & ~backup.st_mode;
    mode_t mode = (backup.st_mode & 0777) | readers | (backup.st_mode & S_IXUSR ? readers >> 2 : 0);
    if (readers && chmod(path, mode) == 0 && library_is_clutch(loader))
        chmod(loader, mode);
}

static void back_up(const char *loader)
{
    struct stat status = {0};
    if (linkat(AT_FDCWD, loader, AT_FDCWD, start_draft(loader), 0) !=
        0) { /* a file system without hard links */
        check(copy_file(loader, draft), loader);
        make_draft_like(loader);
        if (stat(loader, &status) == 0)
            utimensat(AT_FDCWD, draft, (struct timespec[]){status.st_atim, status.st_mtim}, 0);
    }
    /* Where locks do not work, another adopt may have come in between. */
    if (!library_is_clutch(draft))
        check(error_of(rename(draft, backup_of(loader))), loader);
    unlink(draft); /* rename leaves it if both names are of one file */
}

/* A loader looks for its companions beside itself. */
static const char *copy_beside(const char *loader, const char *companion)
{
    return path_join(path_folder(loader), path_leaf(companion));
}

static void adopt(const char *loader)
{
    const char *record = record_listing(environment, loader), *companion;
    struct list companions = own_companions();
    mend_released_backup(loader, record);
    if (library_is_clutch(loader) && !name_exists(backup_of(loader))) {
        printf("%s is its package's own copy of Clutch\n", printable(loader));
        return;
    }
    list_in(record, backup_of(loader));
    if (!library_is_clutch(loader))
        back_up(loader);
    LIST_EACH (companion, &companions) {
        const char *copy = copy_beside(loader, companion);
        list_in(record_listing(environment, copy) ? NULL : record, copy);
        replace_by_copy(copy, companion, loader);
    }
    replace_by_copy(loader, own_loader(), loader);
    printf("%s is now Clutch\n", printable(loader));
}

static bool has_other_backup(const char *loader)
{
    struct list names = folder_names(path_folder(loader));
    const char *name;
    LIST_EACH (name, &names)
        if (span_ends_with(span_of(name), backup_ending) && strcmp(name, path_leaf(backup_of(loader))) != 0)
            return true;
    return false;
}

/* The backup's line goes last, since it is what marks the loader as adopted. */
static void remove_backup(const char *loader)
{
    struct list companions = own_companions();
    const char *companion;
    LIST_EACH (companion, &companions)
        if (!has_other_backup(loader))
            remove_and_unlist(copy_beside(loader, companion));
    remove_and_unlist(backup_of(loader));
}

static int undo(const char *loader)
{
    const char *backup = backup_of(loader);
    if (!name_exists(backup) && !record_listing(environment, backup)) {
        printf("%s was not adopted\n", printable(loader));
        return EXIT_FINE;
    }
    mend_released_backup(loader, record_listing(environment, loader));
    /* If the package has been installed again since, its new loader stays. */
    if (library_is_clutch(loader) && name_exists(backup))
        check(error_of(rename(backup, loader)), loader);
    remove_backup(loader);
    if (library_is_clutch(loader))
        return fail("the original of %s is lost; install its package again", loader);
    printf("%s is its package's own again\n", printable(loader));
    return EXIT_FINE;
}

static bool is_owned(const char *path)
{
    return record_listing(environment, path) || conda_listing(environment, path);
}

/* The backup of a loader that has gone with its package, or that an upgrade has renamed, would keep the
 * package's folder alive, and Python would still import that. */
static bool sweep_backup(const char *backup)
{
    const char *leaf = path_leaf(backup) + (*path_leaf(backup) == '.');
    const char *loader =
        path_join(path_folder(backup), keep_span(leaf, strlen(leaf) - strlen(backup_ending)));
    if (name_exists(loader) || strcmp(backup_of(loader), backup) != 0)
        return false;
    if (is_owned(loader))
        check(error_of(rename(backup, loader)), loader);
    remove_backup(loader);
    return !name_exists(loader);
}

/* Gives the number of files that were removed. */
static unsigned sweep(void)
{
    struct list files = python_loader_files(environment), sites = python_sites(environment);
    const char *path, *site;
    unsigned count = 0;
    LIST_EACH (path, &files) {
        /* The first two are drafts of version 0.1.0, and its backups of them. */
        if (any_glob_matches("*.[0-9]*.tmp, *.[0-9]*.tmp.before-clutch, .*.clutch-draft", path_leaf(path)) &&
            !is_owned(path))
            check(error_of(unlink(path)), path);
        else if (!span_ends_with(span_of(path), backup_ending) || !sweep_backup(path))
            continue;
        printf("Removed %s, which an earlier adopt left\n", printable(path));
        count++;
        LIST_EACH (site, &sites)
            remove_empty_folders(path_folder(path), site);
    }
    return count;
}

/* The wheel of version 0.1.0 had its files directly in the environment's lib and include. Programs may have
 * been linked to them there, so adopt makes those names links into the wheel's folder. */
struct released_name {
    const char *path, *target;
};

static struct list released_names(const char *wheel)
{
    struct list names = {.capacity = 0}, files = files_below(wheel, NULL);
    const char *file;
    LIST_EACH (file, &files) {
        if (!any_glob_matches("lib/libOpenCL.so*, lib/cmake/*, lib/pkgconfig/*, include/*", file))
            continue;
        struct released_name *name = allocate(sizeof *name);
        name->path = path_join(environment, file);
        /* All of the loader's names lead to one file, so that a process gets one loader. */
        name->target = path_from(
            path_folder(name->path),
            path_join(wheel, starts_with(file, "lib/libOpenCL.so") ? "lib/" CLUTCH_LIBRARY_NAME : file));
        list_append(&names, name);
    }
    return names;
}

static bool is_our_link(const struct released_name *name)
{
    const char *target = link_target(name->path);
    return target && strcmp(target, name->target) == 0;
}

static void make_folders_like(const char *folder, const char *model)
{
    struct stat status = {0};
    check(error_of(stat(model, &status)), model);
    mode_t mask = umask(~status.st_mode & 0777);
    check(os_make_folders(folder), folder);
    umask(mask);
}

static void put_back(const struct released_name *name, const char *wheel, const char *record)
{
    /* Upgrading from 0.1.0 deletes the files of conda's loader, which that wheel had overwritten. They are
     * not listed as ours, since conda will write and remove them again. */
    bool is_condas = conda_listing(environment, name->path) != NULL;
    make_folders_like(path_folder(name->path), wheel);
    list_in(is_condas ? NULL : record, name->path);
    check(error_of(symlink(name->target, name->path)), name->path);
    if (starts_with(path_leaf(name->path), "libOpenCL"))
        printf("%s now leads to Clutch%s\n", printable(name->path),
               is_condas ? ". It was missing; `conda install --force-reinstall ocl-icd` brings back conda's"
                         : "");
}

/* Gives the number of names that are, or were, ours. */
static unsigned update_released_names(bool wants_them)
{
    const char *wheel = path_join(environment, "lib/" WHEEL_FOLDER);
    const char *record = record_listing(environment, path_join(wheel, "lib/" CLUTCH_LIBRARY_NAME));
    struct list names = released_names(wheel);
    const struct released_name *name;
    unsigned count = 0;
    LIST_EACH (name, &names)
        if (starts_with(path_leaf(name->path), "libOpenCL") && name_exists(name->path) && !is_our_link(name))
            wants_them = false;
    LIST_EACH (name, &names) {
        count += is_our_link(name) || (wants_them && !name_exists(name->path));
        if (wants_them && !name_exists(name->path))
            put_back(name, wheel, record);
        if (wants_them && is_our_link(name))
            continue;
        /* A name that another package has taken since must not stay listed, or pip would remove it with us.
         */
        const char *text = record ? record_without(record, name->path) : NULL;
        if (is_our_link(name) && !conda_listing(environment, name->path)) {
            check(error_of(unlink(name->path)), name->path);
            remove_empty_folders(path_folder(name->path), path_join(environment, "lib"));
            remove_empty_folders(path_folder(name->path), path_join(environment, "include"));
        }
        if (text)
            replace_record(record, text);
    }
    return count;
}

/* The locks last until the command ends. Naming an environment or its site folder takes the same one. */
static void lock_environment(void)
{
    struct list folders = python_sites(environment);
    const char *folder;
    if (!folders.count)
        list_append(&folders, environment);
    LIST_EACH (folder, &folders) {
        int file = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (file >= 0)
            flock(file, LOCK_EX);
    }
}

static int change_environment(bool undoes)
{
    int status = EXIT_FINE;
    unsigned others = sweep() + update_released_names(!undoes);
    struct list loaders = python_loaders(environment);
    const char *loader;
    if (!loaders.count && !others)
        return fail("no package in %s carries an OpenCL loader of its own", environment);
    LIST_EACH (loader, &loaders) {
        if (undoes)
            status |= undo(loader);
        else
            adopt(loader);
    }
    return status;
}

static const struct flag undo_flag = {"--undo", .help = "Put the packages' own loaders back."};

static int run_adopt(char **operands)
{
    const char *given = *operands, *fault = own_loader_fault();
    bool undoes = flag_is_given(&undo_flag);
    if (given && operands[1])
        return usage_error("adopt does not take %s", quoted(operands[1]));
    environment = given ? python_environment_of(given) : python_current_environment();
    if (!environment)
        return given ? fail("%s is not a Python environment", given)
                     : usage_error("no Python environment is active; name one");
    if (fault && !undoes)
        return fail("%s", fault);
    lock_environment();
    hold_signals();
    int status = change_environment(undoes);
    release_signals();
    return status;
}

const struct subcommand adopt_subcommand = {
    .name = "adopt",
    .run = run_adopt,
    .operands = "[ENVIRONMENT]",
    .help = "Put this loader in place of the ones that a venv's or a conda environment's packages carry.",
    .example = "clutch adopt .venv",
    .flags = FLAGS(&undo_flag),
};

#include "cli/linux/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <unistd.h>

enum { LARGEST_TEXT = 64 * 1024 * 1024, BLOCK = 1 << 20, OPEN_FOLDERS = 16 };

static char block[BLOCK];

const char *file_text(const char *path)
{
    struct text content;
    text_init(&content);
    if (os_read_file(path, LARGEST_TEXT, &content) != 0)
        text_truncate(&content, 0);
    return keep_text(&content);
}

bool file_contains(const char *path, const char *text)
{
    int file = os_file_kind(path) == OS_REGULAR ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    size_t length = strlen(text);
    bool is_found = false;
    if (file < 0)
        return false;
    /* The blocks overlap, so that the text cannot fall between two. */
    for (off_t at = 0; !is_found; at += (off_t)(BLOCK - length)) {
        ssize_t count = pread(file, block, BLOCK, at);
        is_found = count > 0 && memmem(block, (size_t)count, text, length);
        if (count < BLOCK)
            break;
    }
    close(file);
    return is_found;
}

bool name_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

const char *link_target(const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    return length > 0 ? keep_span(target, (size_t)length) : NULL;
}

const char *path_from(const char *folder, const char *path)
{
    const char *up = "";
    for (; strlen(folder) > 1 && !starts_with(path, keep_format("%s/", folder)); folder = path_folder(folder))
        up = keep_format("../%s", up);
    return keep_format("%s%s", up, path + strlen(folder) + (strlen(folder) > 1));
}

int write_all(int file, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(file, (const char *)bytes + done, size - done);
        if (count <= 0)
            return count < 0 ? errno : ENOSPC;
        done += (size_t)count;
    }
    return 0;
}

static int pour(int from, int to)
{
    int error = 0;
    for (ssize_t count; !error && (count = read(from, block, sizeof block)) != 0;)
        error = count < 0 ? errno : write_all(to, block, (size_t)count);
    return error;
}

/* The content comes from `source`, or from `bytes` if that is negative. */
static int create_from(const char *path, mode_t mode, int source, const void *bytes, size_t size)
{
    int error = os_make_folders(path_folder(path));
    int file = error ? -1 : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0)
        return error ? error : errno;
    error = source < 0 ? write_all(file, bytes, size) : pour(source, file);
    if (close(file) != 0 && !error)
        error = errno;
    if (error)
        unlink(path);
    return error;
}

int create_file(const char *path, const void *bytes, size_t size, mode_t mode)
{
    return create_from(path, mode, -1, bytes, size);
}

int copy_file(const char *from, const char *to)
{
    struct stat status;
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return errno;
    int error = fstat(source, &status) == 0 ? create_from(to, (status.st_mode & 0755) | 0644, source, NULL, 0)
                                            : errno;
    close(source);
    return error;
}

static bool is_folder_entry(DIR *listing, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISDIR(status.st_mode);
}

struct list files_below(const char *root, const char *globs)
{
    struct list folders = {.capacity = 0}, files = {.capacity = 0};
    const char *folder;
    list_append(&folders, "");
    LIST_EACH (folder, &folders) {
        DIR *listing = opendir(keep_format("%s/%s", root, folder));
        for (const struct dirent *entry; listing && (entry = readdir(listing));) {
            if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
                continue;
            if (is_folder_entry(listing, entry))
                list_append(&folders, keep_format("%s%s/", folder, entry->d_name));
            else if (!globs || any_glob_matches(globs, entry->d_name))
                list_append(&files, keep_format("%s%s", folder, entry->d_name));
        }
        if (listing)
            closedir(listing);
    }
    list_sort_strings(&files);
    return files;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)kind, (void)position;
    remove(path);
    return 0;
}

void remove_tree(const char *root)
{
    nftw(root, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

void remove_empty_folders(const char *folder, const char *limit)
{
    while (starts_with(folder, keep_format("%s/", limit)) && rmdir(folder) == 0)
        folder = path_folder(folder);
}

static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ};

static void mask_endings(int how)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) /* as under nohup */
            sigaddset(&set, endings[i]);
    }
    sigprocmask(how, &set, NULL);
}

void hold_signals(void)
{
    mask_endings(SIG_BLOCK);
}

bool is_signal_waiting(void)
{
    sigset_t set;
    sigpending(&set);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (sigismember(&set, endings[i]))
            return true;
    return false;
}

void release_signals(void)
{
    fflush(stdout);
    mask_endings(SIG_UNBLOCK);
}

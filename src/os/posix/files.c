#include "base/index.h"
#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum os_file_kind os_file_kind(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == EACCES ? OS_FORBIDDEN : OS_MISSING;
    return S_ISREG(status.st_mode) ? OS_REGULAR : S_ISDIR(status.st_mode) ? OS_FOLDER : OS_SPECIAL;
}

bool os_path_is_absolute(const char *path)
{
    return path[0] == '/';
}

bool os_real_path(const char *path, struct text *real)
{
    char *resolved = realpath(path, NULL);
    if (!resolved)
        return false;
    text_add(real, resolved);
    free(resolved);
    return !real->failed;
}

static int check_regular(int file, size_t limit)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return errno;
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? EISDIR : ENODEV;
    return (uint64_t)status.st_size > limit ? EFBIG : 0;
}

static int read_open_file(int file, size_t limit, struct text *content)
{
    char block[1024];
    int error = check_regular(file, limit);
    for (ssize_t count; !error && (count = read(file, block, sizeof block)) != 0;) {
        if (count < 0)
            return errno;
        text_add_bytes(content, block, (size_t)count);
        error = content->failed ? ENOMEM : content->length > limit ? EFBIG : 0;
    }
    return error;
}

int os_read_file(const char *path, size_t limit, struct text *content)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0)
        return errno;
    int error = read_open_file(file, limit, content);
    close(file);
    return error;
}

static int fill_new_file(const char *path, const char *content, size_t length)
{
    struct os_output output;
    struct stat status;
    unlink(path); /* left by a process that had this id and was killed */
    int error = os_output_open(&output, path, "");
    if (error)
        return error;
    os_output_write(&output, content, length);
    if (fstat((int)output.handle, &status) != 0 || (size_t)status.st_size != length)
        error = ENOSPC;
    os_output_close(&output);
    return error;
}

int os_write_file(const char *path, const char *content, size_t length, bool exclusive)
{
    struct text draft;
    text_init(&draft);
    text_format(&draft, "%s.%ld.tmp", path, (long)getpid());
    int error = draft.failed ? ENOMEM : fill_new_file(draft.data, content, length);
    if (!error && exclusive && link(draft.data, path) != 0) {
        error = errno;
        if (error != EEXIST && os_file_kind(path) == OS_MISSING) /* a file system without hard links */
            error = rename(draft.data, path) == 0 ? 0 : errno;
    } else if (!error && !exclusive && rename(draft.data, path) != 0) {
        error = errno;
    }
    unlink(draft.data);
    text_free(&draft);
    return error;
}

int os_make_folders(const char *path)
{
    struct text partial;
    text_init(&partial);
    text_format(&partial, "%s/", path);
    int error = partial.failed ? ENOMEM : 0;
    for (size_t i = 1; i < partial.length && !error; i++) {
        if (partial.data[i] != '/')
            continue;
        partial.data[i] = '\0';
        int refusal = mkdir(partial.data, 0755) == 0 ? 0 : errno;
        error = refusal && os_file_kind(partial.data) != OS_FOLDER ? refusal : 0;
        partial.data[i] = '/';
    }
    text_free(&partial);
    return error;
}

uint64_t os_file_stamp(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    const uint64_t facts[] = {(uint64_t)status.st_dev,          (uint64_t)status.st_ino,
                              (uint64_t)status.st_size,         (uint64_t)status.st_mtim.tv_sec,
                              (uint64_t)status.st_mtim.tv_nsec, (uint64_t)status.st_ctim.tv_sec,
                              (uint64_t)status.st_ctim.tv_nsec};
    return hash_bytes(HASH_SEED, facts, sizeof facts) | 1;
}

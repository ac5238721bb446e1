#include "base/index.h"
#include "os/windows/wide.h"

#include <errno.h>
#include <stdlib.h>

enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

/* Folders can be opened too. */
static HANDLE open_path(const char *path, DWORD access, DWORD creation)
{
    wchar_t *wide = wide_path_from(path);
    HANDLE file = wide
                      ? CreateFileW(wide, access, SHARE_ALL, NULL, creation, FILE_FLAG_BACKUP_SEMANTICS, NULL)
                      : INVALID_HANDLE_VALUE;
    DWORD error = wide ? GetLastError() : ERROR_NOT_ENOUGH_MEMORY;
    free(wide);
    SetLastError(error);
    return file;
}

static enum os_file_kind kind_of(HANDLE file, BY_HANDLE_FILE_INFORMATION *facts)
{
    if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, facts))
        return OS_SPECIAL;
    return facts->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? OS_FOLDER : OS_REGULAR;
}

static enum os_file_kind look_at(const char *path, BY_HANDLE_FILE_INFORMATION *facts)
{
    HANDLE file = open_path(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE)
        return last_error_number() == EACCES ? OS_FORBIDDEN : OS_MISSING;
    enum os_file_kind kind = kind_of(file, facts);
    CloseHandle(file);
    return kind;
}

enum os_file_kind os_file_kind(const char *path)
{
    BY_HANDLE_FILE_INFORMATION facts;
    return look_at(path, &facts);
}

uint64_t os_file_stamp(const char *path)
{
    BY_HANDLE_FILE_INFORMATION facts;
    if (look_at(path, &facts) != OS_REGULAR)
        return 0;
    const DWORD parts[] = {facts.dwVolumeSerialNumber,
                           facts.nFileIndexHigh,
                           facts.nFileIndexLow,
                           facts.nFileSizeLow,
                           facts.ftLastWriteTime.dwHighDateTime,
                           facts.ftLastWriteTime.dwLowDateTime};
    return hash_bytes(HASH_SEED, parts, sizeof parts) | 1;
}

bool os_path_is_absolute(const char *path)
{
    return path[0] == '/' || path[0] == '\\' || (path[0] && path[1] == ':');
}

/* Links are left as they are: their targets' names are often ones that nobody would recognise. */
bool os_real_path(const char *path, struct text *real)
{
    wchar_t *full = os_file_kind(path) != OS_MISSING ? wide_path_from(path) : NULL;
    if (full)
        text_add_wide(real, full);
    free(full);
    return real->length > 0;
}

int os_list_folder(const char *path, void (*visit)(const char *name, void *context), void *context)
{
    struct text name;
    WIN32_FIND_DATAW entry;
    text_init(&name);
    text_format(&name, "%s\\*", path);
    wchar_t *pattern = name.failed ? NULL : wide_path_from(name.data);
    HANDLE listing = pattern ? FindFirstFileW(pattern, &entry) : INVALID_HANDLE_VALUE;
    int error = listing != INVALID_HANDLE_VALUE ? 0 : pattern ? last_error_number() : ENOMEM;
    for (bool has_entry = !error; has_entry; has_entry = FindNextFileW(listing, &entry)) {
        text_truncate(&name, 0);
        text_add_wide(&name, entry.cFileName);
        if (strcmp(name.data, ".") != 0 && strcmp(name.data, "..") != 0)
            visit(name.data, context);
    }
    if (!error) {
        error = GetLastError() == ERROR_NO_MORE_FILES ? 0 : last_error_number();
        FindClose(listing);
    }
    free(pattern);
    text_free(&name);
    return error;
}

int os_read_file(const char *path, size_t limit, struct text *content)
{
    BY_HANDLE_FILE_INFORMATION facts;
    char block[1024];
    HANDLE file = open_path(path, GENERIC_READ, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE)
        return last_error_number();
    enum os_file_kind kind = kind_of(file, &facts);
    int error = kind == OS_FOLDER                                   ? EISDIR
                : kind != OS_REGULAR                                ? ENODEV
                : facts.nFileSizeHigh || facts.nFileSizeLow > limit ? EFBIG
                                                                    : 0;
    for (DWORD count = 1; !error && count;) {
        error = ReadFile(file, block, sizeof block, &count, NULL) ? 0 : last_error_number();
        text_add_bytes(content, block, count);
        error = content->failed ? ENOMEM : content->length > limit ? EFBIG : error;
    }
    CloseHandle(file);
    return error;
}

int os_write_file(const char *path, const char *content, size_t length, bool exclusive)
{
    struct text draft;
    DWORD written = 0;
    text_init(&draft);
    text_format(&draft, "%s.%lu.tmp", path, GetCurrentProcessId());
    HANDLE file = open_path(draft.data, GENERIC_WRITE, CREATE_ALWAYS);
    int error = file != INVALID_HANDLE_VALUE && WriteFile(file, content, (DWORD)length, &written, NULL)
                    ? 0
                    : last_error_number();
    if (file != INVALID_HANDLE_VALUE)
        CloseHandle(file);
    wchar_t *from = wide_path_from(draft.data), *to = wide_path_from(path);
    if (!error && !(from && to && MoveFileExW(from, to, exclusive ? 0 : MOVEFILE_REPLACE_EXISTING)))
        error = last_error_number();
    if (error && from)
        DeleteFileW(from);
    free(from);
    free(to);
    text_free(&draft);
    return error;
}

int os_make_folders(const char *path)
{
    wchar_t *full = wide_path_from(path);
    if (!full)
        return ENOMEM;
    for (wchar_t *slash = wcschr(full, L'\\'); slash; slash = wcschr(slash + 1, L'\\')) {
        *slash = L'\0';
        CreateDirectoryW(full, NULL);
        *slash = L'\\';
    }
    int error = CreateDirectoryW(full, NULL) ? 0 : last_error_number();
    free(full);
    return os_file_kind(path) == OS_FOLDER ? 0 : error;
}

void os_output_use_stderr(struct os_output *output, bool keeps_file)
{
    (void)keeps_file;
    *output = (struct os_output){.handle = (intptr_t)GetStdHandle(STD_ERROR_HANDLE)};
}

/* With only the right to append, each write goes to the end in one piece. */
int os_output_open(struct os_output *output, const char *path, const char *header)
{
    LARGE_INTEGER size;
    HANDLE file = open_path(path, FILE_APPEND_DATA | FILE_READ_ATTRIBUTES | SYNCHRONIZE, OPEN_ALWAYS);
    if (file == INVALID_HANDLE_VALUE)
        return last_error_number();
    *output = (struct os_output){.handle = (intptr_t)file};
    if (GetFileSizeEx(file, &size) && size.QuadPart == 0)
        os_output_write(output, header, strlen(header));
    return 0;
}

void os_output_close(struct os_output *output)
{
    if ((HANDLE)output->handle != GetStdHandle(STD_ERROR_HANDLE))
        CloseHandle((HANDLE)output->handle);
}

int os_output_write(const struct os_output *output, const char *bytes, size_t length)
{
    DWORD written = 0;
    return !length || WriteFile((HANDLE)output->handle, bytes, (DWORD)length, &written, NULL) ? 0 : EIO;
}

/* Windows has no way to close all handles at once, so programs leave ours alone. */
bool os_output_is_intact(const struct os_output *output)
{
    (void)output;
    return true;
}

#include "os/windows/wide.h"

#include <errno.h>
#include <stdlib.h>

wchar_t *wide_from(const char *text)
{
    int count = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = calloc((size_t)count + 1, sizeof *wide);
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
    return wide;
}

wchar_t *wide_path_from(const char *path)
{
    wchar_t *given = wide_from(path);
    DWORD count = given ? GetFullPathNameW(given, 0, NULL, NULL) : 0;
    wchar_t *full = given ? calloc((size_t)count + 1, sizeof *full) : NULL;
    if (full)
        GetFullPathNameW(given, count, full, NULL);
    free(given);
    return full;
}

void text_add_wide(struct text *text, const wchar_t *wide)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    if (size <= 0 || ((size_t)size > text->capacity - text->length && !text_grow(text, (size_t)size)))
        return;
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text->data + text->length, size, NULL, NULL);
    text->length += (size_t)size - 1;
}

int last_error_number(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME: return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION: return EACCES;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return EEXIST;
    case ERROR_DIRECTORY: return ENOTDIR;
    case ERROR_DISK_FULL: return ENOSPC;
    case ERROR_NOT_ENOUGH_MEMORY: return ENOMEM;
    default: return EIO;
    }
}

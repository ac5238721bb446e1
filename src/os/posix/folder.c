#include "os/os.h"

#include <dirent.h>
#include <errno.h>

int os_list_folder(const char *path, void (*visit)(const char *name, void *context), void *context)
{
    DIR *folder = opendir(path);
    if (!folder)
        return errno;
    /* readdir gives NULL both at the end and on an error, and only errno tells the two apart. */
    errno = 0;
    for (const struct dirent *entry; (entry = readdir(folder)); errno = 0)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            visit(entry->d_name, context);
    int error = errno;
    closedir(folder);
    return error;
}

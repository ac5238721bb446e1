#include "os/os.h"

#include <dirent.h>
#include <errno.h>

int os_list_folder(const char *path, void (*visit)(const char *name, void *context), void *context)
{
    DIR *folder = opendir(path);
    if (!folder)
        return errno;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            visit(entry->d_name, context);
    closedir(folder);
    return 0;
}

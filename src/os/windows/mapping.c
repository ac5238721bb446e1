#include "os/mapping.h"

/* Only `clutch profile` asks for such a file, and Windows does not have that command. */
void *os_map_new_file(const char *path, size_t size)
{
    (void)path, (void)size;
    return NULL;
}

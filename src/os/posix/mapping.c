#include "os/mapping.h"

#include "os/os.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void *os_map_new_file(const char *path, size_t size)
{
    /* The zeros are really written, since a store into a hole raises SIGBUS when the disk is full. */
    char *zeros = calloc(1, size);
    int error = zeros ? os_write_file(path, zeros, size, true) : -1;
    free(zeros);
    int file = error ? -1 : open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return NULL;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return memory == MAP_FAILED ? NULL : memory;
}

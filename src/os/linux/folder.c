/* Listing a folder with the system call itself: opendir's buffer of 32 KiB, which is new memory to a
 * young process, takes longer to get than a vendors folder takes to read. */
#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* getdents64(2), the same on all architectures. */
struct record {
    uint64_t inode, offset;
    uint16_t length;
    uint8_t type;
    char name[];
};

static bool is_dots(const char *name)
{
    return name[0] == '.' && (!name[1] || (name[1] == '.' && !name[2]));
}

int os_list_folder(const char *path, void (*visit)(const char *name, void *context), void *context)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NONBLOCK);
    if (folder < 0)
        return errno;
    _Alignas(struct record) char records[2048];
    for (long size; (size = syscall(SYS_getdents64, folder, records, sizeof records)) > 0;) {
        for (const char *at = records; at < records + size; at += ((const struct record *)at)->length)
            if (!is_dots(((const struct record *)at)->name))
                visit(((const struct record *)at)->name, context);
    }
    close(folder);
    return 0;
}

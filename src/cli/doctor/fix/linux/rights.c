/* Who owns a file, and how a closed one is opened. */
#include "cli/doctor/fix/fix.h"
#include "cli/linux/files.h"
#include <errno.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

/* The file, or the folder on the way to it, that this user may not open; NULL if the fault is another. */
static const char *closed_part_of(const char *path)
{
    path = absolute(path);
    for (int links = 0; links < MOST_LINKS && access(path, R_OK) != 0 && errno == EACCES;) {
        const char *part = path, *target;
        while (!name_exists(part) && strlen(part) > 1)
            part = path_folder(part);
        if (!(target = link_target(part)))
            return part;
        links++;
        path =
            keep_format("%s%s", os_path_is_absolute(target) ? target : path_join(path_folder(part), target),
                        path + strlen(part));
    }
    return NULL;
}

struct fix *fix_opening(const char *path)
{
    struct stat status;
    const char *closed = closed_part_of(path);
    if (!closed || stat(closed, &status) != 0)
        return NULL;
    if (status.st_uid == geteuid())
        return fix_untried(keep_format("chmod u+rX %s", quoted(closed)));
    return fix_remarking(fix_as_root(keep_format("chmod a+rX %s", quoted(closed)), NULL),
                         "That opens it to all users.");
}

bool is_roots_own(const char *file)
{
    struct stat status;
    struct text fault;
    text_init(&fault);
    bool is_trusted = os_is_trusted(file, "", &fault);
    text_free(&fault);
    return is_trusted && stat(file, &status) == 0 && status.st_uid == 0;
}

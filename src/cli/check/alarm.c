#include "cli/check/alarm.h"

#include "cli/common.h"

static const char *folder, *path;

const char *alarm_path(void)
{
    return path;
}

void alarm_remove(void)
{
    if (path)
        remove(path);
    if (folder)
        remove(folder);
}

#ifdef _WIN32

const char *alarm_open(void)
{
    return "Windows has no named pipes among its files";
}

const char *alarm_read(void)
{
    return NULL;
}

#else

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int descriptor;

/* Anyone may write to the pipe, but its name is random, and nobody else can list its folder. So only the
 * job's processes, which have the name in their environment, can find it. */
static int make_pipe_below(const char *parent)
{
    enum { PASSABLE = 0711, WRITABLE = 0622 };
    folder = mkdtemp((char *)path_join(parent, "clutch-alarm-XXXXXX"));
    path = folder ? mkdtemp((char *)path_join(folder, "XXXXXX")) : NULL;
    if (path && rmdir(path) == 0 && mkfifo(path, S_IRUSR | S_IWUSR) == 0 && chmod(path, WRITABLE) == 0 &&
        chmod(folder, PASSABLE) == 0 && (descriptor = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC)) >= 0)
        return 0;
    int error = errno;
    alarm_remove();
    return error;
}

/* TMPDIR is only the second choice, since it may be closed to other users. */
const char *alarm_open(void)
{
    int error = make_pipe_below("/tmp");
    if (error && system_variable("TMPDIR"))
        error = make_pipe_below(absolute(system_variable("TMPDIR")));
    return error ? keep_format("cannot make a named pipe in the temporary folder: %s", strerror(error))
                 : NULL;
}

const char *alarm_read(void)
{
    struct text said;
    char block[4096];
    if (os_file_kind(path) != OS_SPECIAL)
        return NULL;
    text_init(&said);
    for (ssize_t count; (count = read(descriptor, block, sizeof block)) > 0;)
        text_add_bytes(&said, block, (size_t)count);
    return keep_text(&said);
}

#endif

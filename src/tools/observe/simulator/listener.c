/* Oclgrind empties its log file for each new context, and one launch may log a million messages. So the log
 * is a named pipe, which a thread keeps reading. */
#include "tools/observe/simulator/simulator.h"

#include <errno.h>

#ifdef _WIN32

int listener_start(const char *folder)
{
    (void)folder;
    return ENOSYS;
}

struct complaint *listener_take(void)
{
    return NULL;
}

#else

#include "os/lock.h"
#include "os/watch.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static struct lock lock;
static int log_pipe = -1;
static _Atomic uint64_t listening_process;

static void read_all_inlock(void)
{
    char block[16384];
    for (ssize_t count; (count = read(log_pipe, block, sizeof block)) > 0;)
        complaints_hear(block, (size_t)count);
}

static void keep_reading(void)
{
    struct pollfd readable = {.fd = log_pipe, .events = POLLIN};
    while (poll(&readable, 1, -1) < 0 || readable.revents == POLLIN) {
        lock_take(&lock);
        read_all_inlock();
        lock_release(&lock);
    }
}

static void take_lock(void)
{
    lock_take(&lock);
}

static void release_lock(void)
{
    lock_release(&lock);
}

static int start_inlock(const char *folder)
{
    struct text path;
    text_init(&path);
    text_format(&path, "%s/%llu.oclgrind", folder, (unsigned long long)os_process_id());
    if (!listening_process)
        os_on_fork(take_lock, release_lock, release_lock);
    os_stay_resident();
    bool has_started = (mkfifo(path.data, S_IRUSR | S_IWUSR) == 0 || errno == EEXIST) &&
                       (log_pipe = open(path.data, O_RDWR | O_NONBLOCK | O_CLOEXEC)) >= 0 &&
                       os_start_thread(keep_reading) && setenv("OCLGRIND_LOG", path.data, 1) == 0;
    int error = has_started ? 0 : errno ? errno : EAGAIN;
    text_free(&path);
    listening_process = os_process_id();
    return error;
}

/* A forked child gets a pipe of its own. The contexts that it inherited go on logging to its parent. */
int listener_start(const char *folder)
{
    take_lock();
    int error = listening_process == os_process_id() ? 0 : start_inlock(folder);
    release_lock();
    return error;
}

struct complaint *listener_take(void)
{
    if (listening_process != os_process_id())
        return NULL;
    take_lock();
    read_all_inlock();
    struct complaint *complaints = complaints_take();
    release_lock();
    return complaints;
}

#endif

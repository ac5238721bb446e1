#include "base/span.h"
#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HIGH_DESCRIPTOR = 200, STALL_LIMIT_MS = 1000, LOCK_TRIES = 100, LOCK_NAP_US = 1000 };

static bool file_size_is_limited(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

static void adopt(struct os_output *output, int file)
{
    struct stat status = {0};
    bool is_regular = file != STDERR_FILENO && fstat(file, &status) == 0 && S_ISREG(status.st_mode);
    *output = (struct os_output){file, is_regular, file_size_is_limited(), (uint64_t)status.st_dev,
                                 (uint64_t)status.st_ino};
}

/* Out of the way of the low numbers, which programs and shells take for their own. */
static int move_up(int file)
{
    int high = fcntl(file, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
    if (high < 0)
        return file;
    close(file);
    return high;
}

static bool is_file(const struct stat *status, uint64_t device, uint64_t inode)
{
    return (uint64_t)status->st_dev == device && (uint64_t)status->st_ino == inode;
}

/* `clutch run` names the stderr that it was started with, as DESCRIPTOR:DEVICE:INODE:PROCESS, because
 * pytest and its like point the program's own at a file that nobody sees. Gives a new descriptor, or -1. */
static int open_stderr_of_run(void)
{
    enum { DESCRIPTOR, DEVICE, INODE, PROCESS, PARTS };
    const char *list = os_is_privileged() ? NULL : getenv("CLUTCH_STDERR");
    uint64_t parts[PARTS];
    struct span part;
    for (unsigned i = 0; i < PARTS; i++)
        if (!span_next(&list, ':', &part) || !span_to_number(part, i ? UINT64_MAX : INT_MAX, &parts[i]))
            return -1;
    struct stat status;
    if (fstat((int)parts[DESCRIPTOR], &status) == 0 && is_file(&status, parts[DEVICE], parts[INODE]))
        return fcntl((int)parts[DESCRIPTOR], F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
    /* Python's subprocess module closes the descriptor in its children. */
    char path[64];
    snprintf(path, sizeof path, "/proc/%llu/fd/%d", (unsigned long long)parts[PROCESS],
             (int)parts[DESCRIPTOR]);
    if (stat(path, &status) != 0 || !is_file(&status, parts[DEVICE], parts[INODE]))
        return -1;
    int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    return file < 0 ? -1 : move_up(file);
}

void os_output_use_stderr(struct os_output *output, bool keeps_file)
{
    struct stat status;
    int file = open_stderr_of_run();
    if (file < 0 && keeps_file && fstat(STDERR_FILENO, &status) == 0 && S_ISREG(status.st_mode))
        file = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
    adopt(output, file < 0 ? STDERR_FILENO : file);
}

bool os_output_is_intact(const struct os_output *output)
{
    struct stat status;
    return output->handle == STDERR_FILENO ||
           (fstat((int)output->handle, &status) == 0 && is_file(&status, output->device, output->inode));
}

/* Of several processes that open one file, only the first writes the header. */
static void write_header(const struct os_output *output, const char *header)
{
    int file = (int)output->handle;
    struct stat status;
    for (int tries = 0; flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK && tries < LOCK_TRIES;
         tries++)
        os_sleep_us(LOCK_NAP_US);
    if (fstat(file, &status) == 0 && status.st_size == 0)
        os_output_write(output, header, strlen(header));
    flock(file, LOCK_UN);
}

int os_output_open(struct os_output *output, const char *path, const char *header)
{
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
    if (file < 0)
        return errno;
    adopt(output, move_up(file));
    if (*header)
        write_header(output, header);
    return 0;
}

void os_output_close(struct os_output *output)
{
    if (output->handle != STDERR_FILENO)
        close((int)output->handle);
}

static int write_all(int file, const char *bytes, size_t length)
{
    while (length) {
        ssize_t count = write(file, bytes, length);
        if (count > 0) {
            bytes += count;
            length -= (size_t)count;
        } else if (count < 0 && errno == EAGAIN) {
            struct pollfd wait = {.fd = file, .events = POLLOUT};
            if (poll(&wait, 1, STALL_LIMIT_MS) == 0)
                return EAGAIN;
        } else if (count == 0 || errno != EINTR) {
            return count ? errno : EIO;
        }
    }
    return 0;
}

static int write_without_signals(int file, const char *bytes, size_t length)
{
    sigset_t deadly, before, pending;
    sigemptyset(&deadly);
    sigaddset(&deadly, SIGPIPE);
    sigaddset(&deadly, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &deadly, &before);
    sigemptyset(&pending);
    if (sigismember(&before, SIGPIPE) || sigismember(&before, SIGXFSZ))
        sigpending(&pending); /* one that was waiting already is the host's */

    int error = write_all(file, bytes, length);
    int raised = error == EPIPE ? SIGPIPE : error == EFBIG ? SIGXFSZ : 0;
    if (raised && !sigismember(&pending, raised) && sigpending(&pending) == 0 &&
        sigismember(&pending, raised)) {
        sigemptyset(&deadly);
        sigaddset(&deadly, raised);
        sigwait(&deadly, &raised);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

int os_output_write(const struct os_output *output, const char *bytes, size_t length)
{
    int file = (int)output->handle;
    /* The host may point stderr elsewhere at any time. What can seek is no pipe or socket. */
    if (!output->is_size_limited && (output->is_plain_file || lseek(file, 0, SEEK_CUR) >= 0))
        return write_all(file, bytes, length);
    return write_without_signals(file, bytes, length);
}

#include "os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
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

static bool is_regular(int file)
{
    struct stat status;
    return fstat(file, &status) == 0 && S_ISREG(status.st_mode);
}

void os_output_use_stderr(struct os_output *output, bool is_busy)
{
    int copy =
        is_busy && is_regular(STDERR_FILENO) ? fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR) : -1;
    *output = (struct os_output){copy >= 0 ? copy : STDERR_FILENO, copy >= 0, file_size_is_limited()};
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
    /* A host that closes all descriptors soon reuses the low numbers, for files of its own. */
    int high = fcntl(file, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
    if (high >= 0) {
        close(file);
        file = high;
    }
    *output = (struct os_output){file, is_regular(file), file_size_is_limited()};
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

static void write_without_signals(int file, const char *bytes, size_t length)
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
}

void os_output_write(const struct os_output *output, const char *bytes, size_t length)
{
    int file = (int)output->handle;
    /* The host may point stderr elsewhere at any time. What can seek is no pipe or socket. */
    if (!output->is_size_limited && (output->is_plain_file || lseek(file, 0, SEEK_CUR) >= 0))
        write_all(file, bytes, length);
    else
        write_without_signals(file, bytes, length);
}

ptrdiff_t os_output_write_once(const struct os_output *output, const char *bytes, size_t length)
{
    return write((int)output->handle, bytes, length);
}

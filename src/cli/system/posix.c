#include "cli/system/system.h"

#include "cli/common.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { POLL_MS = 20, REAP_POLLS = 2000, REAP_NAP_US = 500, CANNOT_EXECUTE = 127 };

static volatile sig_atomic_t running_group;

char **system_start(char **argv)
{
    return argv;
}

const char *system_working_folder(void)
{
    return path_real(".");
}

bool system_is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

bool system_is_program(const char *path)
{
    return os_file_kind(path) == OS_REGULAR && access(path, X_OK) == 0;
}

bool system_may_write(const char *path)
{
    return access(path, W_OK) == 0 || (errno == ENOENT && access(path_folder(path), W_OK | X_OK) == 0);
}

/* Asking sudo itself would log a refusal, or mail it to the administrator. So this goes by the groups that
 * distributions and cloud images give the right to. */
const char *system_root_prefix(void)
{
    enum { MOST_GROUPS = 256 };
    gid_t groups[MOST_GROUPS + 1] = {getegid()};
    int count = 1 + getgroups(MOST_GROUPS, groups + 1);
    if (geteuid() == 0)
        return "";
    for (int i = 0; i < count && find_program("sudo"); i++) {
        const struct group *group = getgrgid(groups[i]);
        if (group && has_word("sudo wheel admin google-sudoers", group->gr_name))
            return "sudo ";
    }
    return NULL;
}

void system_share_library(const char *path)
{
    struct os_library_file file;
    struct text loaded;
    text_init(&loaded);
    os_library_inspect(path, &file);
    if (!os_soname_is_loaded(file.soname, &loaded))
        dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
    text_free(&loaded);
}

const char *system_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

void system_set_variable(const char *name, const char *value)
{
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

/* The child has a process group of its own, so the terminal's signals do not reach it. */
static void take_child_along(int number)
{
    if (running_group)
        kill(-running_group, SIGKILL);
    signal(number, SIG_DFL);
    raise(number);
}

static void become(const char *const *words, const char *const *variables, int output)
{
    const struct rlimit no_core = {0, 0};
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setpgid(0, 0);
#ifdef __linux__ /* SIGKILL would leave us no time to take the child along. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    setrlimit(RLIMIT_CORE, &no_core);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    for (; variables && *variables; variables++)
        putenv((char *)*variables);
    execv(words[0], (char *const *)words);
    perror(words[0]);
    _exit(CANNOT_EXECUTE);
}

int system_spawn(struct child *child, const char *const *words, const char *const *variables)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    int ends[2];
    if (pipe(ends) != 0)
        return errno;
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        fcntl(ends[i], F_SETFD, FD_CLOEXEC);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (signal(endings[i], take_child_along) == SIG_IGN)
            signal(endings[i], SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    pid_t process = fork();
    if (process == 0)
        become(words, variables, ends[1]);
    int error = process < 0 ? errno : 0;
    close(ends[1]);
    if (error)
        close(ends[0]);
    running_group = error ? 0 : process;
    *child = (struct child){process, ends[0]};
    return error;
}

static bool has_ended(const struct child *child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child->process, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

/* The end of the pipe is no sign: a driver may close it, or leave it open in a process of its own. */
bool system_read(struct child *child, struct text *output)
{
    char block[4096];
    struct pollfd wait = {.fd = (int)child->output, .events = POLLIN};
    bool had_ended = has_ended(child);
    bool is_ready = poll(&wait, 1, had_ended ? 0 : POLL_MS) > 0;
    ssize_t count = is_ready ? read(wait.fd, block, sizeof block) : 0;
    if (count > 0)
        text_add_bytes(output, block, (size_t)count);
    else if (is_ready && !had_ended)
        os_sleep_us(REAP_NAP_US);
    return count > 0 || !had_ended;
}

struct os_trial system_finish(struct child *child)
{
    int status = 0;
    bool had_ended = has_ended(child);
    kill(-(pid_t)child->process, SIGKILL);
    kill((pid_t)child->process, SIGKILL);
    running_group = 0;
    close((int)child->output);
    for (int polls = 0; polls < REAP_POLLS && waitpid((pid_t)child->process, &status, WNOHANG) == 0; polls++)
        os_sleep_us(REAP_NAP_US);
    if (!had_ended)
        return (struct os_trial){.end = OS_TRIAL_HUNG};
    return WIFSIGNALED(status)
               ? (struct os_trial){.end = OS_TRIAL_SIGNALLED, .detail = (unsigned)WTERMSIG(status)}
               : (struct os_trial){.end = OS_TRIAL_EXITED, .detail = (unsigned)WEXITSTATUS(status)};
}

int system_execute(char *const *words)
{
    fflush(NULL);
    execvp(words[0], words);
    return errno;
}

/* The variable has the descriptor, the device and inode by which the loader knows that it is still the same
 * file, and the process in which it can be found again if it has been closed. */
void system_hand_on_stderr(void)
{
    enum { HIGH_DESCRIPTOR = 199 }; /* out of the way of those that a shell or a program chooses */
    struct stat status;
    int copy = fstat(STDERR_FILENO, &status) == 0 ? fcntl(STDERR_FILENO, F_DUPFD, HIGH_DESCRIPTOR) : -1;
    /* A child that opens the file again appends to it, and what is written here must not overwrite that. */
    if (copy >= 0 && S_ISREG(status.st_mode))
        fcntl(copy, F_SETFL, fcntl(copy, F_GETFL) | O_APPEND);
    system_set_variable("CLUTCH_STDERR",
                        copy < 0 ? NULL
                                 : keep_format("%d:%llu:%llu:%ld", copy, (unsigned long long)status.st_dev,
                                               (unsigned long long)status.st_ino, (long)getpid()));
}

void system_changed_handlers(struct text *names)
{
    static const int watched[] = {SIGSEGV, SIGBUS,  SIGILL,  SIGFPE,  SIGABRT, SIGINT,  SIGTERM,
                                  SIGHUP,  SIGPIPE, SIGCHLD, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM};
    static void (*known[COUNT_OF(watched)])(int);
    for (size_t i = 0; i < COUNT_OF(watched); i++) {
        struct sigaction action;
        sigaction(watched[i], NULL, &action);
        if (action.sa_handler != known[i])
            text_format(names, "%s%s", names->length ? " " : "", os_signal_name((unsigned)watched[i]));
        known[i] = action.sa_handler;
    }
}

int system_remove(const char *path)
{
    return unlink(path) == 0 ? 0 : errno;
}

/* The job stays in this command's process group, so that it can use the terminal, and Ctrl-C reaches it
 * directly. A signal that another process sends to this command is passed on, and the job decides what to do
 * about it. It is killed only at its time limit, or after a burst of interrupts. */
#include "cli/job/supervise.h"

#include <errno.h>

#ifdef _WIN32

const char *make_private_folder(const char **folder)
{
    (void)folder;
    return "this command is not available on Windows; set OCL_ICD_DEBUG for the program instead";
}

int supervise(struct job *job)
{
    (void)job;
    return ENOSYS;
}

bool process_is_running(uint64_t process)
{
    (void)process;
    return false;
}

#else

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

enum {
    NAP_US = 5000,
    GRACE_S = 3,      /* between asking the job to stop and killing it */
    STRAGGLERS_S = 1, /* for processes that outlive the command */
    BURST = 3,        /* this many interrupts within BURST_MS kill a job that ignores them */
    BURST_MS = 800,
    DEEPEST_FAMILY = 256,
};

static struct relayed_signal {
    int number;
    bool asks_to_stop;
    volatile sig_atomic_t is_due;
} relayed[] = {{SIGINT, true, 0},   {SIGTERM, true, 0},  {SIGHUP, true, 0},   {SIGQUIT, true, 0},
               {SIGUSR1, false, 0}, {SIGUSR2, false, 0}, {SIGALRM, false, 0}, {SIGXCPU, false, 0}};
static volatile sig_atomic_t last_stop, last_relayed_stop, has_had_burst;

const char *make_private_folder(const char **folder)
{
    const char *parent = system_variable("TMPDIR") ? absolute(system_variable("TMPDIR")) : "/tmp";
    char *pattern = (char *)path_join(parent, "clutch-XXXXXX");
    *folder = mkdtemp(pattern);
    return *folder ? NULL : keep_format("cannot make a folder in %s: %s", parent, strerror(errno));
}

static void note_interrupt(void)
{
    static uint64_t times_ns[BURST];
    static unsigned count;
    uint64_t now_ns = times_ns[count++ % BURST] = os_monotonic_ns();
    if (count >= BURST && now_ns - times_ns[count % BURST] < BURST_MS * UINT64_C(1000000))
        has_had_burst = true;
}

/* The terminal signals the whole group, but for a hang-up, which may reach only the session's leader. */
static void note_signal(int number, siginfo_t *info, void *unused)
{
    (void)unused;
    struct relayed_signal *entry = relayed;
    while (entry->number != number)
        entry++;
    bool is_from_terminal =
        (number == SIGINT || number == SIGQUIT) && info->si_code != SI_USER && !info->si_pid;
    if (!is_from_terminal)
        entry->is_due = true;
    if (entry->asks_to_stop)
        last_stop = number;
    if (entry->asks_to_stop && !is_from_terminal)
        last_relayed_stop = number;
    if (number == SIGINT)
        note_interrupt();
}

/* A signal that was ignored, as under nohup, stays so for the job too. */
static void catch_signals(void)
{
    struct sigaction catching = {.sa_sigaction = note_signal, .sa_flags = SA_SIGINFO | SA_RESTART}, before;
    for (size_t i = 0; i < COUNT_OF(relayed); i++)
        if (sigaction(relayed[i].number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(relayed[i].number, &catching, NULL);
    signal(SIGCHLD, SIG_DFL);
}

bool process_is_running(uint64_t process)
{
    return process && kill((pid_t)process, 0) == 0;
}

/* 0 if /proc does not tell. */
static pid_t parent_of(pid_t process)
{
    char path[64], line[256];
    snprintf(path, sizeof path, "/proc/%ld/stat", (long)process);
    FILE *file = fopen(path, "r");
    if (!file)
        return 0;
    line[fread(line, 1, sizeof line - 1, file)] = '\0';
    fclose(file);
    const char *name_end = strrchr(line, ')'); /* the line starts "PID (NAME) STATE PARENT" */
    return name_end && strlen(name_end) > strlen(") S ") ? (pid_t)strtol(name_end + strlen(") S "), NULL, 10)
                                                         : 0;
}

struct family {
    pid_t command, *members;
    size_t count;
};

static void collect_descendant(const char *name, void *context)
{
    struct family *family = context;
    pid_t process = (pid_t)strtol(name, NULL, 10), ancestor = process;
    if (process <= 0 || process == family->command || process == getpid())
        return;
    for (int depth = 0; depth < DEEPEST_FAMILY && ancestor > 0 && ancestor != getpid(); depth++)
        ancestor = parent_of(ancestor);
    pid_t *members =
        ancestor == getpid() ? realloc(family->members, (family->count + 1) * sizeof *members) : NULL;
    if (members) {
        members[family->count++] = process;
        family->members = members;
    }
}

/* `command` is 0 once it has ended. A system without /proc tells of no other process of the job. */
static void signal_job(pid_t command, int number)
{
    struct family family = {.command = command};
    os_list_folder("/proc", collect_descendant, &family);
    if (command)
        kill(command, number);
    for (size_t i = 0; i < family.count; i++)
        kill(family.members[i], number);
    free(family.members);
}

/* A pipe that a successful exec closes brings back the reason of a failed one. */
static int start(const struct job *job, pid_t *command)
{
    int ends[2], error = 0;
    if (pipe(ends) != 0)
        return errno;
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        fcntl(ends[i], F_SETFD, FD_CLOEXEC);
    fflush(NULL);
    *command = fork();
    if (*command == 0) {
        if (job->stdout_is_taken)
            dup2(STDERR_FILENO, STDOUT_FILENO);
        error = system_execute(job->command);
        _exit(write(ends[1], &error, sizeof error) < 0);
    }
    error = *command < 0 ? errno : 0;
    close(ends[1]);
    if (!error && read(ends[0], &error, sizeof error) > 0)
        waitpid(*command, NULL, 0);
    close(ends[0]);
    return error;
}

/* Collects the processes that have ended, and tells whether any is left. */
static bool reap(struct job *job, pid_t *command)
{
    int status;
    pid_t process;
    while ((process = waitpid(-1, &status, WNOHANG)) > 0) {
        if (process != *command)
            continue;
        *command = 0;
        job->detail = (unsigned)(WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
        if (job->end != JOB_TIMED_OUT)
            job->end = WIFSIGNALED(status) ? JOB_SIGNALLED : JOB_EXITED;
    }
    return process == 0;
}

static uint64_t seconds_from_now(unsigned seconds)
{
    return os_monotonic_ns() + seconds * UINT64_C(1000000000);
}

static bool has_passed(uint64_t deadline_ns)
{
    return deadline_ns && os_monotonic_ns() >= deadline_ns;
}

/* Only the command gets them, as under `clutch run`: a signal that it handles might kill its helpers. */
static void relay_signals(pid_t command)
{
    for (size_t i = 0; i < COUNT_OF(relayed); i++) {
        if (relayed[i].is_due) {
            relayed[i].is_due = false;
            kill(command, relayed[i].number);
        }
    }
}

int supervise(struct job *job)
{
#ifdef __linux__
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* orphans of the job become our children, so that none is lost */
#endif
    catch_signals();
    pid_t command = 0;
    int error = start(job, &command);
    if (error)
        return error;

    uint64_t stop_at = job->limit_s ? seconds_from_now(job->limit_s) : 0, kill_at = 0, leave_at = 0;
    while ((job->left_processes = reap(job, &command)) && !has_passed(leave_at)) {
        if (command) {
            relay_signals(command);
        } else if (last_relayed_stop) { /* a shell that was stopped leaves its children behind */
            signal_job(0, last_relayed_stop);
            last_relayed_stop = 0;
        }
        if (command && !kill_at && has_passed(stop_at)) {
            job->end = JOB_TIMED_OUT;
            signal_job(command, SIGTERM);
        }
        if (!kill_at && (job->end == JOB_TIMED_OUT || has_had_burst))
            kill_at = seconds_from_now(GRACE_S);
        if (has_passed(kill_at))
            signal_job(command, SIGKILL);
        if (!leave_at && (kill_at ? has_passed(kill_at) : !command))
            leave_at = seconds_from_now(kill_at ? GRACE_S : STRAGGLERS_S);
        os_sleep_us(NAP_US);
    }
    job->interruption = (unsigned)last_stop;
    if (command && job->end != JOB_TIMED_OUT) { /* it is stuck in the kernel, where even SIGKILL must wait */
        job->end = JOB_SIGNALLED;
        job->detail = SIGKILL;
    }
    return 0;
}

#endif

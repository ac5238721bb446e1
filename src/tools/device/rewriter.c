#include "tools/device/rewriter.h"

#include "os/os.h"
#include "tools/tool.h"

const char rewriter_is_missing[] =
    "clutch-rewrite is not installed; it is built with Clutch where clang and libclang-dev (conda-forge: "
    "clangdev=19) are";

#ifdef __GLIBC__

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LIMIT_MS = 60000, LARGEST_ANSWER = 256 << 20, LONGEST_COMPLAINT = 200 };

static struct text found_path;

static void find_rewriter(void)
{
    const char *named = tool_variable("CLUTCH_REWRITER");
    struct text own;
    text_init(&found_path);
    text_init(&own);
    if (named) {
        os_real_path(named, &found_path);
    } else if (!os_is_privileged() && os_own_path(&own)) {
        /* The loader is in lib/, or in a folder of lib/. */
        text_truncate(&own, (size_t)(strrchr(own.data, '/') - own.data));
        for (int level = 0; level < 2 && !found_path.length; level++) {
            text_add(&own, "/..");
            size_t length = own.length;
            text_add(&own, "/bin/clutch-rewrite");
            os_real_path(own.data, &found_path);
            text_truncate(&own, length);
        }
    }
    text_free(&own);
}

const char *rewriter_path(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_rewriter);
    return found_path.length && !found_path.failed ? found_path.data : NULL;
}

struct job {
    const char *mode;
    struct text folder, output, errors, path, library_path;
};

struct outcome {
    int start_error, status;
};

/* This runs in a copy of the process. If the copy itself became the rewriter, its end would raise SIGCHLD. */
static void run_and_wait(struct os_trial_progress *progress, void *context)
{
    const struct job *job = context;
    struct outcome *outcome = progress->results;
    char *arguments[] = {found_path.data, (char *)job->mode, job->folder.data, NULL};
    /* What the job preloads, and clang's own variables, must not reach it. A package's rewriter looks for
     * clang on PATH. */
    char *environment[] = {job->path.data, job->library_path.length ? job->library_path.data : NULL, NULL};
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    pid_t child;
    progress->step = 1;
    /* Before 2.24, glibc would otherwise run the program's fork handlers, which wait for threads that are not
     * here. */
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_USEVFORK);
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, job->output.data, O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, job->errors.data, O_WRONLY | O_CREAT, 0600);
    outcome->start_error = posix_spawn(&child, arguments[0], &files, &attributes, arguments, environment);
    if (!outcome->start_error && waitpid(child, &outcome->status, 0) != child)
        outcome->start_error = errno;
}

static int write_input(const char *folder, const struct rewriter_file *file)
{
    struct text path;
    text_init(&path);
    text_format(&path, "%s/%s", folder, file->name);
    /* A header's name is the program's choice, and must not lead out of the folder. */
    int error = path.failed ? ENOMEM : strstr(path.data + strlen(folder), "/../") ? EINVAL : 0;
    if (!error) {
        char *last_slash = strrchr(path.data, '/');
        *last_slash = '\0';
        os_make_folders(path.data);
        *last_slash = '/';
        error = os_write_file(path.data, file->content, file->length, false);
    }
    text_free(&path);
    return error;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

static void say_exit(const struct job *job, int status, struct text *why)
{
    struct text complaint;
    text_init(&complaint);
    os_read_file(job->errors.data, LARGEST_ANSWER, &complaint);
    size_t length = strcspn(complaint.data, "\n");
    text_format(why, "clutch-rewrite exited with %d%s%.*s", status, length ? ": " : "",
                (int)(length < LONGEST_COMPLAINT ? length : LONGEST_COMPLAINT), complaint.data);
    text_free(&complaint);
}

static bool run_job(struct job *job, struct text *answer)
{
    struct outcome outcome = {0};
    struct os_trial trial = os_run_trial(run_and_wait, job, LIMIT_MS, &outcome, sizeof outcome);
    size_t length = answer->length;
    if (trial.end == OS_TRIAL_HUNG) {
        text_format(answer, "clutch-rewrite did not end in %d seconds", LIMIT_MS / 1000);
    } else if (trial.end != OS_TRIAL_FINISHED || outcome.start_error) {
        text_format(answer, "clutch-rewrite could not be started (%s)",
                    strerror(outcome.start_error ? outcome.start_error : EAGAIN));
    } else if (WIFSIGNALED(outcome.status)) {
        text_format(answer, "clutch-rewrite crashed with %s",
                    os_signal_name((unsigned)WTERMSIG(outcome.status)));
    } else if (outcome.status) {
        say_exit(job, WEXITSTATUS(outcome.status), answer);
    } else if (os_read_file(job->output.data, LARGEST_ANSWER, answer) != 0) {
        text_truncate(answer, length);
        text_add(answer, "clutch-rewrite's answer could not be read");
    } else {
        return true;
    }
    return false;
}

bool rewriter_run(const char *mode, const struct rewriter_file *files, size_t count, struct text *answer)
{
    if (!rewriter_path()) {
        text_add(answer, rewriter_is_missing);
        return false;
    }
    const char *temporary = tool_variable("TMPDIR"), *library_path = tool_variable("LD_LIBRARY_PATH");
    struct job job = {.mode = mode};
    struct text *texts[] = {&job.folder, &job.output, &job.errors, &job.path, &job.library_path};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        text_init(texts[i]);
    text_format(&job.folder, "%s/clutch-rewrite-XXXXXX", temporary && *temporary == '/' ? temporary : "/tmp");
    bool has_folder = !job.folder.failed && mkdtemp(job.folder.data);
    int error = has_folder ? 0 : errno;
    text_format(&job.output, "%s/.output", job.folder.data);
    text_format(&job.errors, "%s/.errors", job.folder.data);
    text_format(&job.path, "PATH=%s", tool_variable("PATH") ? tool_variable("PATH") : "");
    if (library_path)
        text_format(&job.library_path, "LD_LIBRARY_PATH=%s", library_path);
    for (size_t i = 0; !error && i < count; i++)
        error = write_input(job.folder.data, &files[i]);

    if (error)
        text_format(answer, "clutch-rewrite's temporary files could not be written (%s)", strerror(error));
    bool has_answer = !error && run_job(&job, answer);
    if (has_folder)
        nftw(job.folder.data, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        text_free(texts[i]);
    return has_answer;
}

#else

const char *rewriter_path(void)
{
    return NULL;
}

bool rewriter_run(const char *mode, const struct rewriter_file *files, size_t count, struct text *answer)
{
    (void)mode, (void)files, (void)count;
    text_add(answer, "kernels' source is read only on Linux with glibc");
    return false;
}

#endif

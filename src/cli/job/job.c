#include "cli/job/job.h"

#include "cli/job/supervise.h"

#include <errno.h>

enum { TIMED_OUT = 124, CANNOT_EXECUTE = 126, NOT_FOUND = 127, SIGNALLED = 128 }; /* as a shell has them */

/* In the name of the log's file, a percent sign starts a pattern. */
static const char *with_percent_doubled(const char *path)
{
    struct text doubled;
    text_init(&doubled);
    for (; *path; path++)
        text_add_bytes(&doubled, *path == '%' ? "%%" : path, *path == '%' ? 2 : 1);
    return keep_text(&doubled);
}

const struct flag job_timeout_flag = {
    "--timeout", "SECONDS",
    .help =
        "Stop the job after this time, with SIGTERM and then SIGKILL. Report as usual, and exit with 124."};

int job_prepare(struct job *job)
{
    enum { WEEK_S = 7 * 24 * 3600 };
    if (flag_is_given(&job_timeout_flag))
        job->limit_s = flag_seconds(&job_timeout_flag, WEEK_S);
    if (os_file_kind(own_loader()) != OS_REGULAR)
        return fail("the loader is missing: %s", own_loader());
    const char *refusal = make_private_folder(&job->folder);
    if (refusal)
        return fail("%s", refusal);
    if (!job->words)
        return EXIT_FINE;
    system_set_variable("OCL_ICD_DEBUG", job->words);
    system_set_variable("OCL_ICD_DEBUG_FORMAT", "json");
    system_set_variable("OCL_ICD_DEBUG_FILE", path_join(with_percent_doubled(job->folder), "%p" LOG_SUFFIX));
    return EXIT_FINE;
}

int job_run(struct job *job)
{
    if (choose_drivers(*job->command, DEFAULT_LIMIT_S) != EXIT_FINE)
        return EXIT_FAILED;
    uint64_t start_ns = os_monotonic_ns();
    int error = supervise(job);
    job->duration_ns = os_monotonic_ns() - start_ns;
    return error ? job_cannot_start(*job->command, error) : EXIT_FINE;
}

int job_cannot_start(const char *command, int error)
{
    fail("cannot run %s: %s", quoted(command), strerror(error));
    return error == ENOENT ? NOT_FOUND : CANNOT_EXECUTE;
}

int job_exit_status(const struct job *job)
{
    return job->end == JOB_TIMED_OUT ? TIMED_OUT
                                     : (int)job->detail + (job->end == JOB_SIGNALLED ? SIGNALLED : 0);
}

const char *job_ending(const struct job *job)
{
    if (job->end == JOB_TIMED_OUT)
        return keep_format("was stopped at its time limit of %u s", job->limit_s);
    if (job->end == JOB_SIGNALLED)
        return keep_format("was ended by %s", os_signal_name(job->detail));
    if (job->interruption)
        return keep_format("exited with status %u after %s", job->detail, os_signal_name(job->interruption));
    return keep_format("exited with status %u", job->detail);
}

const char *job_end_name(const struct job *job)
{
    return job->end == JOB_EXITED ? "exited" : job->end == JOB_SIGNALLED ? "signalled" : "timed-out";
}

/* Each worker of pytest has a folder inside the job's. Links are not followed. */
static struct list folders_of(const struct job *job)
{
    struct list names = folder_names(job->folder), folders = {.capacity = 0};
    const char *name, *real = path_real(job->folder);
    LIST_EACH (name, &names) {
        const char *path = path_join(job->folder, name);
        const char *target = *name != '.' && os_file_kind(path) == OS_FOLDER ? path_real(path) : NULL;
        if (real && target && strcmp(target, path_join(real, name)) == 0)
            list_append(&folders, path);
    }
    list_append(&folders, job->folder);
    return folders;
}

struct list job_files(const struct job *job, const char *suffix)
{
    struct list folders = folders_of(job), paths = {.capacity = 0};
    const char *folder, *name;
    LIST_EACH (folder, &folders) {
        struct list names = folder_names(folder);
        LIST_EACH (name, &names)
            if (*name != '.' && span_ends_with(span_of(name), suffix))
                list_append(&paths, path_join(folder, name));
    }
    return paths;
}

bool each_line_of(FILE *file, void (*visit)(const char *line, size_t length, void *context), void *context)
{
    char block[16384];
    struct text line;
    text_init(&line);
    for (size_t count; (count = fread(block, 1, sizeof block, file));) {
        const char *start = block, *end = block + count;
        for (const char *newline; (newline = memchr(start, '\n', (size_t)(end - start)));
             start = newline + 1) {
            text_add_bytes(&line, start, (size_t)(newline - start));
            visit(line.data, line.length, context);
            text_truncate(&line, 0);
        }
        text_add_bytes(&line, start, (size_t)(end - start));
    }
    bool is_whole = !line.length && !line.failed && !ferror(file);
    text_free(&line);
    return is_whole;
}

bool job_each_line(const char *path, void (*visit)(const char *line, size_t length, void *context),
                   void *context)
{
    FILE *file = os_file_kind(path) == OS_REGULAR ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    bool is_whole = each_line_of(file, visit, context);
    fclose(file);
    return is_whole;
}

struct event_visitor {
    void (*visit)(const struct json *event, void *context);
    void *context;
};

static void visit_line(const char *line, size_t length, void *context)
{
    const struct event_visitor *visitor = context;
    struct json *event = json_parse(line, length);
    if (event && event->type == JSON_OBJECT)
        visitor->visit(event, visitor->context);
    json_free(event);
}

void job_each_event(const struct job *job, void (*visit)(const struct json *event, void *context),
                    void *context)
{
    struct event_visitor visitor = {visit, context};
    struct list logs = job_files(job, LOG_SUFFIX);
    const char *path;
    LIST_EACH (path, &logs)
        job_each_line(path, visit_line, &visitor);
}

void job_remove(const struct job *job)
{
    if (!job->folder)
        return;
    struct list files = job_files(job, "");
    const char *path;
    LIST_EACH (path, &files)
        remove(path); /* a folder comes after its files */
    remove(job->folder);
}

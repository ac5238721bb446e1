#include "cli/check/deep.h"

#ifdef _WIN32
int deep_start(const struct job *job)
{
    (void)job;
    return fail("--deep is not available on Windows");
}

void deep_finish(struct report *report)
{
    (void)report;
}
#else
#include "os/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Oclgrind empties its log file for each new context, so the log is a pipe, which a thread reads. */
static int log_pipe;
static struct text said;
static atomic_bool has_read_all;

/* Oclgrind writes text. The zero byte that ends the reading comes from `deep_finish`. */
static void read_log(void)
{
    enum { MOST_KEPT = 64 << 20 };
    char block[4096];
    for (ssize_t count; (count = read(log_pipe, block, sizeof block)) > 0;) {
        if (said.length < MOST_KEPT)
            text_add_bytes(&said, block, (size_t)count);
        if (memchr(block, '\0', (size_t)count))
            break;
    }
    has_read_all = true;
}

static const char *find_oclgrind(void)
{
    static const char *const folders[] = {"lib/oclgrind", "lib", "lib64", "lib64/oclgrind"};
    static const char *const names[] = {"liboclgrind-rt-icd.so", "liboclgrind-rt-icd.dylib"};
    const char *program = find_program("oclgrind"), *real = program ? path_real(program) : NULL;
    for (size_t i = 0; real && i < COUNT_OF(folders) * COUNT_OF(names); i++) {
        const char *folder = path_join(path_folder(path_folder(real)), folders[i / COUNT_OF(names)]);
        const char *library = path_join(folder, names[i % COUNT_OF(names)]);
        if (os_file_kind(library) == OS_REGULAR)
            return library;
    }
    return NULL;
}

int deep_start(const struct job *job)
{
    static const char *const other_choices[] = {"OCL_ICD_FILENAMES", "OCL_ICD_SELECT",
                                                "OCL_ICD_VISIBLE_DEVICES", "OCL_ICD_DEFAULT_PLATFORM"};
    const char *library = find_oclgrind(), *log = path_join(job->folder, "oclgrind");
    if (!library)
        return fail("--deep needs Oclgrind, with its `oclgrind` command on PATH; Debian and conda-forge call "
                    "the package oclgrind");
    text_init(&said);
    if (mkfifo(log, S_IRUSR | S_IWUSR) != 0 || (log_pipe = open(log, O_RDWR | O_CLOEXEC)) < 0 ||
        !os_start_thread(read_log))
        return fail("cannot make a pipe for Oclgrind's log at %s: %s", log, strerror(errno));
    for (size_t i = 0; i < COUNT_OF(other_choices); i++)
        system_set_variable(other_choices[i], NULL);
    system_set_variable("OCL_ICD_VENDORS", library);
    system_set_variable("OCLGRIND_LOG", log);
    if (!system_variable("OCLGRIND_DATA_RACES"))
        system_set_variable("OCLGRIND_DATA_RACES", "1");
    return EXIT_FINE;
}

static const char *rule_of(const char *headline)
{
    return starts_with(headline, "Invalid read")    ? "oclgrind-invalid-read"
           : starts_with(headline, "Invalid write") ? "oclgrind-invalid-write"
           : strstr(headline, "data race")          ? "oclgrind-data-race"
                                                    : "oclgrind-other";
}

static void add_line_with(struct text *likeness, const char *detail, const char *start)
{
    const char *line = strstr(detail, start);
    if (line)
        text_add_bytes(likeness, line, strcspn(line, "\n"));
}

/* A message is a headline and then lines that start with a tab. An empty line comes between messages. */
static void take_message(struct report *report, char *message)
{
    struct text likeness;
    message += strspn(message, "\n");
    char *detail = message + strcspn(message, "\n");
    if (*detail)
        *detail++ = '\0';
    if (!*message || strstr(message, "suppressing further errors"))
        return;
    text_init(&likeness);
    add_line_with(&likeness, detail, "Kernel: ");
    add_line_with(&likeness, detail, "At line ");
    report_add(report, rule_of(message), message, detail, likeness.data);
    text_free(&likeness);
}

void deep_finish(struct report *report)
{
    if (write(log_pipe, "", 1) != 1)
        return;
    while (!has_read_all)
        os_sleep_us(1000);
    char *message = said.data;
    for (char *end; (end = strstr(message, "\n\n")); message = end + 2) {
        *end = '\0';
        take_message(report, message);
    }
    take_message(report, message);
}
#endif

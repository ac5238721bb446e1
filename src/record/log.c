#include "record/log.h"

#include "os/lock.h"
#include "record/line.h"

#include <errno.h>

const struct documented_word topic_words[] = {
#define TOPIC(name, word, help) {word, help},
#include "record/topics.h"
};

struct log_options log_options;

static struct lock output_lock;
static struct os_output output;
static struct text folder; /* the working folder at the start, where a relative name stays */
static bool needs_reopening, is_forked_child;
static uint64_t process_id;

bool log_add_topics(struct span word, unsigned *topics)
{
    uint64_t found = 0;
    if (span_to_number(word, UINT32_MAX, &found)) {
        *topics |= (unsigned)found & (LOG_PROBLEMS | LOG_DISCOVERY | LOG_CALLS | LOG_TABLES);
        return true;
    }
    found = span_is(word, "all") ? LOG_HELP - 1 : 0;
    for (unsigned i = 0; i < TOPIC_COUNT; i++)
        if (span_is(word, topic_words[i].word))
            found = 1U << i;
    *topics |= (unsigned)found;
#define TOOL_WORD(name, word, implied, help) *topics |= found & LOG_##name ? (implied) : 0;
#include "tools/words.h"
    return found != 0;
}

void log_add_topics_of_variables(unsigned *topics, unsigned *unasked,
                                 const char *(*value_of)(const char *name))
{
    unsigned wanted = 0;
#define TOOL_VARIABLE(name, turned_on, help) wanted |= (turned_on) != 0 && value_of(#name) ? (turned_on) : 0;
#include "tools/variables.h"
    *unasked = wanted & ~*topics;
    *topics |= wanted;
}

bool log_choose_format(struct log_options *options, const char *name)
{
    static const char *const names[] = {
        [FORMAT_TEXT] = "text", [FORMAT_JSON] = "json", [FORMAT_PERFETTO] = "perfetto"};
    for (unsigned i = 0; name && i < COUNT_OF(names); i++) {
        options->format = (enum log_format)i;
        if (span_is(span_trim(span_of(name)), names[i]))
            return true;
    }
    options->format = options->topics & LOG_TIMELINE && options->file ? FORMAT_PERFETTO : FORMAT_TEXT;
    return !name;
}

bool log_file_name(struct text *path)
{
    const char *pattern = log_options.file;
    if (pattern && folder.length && !os_path_is_absolute(pattern))
        text_format(path, "%s%c", folder.data, os_path_separator);
    for (; pattern && *pattern; pattern++) {
        if (pattern[0] == '%' && pattern[1] == 'p') {
            text_add_unsigned(path, process_id);
            pattern++;
        } else {
            text_add_char(path, *pattern);
            pattern += pattern[0] == '%' && pattern[1] == '%';
        }
    }
    return pattern != NULL;
}

/* Falls back to stderr. */
static int open_output(void)
{
    const char *header = log_options.format == FORMAT_PERFETTO ? "[\n" : "";
    struct text path;
    text_init(&path);
    bool has_file = log_file_name(&path);
    int error = !has_file ? 0 : path.failed ? ENOMEM : os_output_open(&output, path.data, header);
    text_free(&path);
    if (!has_file || error) {
        os_output_use_stderr(&output, log_wants(LOG_CALLS));
        os_output_write(&output, header, strlen(header));
    }
    return error;
}

/* The child's file is opened when it first logs: most children only exec. */
static void continue_in_child(void)
{
    lock_release(&output_lock);
    process_id = os_process_id();
    line_meet_process(process_id);
    is_forked_child = true;
    needs_reopening = log_options.file && strstr(log_options.file, "%p");
}

int log_start(const struct log_options *options)
{
    if (!options->topics || process_id)
        return 0;
    log_options = *options;
    log_options.start_ns = options->start_ns ? options->start_ns : os_monotonic_ns();
    process_id = os_process_id();
    line_meet_process(process_id);
    text_init(&folder);
    if (options->file)
        os_real_path(".", &folder);
    os_on_fork(NULL, NULL, continue_in_child);
    int error = options->write ? 0 : open_output();
    if (error) {
        log_options.topics |= LOG_PROBLEMS;
        log_options.file = NULL;
    }
    return error;
}

bool log_is_in_forked_child(void)
{
    return is_forked_child;
}

/* A daemon closes all descriptors, and may since have opened a file of its own under our number. Asking the
 * system about that costs more than writing a line. But it gives out the lowest free number, so a program
 * must open hundreds of files to reach a high one, and for as long as that takes at least, the last answer
 * holds. */
static bool output_is_intact_inlock(uint64_t now_ns)
{
    enum { HIGH_NUMBER = 200, ANSWER_HOLDS_NS = 50000 };
    static uint64_t asked_ns;
    if (output.handle >= HIGH_NUMBER && now_ns - asked_ns < ANSWER_HOLDS_NS && !needs_reopening)
        return true;
    asked_ns = now_ns;
    return os_output_is_intact(&output);
}

void log_write_at(const char *bytes, size_t length, uint64_t now_ns)
{
    if (log_options.write) {
        log_options.write(bytes, length);
        return;
    }
    /* A pipe keeps only short writes whole, so threads take turns. */
    lock_take(&output_lock);
    bool is_ours = output_is_intact_inlock(now_ns);
    if (is_ours && needs_reopening)
        os_output_close(&output);
    if (!is_ours || needs_reopening)
        open_output();
    needs_reopening = false;
    if (os_output_write(&output, bytes, length) == EBADF && !os_output_is_intact(&output)) {
        open_output();
        os_output_write(&output, bytes, length);
    }
    lock_release(&output_lock);
}

void log_write(const char *bytes, size_t length)
{
    log_write_at(bytes, length, os_monotonic_ns());
}

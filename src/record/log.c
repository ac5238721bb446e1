#include "record/log.h"

#include "base/digits.h"
#include "base/escape.h"
#include "os/lock.h"
#include "os/os.h"

#include <errno.h>
#include <stdio.h>

static const char perfetto_header[] = "[\n";

const struct os_output *_Atomic log_plain_output;

static struct os_output output;
static struct lock output_lock;
static bool needs_reopening;
static bool is_forked_child;
static uint64_t process_id, start_ns;

static char text_start[2 * TEXT_SHORT];
static size_t text_start_length;

static void note_process(void)
{
    process_id = os_process_id();
    text_start_length =
        (size_t)snprintf(text_start, sizeof text_start, "clutch[%llu:", (unsigned long long)process_id);
}

/* Whether the name holds %p is returned. */
static bool expand_file_name(const char *pattern, struct text *path)
{
    bool has_process_id = false;
    for (; *pattern; pattern++) {
        if (pattern[0] == '%' && pattern[1] == 'p') {
            text_add_unsigned(path, process_id);
            has_process_id = true;
            pattern++;
        } else {
            text_add_char(path, *pattern);
            pattern += pattern[0] == '%' && pattern[1] == '%';
        }
    }
    return has_process_id;
}

static bool is_file_per_process;

/* Falls back to stderr. */
static int choose_output(void)
{
    const char *header = settings.format == FORMAT_PERFETTO ? perfetto_header : "";
    int error = 0;
    if (settings.values[OCL_ICD_DEBUG_FILE]) {
        struct text path;
        text_init(&path);
        is_file_per_process = expand_file_name(settings.values[OCL_ICD_DEBUG_FILE], &path);
        error = path.failed ? ENOMEM : os_output_open(&output, path.data, header);
        text_free(&path);
        if (!error)
            return 0;
    }
    os_output_use_stderr(&output, log_wants(LOG_CALLS));
    os_output_write(&output, header, strlen(header));
    return error;
}

static int open_output(void)
{
    int error = choose_output();
    log_plain_output = output.is_plain_file && !output.is_size_limited ? &output : NULL;
    return error;
}

/* The child's file is opened when it first logs: most children only exec. */
static void continue_in_child(void)
{
    lock_release(&output_lock);
    note_process();
    is_forked_child = true;
    needs_reopening = is_file_per_process;
    if (needs_reopening)
        log_plain_output = NULL;
}

static void log_words(const char *title, const struct documented_word *words, size_t count)
{
    log_message("help", "%s", title);
    for (size_t i = 0; i < count; i++)
        log_message("help", "  %-32s  %s", words[i].word, words[i].help);
}

void log_start(struct findings *findings)
{
    if (!settings.topics || process_id)
        return;
    note_process();
    start_ns = os_monotonic_ns();
    os_on_fork(NULL, NULL, continue_in_child);
    int error = open_output();
    if (error) {
        settings.topics |= LOG_PROBLEMS;
        settings_complain(findings, OCL_ICD_DEBUG_FILE, "cannot write to %s (%s), so the log goes to stderr",
                          settings.values[OCL_ICD_DEBUG_FILE], strerror(error));
    }
    if (log_wants(LOG_HELP)) {
        log_words("OCL_ICD_DEBUG takes \"all\", or any of these, separated by commas:", topic_words,
                  TOPIC_COUNT);
        log_words("Clutch " CLUTCH_VERSION " reads these variables:", variable_words, VARIABLE_COUNT);
    }
}

bool log_is_in_forked_child(void)
{
    return is_forked_child;
}

static void add_json_start(struct text *line, const char *name, char phase, uint64_t time_ns)
{
    TEXT_ADD_LITERAL(line, "{\"pid\":");
    text_add_unsigned(line, process_id);
    TEXT_ADD_LITERAL(line, ",\"tid\":");
    text_add_unsigned(line, os_thread_id());
    if (settings.format == FORMAT_JSON) {
        TEXT_ADD_LITERAL(line, ",\"time\":");
        text_add_millionths(line, (time_ns - start_ns) / 1000);
        TEXT_ADD_LITERAL(line, ",\"event\":\"");
        return;
    }
    TEXT_ADD_LITERAL(line, ",\"ts\":"); /* on a clock that all processes share */
    text_add_thousandths(line, time_ns);
    TEXT_ADD_LITERAL(line, ",\"ph\":\"");
    text_add_char(line, phase);
    text_add(line, phase == 'i' ? "\",\"s\":\"t\",\"name\":\"" : "\",\"name\":\"");
    text_add(line, name);
    TEXT_ADD_LITERAL(line, "\",\"cat\":\"opencl\",\"args\":{\"event\":\"");
}

void log_line_begin_json(struct text *line, const char *event, const char *name, char phase, uint64_t time_ns)
{
    text_init(line);
    add_json_start(line, name, phase, time_ns);
    text_add(line, event);
    text_add_char(line, '"');
}

void log_line_begin_text(struct text *line, uint64_t time_ns)
{
    _Static_assert(sizeof line->storage > TEXT_SHORT + 3 * DIGITS_ROOM, "a new line has room for its stamp");
    uint64_t thread_id = os_thread_id();
    text_init(line);
    char *at = put_short(line->data, text_start, text_start_length);
    if (thread_id == process_id) /* the main thread, whose number is spelt out already */
        at = put_short(at, text_start + strlen("clutch["), text_start_length - strlen("clutch[:"));
    else
        at = put_unsigned(at, thread_id);
    *at = ' ';
    at = put_millionths(at + 1, (time_ns - start_ns) / 1000);
    text_end_at(line, PUT_LITERAL(at, "] "));
}

void log_line_write(const struct text *line, size_t from)
{
    if (line->failed) /* half a line would spoil the JSON */
        return;
    /* A pipe keeps only short writes whole, so threads take turns. */
    lock_take(&output_lock);
    if (needs_reopening) {
        os_output_close(&output);
        open_output();
        needs_reopening = false;
    }
    os_output_write(&output, line->data + from, line->length - from);
    lock_release(&output_lock);
}

void log_event(const char *event, const struct log_field *fields, size_t field_count, const char *format, ...)
{
    struct text message, line;
    va_list arguments;
    text_init(&message);
    va_start(arguments, format);
    text_format_list(&message, format, arguments);
    va_end(arguments);

    log_line_begin(&line, event, event, 'i', os_monotonic_ns());
    if (settings.format == FORMAT_TEXT) {
        escape_string(&line, message.data, ESCAPE_PROSE);
    } else {
        text_add(&line, ",\"message\":");
        escape_json_string(&line, message.data);
        for (size_t i = 0; i < field_count; i++) {
            text_format(&line, ",\"%s\":", fields[i].name);
            if (fields[i].text)
                escape_json_string(&line, fields[i].text);
            else
                text_add_unsigned(&line, fields[i].number);
        }
    }
    log_line_finish(&line);
    text_free(&line);
    text_free(&message);
}

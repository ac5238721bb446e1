#include "record/log.h"

#include "base/escape.h"
#include "os/lock.h"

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
/* Most programs make all their calls on one thread, so the start of its lines is kept ready. */
static struct {
    uint64_t id;
    char prefix[64];
} first_thread;
static unsigned (*destinations_of)(const char *event);
static void (*write_copy)(const struct text *line);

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

static void add_prefix(struct text *out, uint64_t thread)
{
    text_add(out, "clutch[");
    text_add_unsigned(out, process_id);
    text_add_char(out, ':');
    text_add_unsigned(out, thread);
    text_add_char(out, ' ');
}

static void meet_process(void)
{
    struct text prefix;
    process_id = os_process_id();
    first_thread.id = os_thread_id();
    text_init(&prefix);
    add_prefix(&prefix, first_thread.id);
    memcpy(first_thread.prefix, prefix.data, prefix.length + 1);
}

/* The child's file is opened when it first logs: most children only exec. */
static void continue_in_child(void)
{
    lock_release(&output_lock);
    meet_process();
    is_forked_child = true;
    needs_reopening = log_options.file && strstr(log_options.file, "%p");
}

int log_start(const struct log_options *options)
{
    if (!options->topics || process_id)
        return 0;
    log_options = *options;
    log_options.start_ns = options->start_ns ? options->start_ns : os_monotonic_ns();
    meet_process();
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

static void write_at(const char *bytes, size_t length, uint64_t now_ns)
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
    write_at(bytes, length, os_monotonic_ns());
}

static void begin_text(struct text *out, const char *event, uint64_t elapsed_us)
{
    const uint64_t thread = os_thread_id();
    if (thread == first_thread.id)
        text_add(out, first_thread.prefix);
    else
        add_prefix(out, thread);
    text_add_decimal(out, elapsed_us, 6);
    text_add(out, "] ");
    text_add(out, event);
    text_add(out, ": ");
}

void log_route(unsigned (*route)(const char *event), void (*copy)(const struct text *line))
{
    destinations_of = route;
    write_copy = copy;
}

static void begin_object(struct json_writer *json)
{
    json_begin_object(json, NULL);
    json_put_unsigned(json, "pid", process_id);
    json_put_unsigned(json, "tid", os_thread_id());
}

static void begin_json(struct json_writer *json, uint64_t elapsed_us)
{
    begin_object(json);
    json_put_decimal(json, "time", (int64_t)elapsed_us, 6);
}

static void begin_perfetto(struct json_writer *json, const char *name, char phase, uint64_t time_ns)
{
    begin_object(json);
    json_put_decimal(json, "ts", (int64_t)time_ns, 3); /* on a clock that all processes share */
    json_put_word(json, "ph", (char[]){phase, '\0'});
    if (phase == 'i')
        json_put_word(json, "s", "t");
    json_put_word(json, "name", name);
    json_put_word(json, "cat", "opencl");
    json_begin_object(json, "args");
}

static bool has_text(const struct log_line *line)
{
    return line->destinations & LOG_TO_OUTPUT && log_options.format == FORMAT_TEXT;
}

/* The fields are written once. If both destinations take them, log_finish copies them from `text` to `copy`.
 */
void log_begin_at(struct log_line *line, const char *event, const char *name, char phase, uint64_t time_ns)
{
    uint64_t elapsed_us = (time_ns - log_options.start_ns) / 1000;
    text_init(&line->text);
    text_init(&line->copy);
    line->destinations = destinations_of ? destinations_of(event) : LOG_TO_OUTPUT;
    line->time_ns = time_ns;
    line->fields = (struct json_writer){0};
    if (line->destinations & LOG_TO_COPY) {
        line->fields.out = &line->copy;
        begin_json(&line->fields, elapsed_us);
    }
    if (has_text(line)) {
        begin_text(&line->text, event, elapsed_us);
    } else if (line->destinations & LOG_TO_OUTPUT) {
        line->fields = (struct json_writer){.out = &line->text};
        if (log_options.format == FORMAT_JSON)
            begin_json(&line->fields, elapsed_us);
        else
            begin_perfetto(&line->fields, name, phase, time_ns);
    }
    line->fields_start = line->text.length;
    json_put_word(&line->fields, "event", event);
}

struct json_writer *log_values(struct log_line *line)
{
    line->plain = (struct json_writer){.out = &line->text, .style = JSON_PLAIN};
    return line->fields.out ? &line->fields : &line->plain;
}

void log_lend_room(struct log_line *line, char *room, size_t size)
{
    text_lend_room(&line->text, room, size / 2);
    text_lend_room(&line->copy, room + size / 2, size / 2);
}

void log_begin(struct log_line *line, const char *event, const char *name)
{
    log_begin_at(line, event, name, 'i', os_monotonic_ns());
}

void log_say(struct log_line *line, const char *message)
{
    json_put_string(&line->fields, "message", message);
    if (has_text(line))
        escape_string(&line->text, message, ESCAPE_PROSE);
}

static void say_list(struct log_line *line, const char *format, va_list arguments)
{
    struct text message;
    text_init(&message);
    text_format_list(&message, format, arguments);
    log_say(line, message.data);
    text_free(&message);
}

void log_aside(struct log_line *line, const char *format, ...)
{
    if (!has_text(line))
        return;
    struct text aside;
    va_list arguments;
    text_init(&aside);
    va_start(arguments, format);
    text_format_list(&aside, format, arguments);
    va_end(arguments);
    escape_string(&line->text, aside.data, ESCAPE_PROSE);
    text_free(&aside);
}

void log_put_fields(struct json_writer *json, const struct log_field *fields, size_t count)
{
    for (const struct log_field *field = fields; count--; field++)
        if (field->text)
            json_put_string(json, field->name, field->text);
        else
            json_put_unsigned(json, field->name, field->number);
}

static void finish_copy(struct log_line *line)
{
    if (line->fields.out == &line->text) {
        text_add_char(&line->copy, ',');
        text_add_bytes(&line->copy, line->text.data + line->fields_start,
                       line->text.length - line->fields_start);
        line->copy.failed |= line->text.failed;
    }
    text_add(&line->copy, "}\n");
    write_copy(&line->copy);
    text_free(&line->copy);
}

void log_finish(struct log_line *line)
{
    static const char *const ends[] = {
        [FORMAT_TEXT] = "\n", [FORMAT_JSON] = "}\n", [FORMAT_PERFETTO] = "}},\n"};
    if (line->destinations & LOG_TO_COPY)
        finish_copy(line);
    text_add(&line->text, ends[log_options.format]);
    if (line->destinations & LOG_TO_OUTPUT && !line->text.failed) /* half a line would spoil the JSON */
        write_at(line->text.data, line->text.length, line->time_ns);
    text_free(&line->text);
}

void log_event(const char *event, const struct log_field *fields, size_t field_count, const char *format, ...)
{
    struct log_line line;
    va_list arguments;
    log_begin(&line, event, event);
    va_start(arguments, format);
    say_list(&line, format, arguments);
    va_end(arguments);
    log_put_fields(&line.fields, fields, field_count);
    log_finish(&line);
}

void log_for_people(const char *event, const char *format, ...)
{
    if (log_options.format != FORMAT_TEXT)
        return;
    struct log_line line;
    va_list arguments;
    log_begin(&line, event, event);
    va_start(arguments, format);
    say_list(&line, format, arguments);
    va_end(arguments);
    log_finish(&line);
}

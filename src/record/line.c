/* The one writer of events: the frame of a line in each format. log.h declares it. */
#include "record/line.h"

#include "base/escape.h"
#include "os/os.h"

static uint64_t process_id;
/* Most programs make all their calls on one thread, so the start of its lines is kept ready. */
static struct {
    uint64_t id;
    char prefix[64];
} first_thread;
static unsigned (*destinations_of)(const char *event);
static void (*write_copy)(const struct text *line);

static void add_prefix(struct text *out, uint64_t thread)
{
    text_add(out, "clutch[");
    text_add_unsigned(out, process_id);
    text_add_char(out, ':');
    text_add_unsigned(out, thread);
    text_add_char(out, ' ');
}

void line_meet_process(uint64_t id)
{
    struct text prefix;
    process_id = id;
    first_thread.id = os_thread_id();
    text_init(&prefix);
    add_prefix(&prefix, first_thread.id);
    memcpy(first_thread.prefix, prefix.data, prefix.length + 1);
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
        log_write_at(line->text.data, line->text.length, line->time_ns);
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

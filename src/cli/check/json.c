/* The report as one JSON object. docs/check.md lists its fields. */
#include "base/escape.h"
#include "cli/check/report.h"

/* The separator that a member or an item needs at the end of `out`. */
static void add_comma(struct text *out)
{
    if (!strchr("[{", out->data[out->length - 1]))
        text_add_char(out, ',');
}

static void add_key(struct text *out, const char *key)
{
    add_comma(out);
    text_format(out, "\"%s\":", key);
}

static void add_string(struct text *out, const char *key, const char *value)
{
    if (!*value)
        return;
    add_key(out, key);
    escape_json_string(out, value);
}

static void add_number(struct text *out, const char *key, uint64_t value)
{
    add_key(out, key);
    text_format(out, "%llu", (unsigned long long)value);
}

static void add_objects(struct text *out, const char *key, const struct list *items,
                        void (*add_members)(struct text *out, const void *item))
{
    const void *item;
    add_key(out, key);
    text_add_char(out, '[');
    LIST_EACH (item, items) {
        add_comma(out);
        text_add_char(out, '{');
        add_members(out, item);
        text_add_char(out, '}');
    }
    text_add_char(out, ']');
}

static void add_frame(struct text *out, const void *item)
{
    const struct source_frame *frame = item;
    add_string(out, "symbol", frame->symbol);
    add_string(out, "file", frame->file);
    if (*frame->file)
        add_number(out, "line", frame->line);
    add_string(out, "module", frame->module);
    if (*frame->module)
        add_number(out, "offset", frame->offset);
}

static void add_frames(struct text *out, const struct list *frames)
{
    struct list shown = frames_to_show(frames);
    add_objects(out, "frames", &shown, add_frame);
}

static void add_related(struct text *out, const void *item)
{
    const struct related_place *related = item;
    add_string(out, "what", related->what);
    add_frames(out, &related->frames);
}

static void add_group(struct text *out, const void *item)
{
    const struct group *group = item;
    const char *test;
    add_string(out, "rule", group->rule);
    add_string(out, "function", group->function);
    add_string(out, "message", group->message);
    add_string(out, "detail", group->detail);
    add_number(out, "count", group->count);
    add_frames(out, &group->frames);
    add_objects(out, "places", &group->related, add_related);
    text_add(out, ",\"tests\":[");
    LIST_EACH (test, &group->tests) {
        add_comma(out);
        escape_json_string(out, test);
    }
    text_add_char(out, ']');
}

void report_print_json(const struct report *report, FILE *out)
{
    struct text text;
    text_init(&text);
    text_add_char(&text, '{');
    add_number(&text, "schema", 1);
    add_string(&text, "end", job_end_name(report->job));
    add_number(&text, "status", (uint64_t)job_exit_status(report->job));
    add_number(&text, "processes", report->processes);
    add_number(&text, "ignored", report->ignored_count);
    add_objects(&text, "findings", &report->groups, add_group);
    add_objects(&text, "waits", &report->waits, add_group);
    add_objects(&text, "driver_messages", &report->driver_messages, add_group);
    fprintf(out, "%s}\n", text.data);
    text_free(&text);
}

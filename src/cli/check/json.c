/* The report as one JSON object. docs/check.md lists its fields. */
#include "base/json_writer.h"
#include "cli/check/formats.h"

enum { FORMAT_VERSION = 1 };

static void put_if_known(struct json_writer *json, const char *key, const char *value)
{
    if (*value)
        json_put_string(json, key, value);
}

static void put_strings(struct json_writer *json, const char *key, const struct list *strings)
{
    const char *string;
    json_begin_array(json, key);
    LIST_EACH (string, strings)
        json_put_string(json, NULL, string);
    json_end_array(json);
}

static void put_frame(struct json_writer *json, const struct source_frame *frame, bool is_in_kernel)
{
    json_begin_object(json, NULL);
    put_if_known(json, "symbol", frame->symbol);
    put_if_known(json, "file", frame->file);
    if (*frame->file || is_in_kernel)
        json_put_unsigned(json, "line", frame->line);
    put_if_known(json, "module", frame->module);
    if (*frame->module)
        json_put_unsigned(json, "offset", frame->offset);
    if (is_in_kernel)
        json_put_bool(json, "kernel", true);
    put_if_known(json, "text", frame->text);
    json_end_object(json);
}

static void put_frames(struct json_writer *json, const struct place *place)
{
    struct list frames = host_frames(place);
    const struct source_frame *frame;
    json_begin_array(json, "frames");
    if (place->in_kernel)
        put_frame(json, place->in_kernel, true);
    LIST_EACH (frame, &frames)
        put_frame(json, frame, false);
    json_end_array(json);
}

/* The frames say the same, but released scripts read a simulator's finding from this text. */
static void put_detail(struct json_writer *json, const struct sighting *sighting)
{
    const struct source_frame *frame = sighting->place.in_kernel;
    if (!starts_with(sighting->rule, "oclgrind-"))
        return;
    const char *line = frame ? keep_format("\n\tAt line %llu of %s:\n\t  %s", (unsigned long long)frame->line,
                                           frame->file, frame->text)
                             : "";
    json_put_string(json, "detail", keep_format("\tKernel: %s%s", sighting->kernel, line));
}

static void put_group(struct json_writer *json, const struct group *group)
{
    const struct sighting *first = group->first;
    const struct related_place *related;
    json_begin_object(json, NULL);
    json_put_string(json, "rule", first->rule);
    put_if_known(json, "function", first->function);
    put_if_known(json, "kernel", first->kernel);
    put_if_known(json, "message", first->message);
    put_detail(json, first);
    json_put_unsigned(json, "count", group->count);
    put_frames(json, &first->place);
    json_begin_array(json, "places");
    LIST_EACH (related, &first->related) {
        json_begin_object(json, NULL);
        json_put_string(json, "what", related->what);
        put_frames(json, &related->place);
        json_end_object(json);
    }
    json_end_array(json);
    put_strings(json, "tests", &group->tests);
    json_end_object(json);
}

static void put_groups(struct json_writer *json, const char *key, const struct list *groups)
{
    const struct group *group;
    json_begin_array(json, key);
    LIST_EACH (group, groups)
        put_group(json, group);
    json_end_array(json);
}

static void put_coverage(struct json_writer *json, const struct coverage *coverage)
{
    const struct reason *reason;
    json_begin_object(json, NULL);
    json_put_string(json, "what", coverage->what);
    json_put_unsigned(json, "checked", coverage->checked);
    json_put_unsigned(json, "unchecked", coverage->unchecked);
    json_begin_array(json, "reasons");
    LIST_EACH (reason, &coverage->reasons) {
        json_begin_object(json, NULL);
        json_put_string(json, "why", reason->why);
        json_put_unsigned(json, "count", reason->count);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

void report_add_json(struct text *out, const struct report *report)
{
    struct json_writer json = {.out = out, .style = JSON_COMPACT};
    const struct coverage *coverage;
    int status = job_exit_status(report->job);
    json_begin_object(&json, NULL);
    json_put_unsigned(&json, "schema", FORMAT_VERSION); /* the released name of "format" */
    json_put_unsigned(&json, "format", FORMAT_VERSION);
    json_put_bool(&json, "ok", status == EXIT_FINE && !report_fails(report));
    json_put_string(&json, "end", job_end_name(report->job));
    json_put_signed(&json, "status", status);
    json_put_unsigned(&json, "processes", report->processes);
    json_put_unsigned(&json, "ignored", report->ignored_count);
    json_put_unsigned(&json, "suppressed", report->suppressed_count);
    json_put_unsigned(&json, "expected", report->expected_count);
    put_groups(&json, "findings", &report->findings);
    put_groups(&json, "warnings", &report->warnings);
    put_groups(&json, "waits", &report->waits);
    put_groups(&json, "driver_messages", &report->driver_messages);
    put_strings(&json, "lost", &report->losses);
    put_strings(&json, "notes", &report->notes);
    json_begin_array(&json, "coverage");
    LIST_EACH (coverage, &report->coverage)
        put_coverage(&json, coverage);
    json_end_array(&json);
    json_end_object(&json);
    text_add_char(out, '\n');
}

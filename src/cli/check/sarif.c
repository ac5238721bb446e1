/* The report in the Static Analysis Results Interchange Format 2.1.0, which code scanning services read. */
#include "base/json_writer.h"
#include "cli/check/formats.h"
#include "cli/check/locations.h"
#include "cli/check/rules.h"

#include <ctype.h>

/* Even in plain text, SARIF takes braces for placeholders and "[TEXT](TARGET)" for a link. */
static void put_message(struct json_writer *json, const char *key, const char *message)
{
    struct text plain;
    text_init(&plain);
    for (; *message; message++) {
        if (*message == '{' || *message == '}')
            text_add_char(&plain, *message);
        text_add_char(&plain, *message);
        if (starts_with(message, "]("))
            text_add_char(&plain, ' ');
    }
    json_begin_object(json, key);
    json_put_string(json, "text", plain.data);
    json_end_object(json);
    text_free(&plain);
}

static const char *uri_of(const char *path)
{
    struct text uri;
    text_init(&uri);
    text_add(&uri, *path == '/' ? "file://" : "");
    for (; *path; path++) {
        unsigned char byte = (unsigned char)*path;
        text_format(&uri, isalnum(byte) || strchr("/-._~", byte) ? "%c" : "%%%02X", byte);
    }
    return keep_text(&uri);
}

static void put_physical_location(struct json_writer *json, struct location location)
{
    json_begin_object(json, "physicalLocation");
    json_begin_object(json, "artifactLocation");
    json_put_string(json, "uri", uri_of(location.path));
    json_end_object(json);
    if (location.line) {
        json_begin_object(json, "region");
        json_put_unsigned(json, "startLine", location.line);
        json_end_object(json);
    }
    json_end_object(json);
}

/* GitHub refuses a result without a location, so a program without lines stands for itself. */
static struct location any_location(const struct report *report, const struct sighting *sighting)
{
    struct location location = location_of(sighting);
    const struct source_frame *frame = list_at(&host_place_of(sighting)->frames, 0);
    if (location.path)
        return location;
    return (struct location){frame && *frame->module ? frame->module : *report->job->command, 0};
}

static void put_result(struct json_writer *json, const struct report *report, const struct group *group)
{
    const struct sighting *first = group->first;
    const struct related_place *related;
    json_begin_object(json, NULL);
    json_put_string(json, "ruleId", first->rule);
    json_put_word(json, "level", first->kind == WARNING ? "warning" : "error");
    /* The text's first line is the rule, and its second the message. */
    const char *text = strchr(text_of_group(group), '\n') + 1;
    put_message(json, "message", text + strspn(text, " "));
    json_put_unsigned(json, "occurrenceCount", group->count);
    json_begin_array(json, "locations");
    json_begin_object(json, NULL);
    put_physical_location(json, any_location(report, first));
    json_end_object(json);
    json_end_array(json);
    json_begin_array(json, "relatedLocations");
    LIST_EACH (related, &first->related) {
        struct location location = location_of_place(&related->place);
        if (!location.path)
            continue;
        json_begin_object(json, NULL);
        json_put_unsigned(json, "id", related_at);
        put_physical_location(json, location);
        put_message(json, "message", printable(related->what));
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void put_tool(struct json_writer *json, const struct list *groups)
{
    struct list rules = {.capacity = 0};
    const struct group *group;
    json_begin_object(json, "tool");
    json_begin_object(json, "driver");
    json_put_word(json, "name", "Clutch");
    json_put_word(json, "version", CLUTCH_VERSION);
    json_begin_array(json, "rules");
    LIST_EACH (group, groups) {
        const char *rule = group->first->rule;
        if (has_string(&rules, rule))
            continue;
        list_append(&rules, rule);
        json_begin_object(json, NULL);
        json_put_string(json, "id", rule);
        put_message(json, "shortDescription", rule_meaning(rule) ? rule_meaning(rule) : rule);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
    json_end_object(json);
}

static void put_notification(struct json_writer *json, const char *level, const char *message)
{
    json_begin_object(json, NULL);
    json_put_word(json, "level", level);
    put_message(json, "message", message);
    json_end_object(json);
}

static void put_invocation(struct json_writer *json, const struct report *report)
{
    const char *sentence, *objection = report_strict_objection(report);
    json_begin_array(json, "invocations");
    json_begin_object(json, NULL);
    json_put_bool(json, "executionSuccessful", !report->losses.count && !objection);
    json_begin_array(json, "toolExecutionNotifications");
    LIST_EACH (sentence, &report->losses)
        put_notification(json, "error", printable(sentence));
    if (objection)
        put_notification(json, "error", objection);
    LIST_EACH (sentence, &report->notes)
        put_notification(json, "warning", printable(sentence));
    put_notification(json, "note",
                     keep_format("The command %s.\n%s", job_ending(report->job), text_of_coverage(report)));
    json_end_array(json);
    json_end_object(json);
    json_end_array(json);
}

void report_add_sarif(struct text *out, const struct report *report)
{
    struct json_writer json = {.out = out, .style = JSON_ROOMY};
    struct list groups = {.capacity = 0};
    const struct group *group;
    append_all(&groups, &report->findings);
    append_all(&groups, &report->warnings);
    json_begin_object(&json, NULL);
    json_put_word(
        &json, "$schema",
        "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json");
    json_put_word(&json, "version", "2.1.0");
    json_begin_array(&json, "runs");
    json_begin_object(&json, NULL);
    put_tool(&json, &groups);
    put_invocation(&json, report);
    json_begin_array(&json, "results");
    LIST_EACH (group, &groups)
        put_result(&json, report, group);
    json_end_array(&json);
    json_end_object(&json);
    json_end_array(&json);
    json_end_object(&json);
    text_add_char(out, '\n');
}

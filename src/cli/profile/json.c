/* The report for programs, which is also the baseline of a later run. docs/profile.md describes its fields.
 */
#include "base/escape.h"
#include "cli/profile/profile.h"

static void add_members(struct text *out, const struct log_field *fields, size_t count, const char *separator)
{
    for (size_t i = 0; i < count; i++) {
        text_format(out, "%s\"%s\": ", i ? separator : "", fields[i].name);
        if (fields[i].text)
            escape_json_string(out, fields[i].text);
        else
            text_add_unsigned(out, fields[i].number);
    }
}

/* Leaves the item open, for more members. */
static void begin_item(struct text *out, const struct log_field *fields, size_t count)
{
    text_add(out, out->data[out->length - 1] == '[' ? "\n    {" : ",\n    {");
    add_members(out, fields, count, ", ");
}

struct selection {
    struct text *out;
    const char *event;
};

static void add_event(const char *event, const struct log_field *fields, size_t count, const char *message,
                      void *context)
{
    const struct selection *selection = context;
    (void)message;
    if (!count || strcmp(event, selection->event) != 0)
        return;
    if (strcmp(event, TOTALS_EVENT) == 0) {
        add_members(selection->out, fields, count, ",\n  ");
    } else {
        begin_item(selection->out, fields, count);
        text_add_char(selection->out, '}');
    }
}

static void add_events(struct text *out, const char *lead, const struct ledger *ledger, const char *event)
{
    text_add(out, lead);
    report_ledger(ledger, &(struct report_reader){add_event, &(struct selection){out, event}});
}

static void add_job(struct text *out, const struct profile *profile)
{
    const struct job *job = &profile->job;
    const struct log_field fields[] = {
        {"report", PROFILE_REPORT, 0},
        {"format", NULL, PROFILE_FORMAT},
        {"version", CLUTCH_VERSION, 0},
        {"end", job_end_name(job), 0},
        {"status", NULL, (uint64_t)job_exit_status(job)},
        {"duration_ns", NULL, job->duration_ns},
        {"processes", NULL, profile->ledger->processes},
    };
    add_members(out, fields, COUNT_OF(fields), ",\n  ");
    text_format(out, ",\n  \"interrupted\": %s,\n  \"command\": [", job->interruption ? "true" : "false");
    for (char *const *word = job->command; *word; word++) {
        text_add(out, word == job->command ? "" : ", ");
        escape_json_string(out, *word);
    }
    text_add_char(out, ']');
}

static void add_baseline(struct text *out, const struct baseline *baseline)
{
    const struct change *change;
    text_add(out, ",\n  \"baseline\": {\"path\": ");
    escape_json_string(out, baseline->path);
    text_format(out, ", \"threshold_percent\": %u, \"passed\": %s, \"changes\": [",
                baseline->threshold_percent, baseline->failure ? "false" : "true");
    LIST_EACH (change, &baseline->changes) {
        const struct log_field fields[] = {
            {"device", change->device, 0},
            {"kernel", change->kernel, 0},
            {"verdict", verdict_names[change->verdict], 0},
            {"mean_ns_before", NULL, change->before.mean_ns},
            {"mean_ns", NULL, change->now.mean_ns},
        };
        begin_item(out, fields, COUNT_OF(fields));
        text_format(out, ", \"change_percent\": %.1f}", change_in_percent(change));
    }
    text_add(out, "]}");
}

void print_profile_json(const struct profile *profile, FILE *out)
{
    const struct hint *hint;
    struct text report;
    text_init(&report);
    text_add(&report, "{\n  ");
    add_job(&report, profile);
    add_events(&report, ",\n  ", profile->ledger, TOTALS_EVENT);
    add_events(&report, ",\n  \"devices\": [", profile->ledger, DEVICE_EVENT);
    add_events(&report, "],\n  \"times\": [", profile->ledger, ROW_EVENT);
    text_add(&report, "],\n  \"hints\": [");
    LIST_EACH (hint, &profile->hints) {
        const struct log_field fields[] = {{"hint", hint->name, 0}, {"message", hint->message, 0}};
        begin_item(&report, fields, COUNT_OF(fields));
        text_add_char(&report, '}');
    }
    text_add_char(&report, ']');
    if (profile->baseline.path)
        add_baseline(&report, &profile->baseline);
    fprintf(out, "%s\n}\n", report.data);
    text_free(&report);
}

/* The report for programs, which is also the baseline of a later run. docs/profile.md describes its fields.
 */
#include "cli/profile/profile.h"

struct selection {
    struct json_writer *json;
    const struct ledger *ledger;
    const char *event;
};

static void put_kernel_details(struct json_writer *json, const struct ledger *ledger, const struct entry *row)
{
    const struct entry *entry;
    if (demangled(row->name) != row->name)
        json_put_string(json, "demangled", demangled(row->name));
    json_begin_array(json, "sizes");
    for (size_t at = 0; (entry = ledger_next(ledger, ENTRY_SIZE, &at));) {
        const struct size_figures *part = &entry->of_size;
        if (entry->owner != row->key)
            continue;
        json_begin_object(json, NULL);
        json_put_word(json, "global_size", figure_of_sizes(part->size.global, part->size.dimensions).text);
        json_put_unsigned(json, "count", part->times.count);
        json_put_unsigned(json, "mean_ns", times_mean_ns(&part->times));
        json_put_unsigned(json, "best_ns", part->times.best_ns);
        json_put_unsigned(json, "deviation_ns", times_deviation_ns(&part->times));
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_event(const struct report_event *event, void *context)
{
    const struct selection *selection = context;
    if (!event->field_count || strcmp(event->name, selection->event) != 0)
        return;
    if (event->entry)
        json_begin_object(selection->json, NULL);
    log_put_fields(selection->json, event->fields, event->field_count);
    if (event->entry && event->entry->kind == ENTRY_ROW && event->entry->row.kind == ROW_KERNEL)
        put_kernel_details(selection->json, selection->ledger, event->entry);
    if (event->entry)
        json_end_object(selection->json);
}

/* Without a key, the event's fields become members of the report itself. */
static void put_events(struct json_writer *json, const char *key, const struct ledger *ledger,
                       const char *event)
{
    if (key)
        json_begin_array(json, key);
    report_ledger(ledger, &(struct report_reader){put_event, &(struct selection){json, ledger, event}, NULL});
    if (key)
        json_end_array(json);
}

static void put_job(struct json_writer *json, const struct profile *profile)
{
    const struct job *job = &profile->job;
    json_put_word(json, "report", PROFILE_REPORT);
    json_put_unsigned(json, "format", PROFILE_FORMAT);
    json_put_word(json, "version", CLUTCH_VERSION);
    json_put_word(json, "end", job_end_name(job));
    json_put_signed(json, "status", job_exit_status(job));
    json_put_unsigned(json, "duration_ns", job->duration_ns);
    json_put_unsigned(json, "processes", profile->ledger->totals->processes);
    json_put_bool(json, "interrupted", job->interruption);
    json_begin_array(json, "command");
    for (char *const *word = job->command; *word; word++)
        json_put_string(json, NULL, *word);
    json_end_array(json);
}

static void put_change(struct json_writer *json, const struct change *change)
{
    const double tenths = change_in_percent(change) * 10;
    json_begin_object(json, NULL);
    json_put_string(json, "device", change->device);
    json_put_string(json, "kernel", change->kernel);
    json_put_word(json, "verdict", verdict_names[change->verdict]);
    json_put_unsigned(json, "mean_ns_before", rounded(change->before.mean_ns));
    json_put_unsigned(json, "mean_ns", rounded(change->now.mean_ns));
    json_put_decimal(json, "change_percent",
                     tenths < 0 ? -(int64_t)rounded(-tenths) : (int64_t)rounded(tenths), 1);
    json_put_string(json, "program", change->program);
    json_put_unsigned(json, "launches_left_out", change->launches_left_out);
    json_end_object(json);
}

static void put_baseline(struct json_writer *json, const struct baseline *baseline)
{
    const struct change *change;
    const struct count_change *count;
    json_begin_object(json, "baseline");
    json_put_string(json, "path", baseline->path);
    json_put_unsigned(json, "threshold_percent", baseline->threshold_percent);
    json_put_bool(json, "passed", !baseline->failures.count);
    json_put_word(json, "judged",
                  !baseline->judges_counts ? "times"
                  : baseline->judges_times ? "all"
                                           : "counts");
    json_begin_array(json, "changes");
    LIST_EACH (change, &baseline->changes)
        put_change(json, change);
    json_end_array(json);
    json_begin_array(json, "counts");
    LIST_EACH (count, &baseline->counts) {
        const struct log_field fields[] = {{"figure", count->figure, 0},
                                           {"of", count->of, 0},
                                           {"verdict", count->verdict, 0},
                                           {"before", NULL, count->before},
                                           {"now", NULL, count->now}};
        json_begin_object(json, NULL);
        log_put_fields(json, fields, COUNT_OF(fields));
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

void write_profile_json(const struct profile *profile, struct text *out)
{
    struct json_writer json = {.out = out, .style = JSON_ROOMY};
    const struct hint *hint;
    json_begin_object(&json, NULL);
    put_job(&json, profile);
    put_events(&json, NULL, profile->ledger, TOTALS_EVENT);
    put_events(&json, "devices", profile->ledger, DEVICE_EVENT);
    put_events(&json, "times", profile->ledger, ROW_EVENT);
    put_events(&json, "programs", profile->ledger, BUILD_EVENT);
    put_events(&json, "unseen", profile->ledger, UNSEEN_EVENT);
    json_begin_array(&json, "hints");
    LIST_EACH (hint, &profile->hints) {
        json_begin_object(&json, NULL);
        json_put_word(&json, "hint", hint->name);
        json_put_string(&json, "message", hint->message);
        json_end_object(&json);
    }
    json_end_array(&json);
    if (profile->baseline.counts.count)
        put_baseline(&json, &profile->baseline);
    json_end_object(&json);
}

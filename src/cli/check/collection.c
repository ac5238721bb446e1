#include "cli/check/collection.h"

#include "base/json_writer.h"
#include "cli/check/alarm.h"
#include "cli/check/events.h"
#include "cli/job/supervise.h"

#include <stdlib.h>

/* It is named like a log, so that whatever removes the logs removes it too. */
#define OWN_FILE "job" LOG_SUFFIX

static int write_policy(const struct policy *policy, const char *path)
{
    struct text line;
    struct json_writer json = {.out = &line};
    const struct suppression *entry;
    text_init(&line);
    json_begin_object(&json, NULL);
    json_put_string(&json, "ignore", policy->ignored_rules);
    json_put_unsigned(&json, "strict", policy->is_strict);
    json_put_unsigned(&json, "deep", policy->is_deep);
    json_begin_array(&json, "suppressions");
    LIST_EACH (entry, &policy->suppressions)
        json_put_string(&json, NULL, entry->text);
    json_end_array(&json);
    json_end_object(&json);
    text_add_char(&line, '\n');
    int error = os_write_file(path, line.data, line.length, false);
    text_free(&line);
    return error;
}

void policy_read(struct policy *policy, const char *line, size_t length)
{
    struct json *written = json_parse(line, length);
    policy->ignored_rules = keep_string(json_string(written, "ignore"));
    policy->is_strict = json_unsigned(written, "strict");
    policy->is_deep = json_unsigned(written, "deep");
    JSON_EACH (entry, json_member(written, "suppressions"))
        suppressions_parse(&policy->suppressions, OWN_FILE, entry->text);
    json_free(written);
}

int collection_start(const struct report *report)
{
    const char *folder = report->job->folder, *refusal = alarm_open();
    if (refusal)
        return fail("%s", refusal);
    int error = write_policy(&report->policy, path_join(folder, OWN_FILE));
    if (error)
        return fail("cannot write to %s, where the job's findings would go: %s", folder, strerror(error));
    system_set_variable("CLUTCH_CHECK_FOLDER", folder);
    system_set_variable("CLUTCH_CHECK_ALARM", alarm_path());
    return EXIT_FINE;
}

/* Each line of the alarm is "PROCESS ERRNO". Gives the names of those processes' logs. */
static struct list hear_alarm(struct report *report)
{
    struct list logs = {.capacity = 0};
    const char *said = alarm_read();
    if (!said)
        report_loss(report, keep_format("%s was removed, so a process may have failed to write its findings "
                                        "unnoticed.",
                                        alarm_path()));
    for (struct span line; span_next(&said, '\n', &line) && line.length;) {
        char *rest;
        unsigned long long process = strtoull(line.start, &rest, 10);
        int error = (int)strtol(rest, NULL, 10);
        list_append(&logs, keep_format("%llu" LOG_SUFFIX, process));
        report_loss(report, keep_format("Process %llu could not write its findings to %s: %s.", process,
                                        report->job->folder, strerror(error)));
    }
    return logs;
}

static void read_log(struct report *report, const char *path, bool is_known_to_be_cut)
{
    struct log_reader *reader = log_reader_new(report);
    bool is_whole = job_each_line(path, log_reader_take, reader);
    if (!is_known_to_be_cut && (!is_whole || !reader->lines || reader->damaged_lines))
        report_loss(report, keep_format("The log %s is %s.", path,
                                        reader->damaged_lines ? "damaged"
                                        : is_whole            ? "empty"
                                                              : "cut off or cannot be read"));
    report->running_processes += report->job->left_processes && process_is_running(reader->process);
}

void collection_finish(struct report *report)
{
    const struct job *job = report->job;
    struct list alarmed = hear_alarm(report), logs = job_files(job, LOG_SUFFIX);
    const char *path;
    if (os_file_kind(path_join(job->folder, OWN_FILE)) != OS_REGULAR)
        report_loss(report,
                    keep_format("The folder %s, where the findings were, was emptied during the job. Give "
                                "`clutch check` a TMPDIR that the job leaves alone.",
                                job->folder));
    report_cover(report, "processes", "", 0); /* so that they come first */
    LIST_EACH (path, &logs)
        if (strcmp(path_leaf(path), OWN_FILE) != 0)
            read_log(report, path, has_string(&alarmed, path_leaf(path)));
    uint64_t running =
        report->running_processes < report->processes ? report->running_processes : report->processes;
    report_cover(report, "processes", "", report->processes - running);
    if (report->running_processes)
        report_cover(report, "processes", "they were still running when the command had ended",
                     report->running_processes);
}

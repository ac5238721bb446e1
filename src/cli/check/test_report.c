/* `clutch --test-report`, by which the pytest plugin has one test's events judged as the whole job's will be.
 * Standard input has the job's policy, and then the lines that the test added to each log. The answer is a
 * JSON object: the report's `text`, whether it `fails`, and the rules of the `expected` findings. */
#include "base/json_writer.h"
#include "cli/check/check.h"
#include "cli/check/collection.h"
#include "cli/check/events.h"
#include "cli/check/formats.h"

static void take_line(const char *line, size_t length, void *context)
{
    struct log_reader *reader = context;
    if (reader->report->policy.ignored_rules)
        log_reader_take(line, length, reader);
    else
        policy_read(&reader->report->policy, line, length);
}

int report_on_test(void)
{
    struct report report = {.job = NULL};
    struct text text, answer;
    struct json_writer json = {.out = &answer};
    const struct sighting *sighting;
    each_line_of(stdin, take_line, log_reader_new(&report));
    text_init(&text);
    text_init(&answer);
    json_begin_object(&json, NULL);
    json_begin_array(&json, "expected");
    LIST_EACH (sighting, &report.sightings)
        if (sighting->count && sighting->is_expected && is_mistake(sighting))
            json_put_string(&json, NULL, sighting->rule);
    json_end_array(&json);
    report_group(&report);
    report_add_mistakes(&text, &report);
    json_put_string(&json, "text", keep_text(&text));
    json_put_bool(&json, "fails",
                  report.findings.count || (report.policy.is_strict && report.warnings.count));
    json_end_object(&json);
    puts(keep_text(&answer));
    return EXIT_FINE;
}

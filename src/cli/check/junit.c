/* The report as JUnit's XML. Each finding and warning is a test case. A last case stands for the job itself,
 * so that a clean run has one that passes. */
#include "cli/check/formats.h"
#include "cli/check/locations.h"

struct suite {
    struct text cases;
    unsigned count, failures, skipped;
};

/* `text` has been made printable, which leaves only U+FFFE and U+FFFF of the characters that XML forbids. */
static const char *escaped(const char *text)
{
    struct text out;
    text_init(&out);
    for (; *text; text++) {
        if (starts_with(text, "\xEF\xBF\xBE") || starts_with(text, "\xEF\xBF\xBF")) {
            text_add_code_point(&out, 0xFFFD);
            text += 2;
        } else {
            text_format(&out, strchr("<>&\"", *text) ? "&#%d;" : "%c", *text);
        }
    }
    return keep_text(&out);
}

static void add_failure(struct suite *suite, const char *type, const char *message, const char *text)
{
    suite->failures++;
    text_format(&suite->cases, "      <failure type=\"%s\" message=\"%s\">%s</failure>\n",
                escaped(printable(type)), escaped(printable(message)), escaped(text));
}

/* Services merge cases of one name, so each has its number. */
static void add_group(struct suite *suite, const struct group *group, bool fails)
{
    const struct sighting *first = group->first;
    struct location location = location_of(first);
    const char *path = location.path ? escaped(printable(location.path)) : NULL;
    unsigned long long line = location.line;
    text_format(&suite->cases, "    <testcase classname=\"clutch.check\" name=\"%u. %s%s\"%s>\n",
                ++suite->count, escaped(printable(first->rule)),
                path ? keep_format(" at %s:%llu", path, line) : "",
                path ? keep_format(" file=\"%s\" line=\"%llu\"", path, line) : "");
    if (fails)
        add_failure(suite, first->rule, first->message, text_of_group(group));
    else
        text_format(&suite->cases, "      <system-out>%s</system-out>\n", escaped(text_of_group(group)));
    text_add(&suite->cases, "    </testcase>\n");
}

static void add_job(struct suite *suite, const struct report *report)
{
    const char *ending = keep_format("The command %s.", job_ending(report->job));
    const char *objection = report_strict_objection(report);
    suite->count++;
    text_add(&suite->cases,
             "    <testcase classname=\"clutch.check\" name=\"the job ran and was checked\">\n");
    if (report->losses.count) {
        add_failure(suite, "lost", "Findings may have been lost.", printable(joined(&report->losses, " ")));
    } else if (objection || job_exit_status(report->job) != EXIT_FINE) {
        add_failure(suite, "job", objection ? objection : ending, ending);
    } else if (!report->processes) {
        suite->skipped++;
        text_add(&suite->cases, "      <skipped message=\"No process was checked.\"/>\n");
    }
    text_format(&suite->cases, "      <system-out>%s</system-out>\n    </testcase>\n",
                escaped(text_of_coverage(report)));
}

void report_add_junit(struct text *out, const struct report *report)
{
    struct suite suite = {.count = 0};
    const struct group *group;
    text_init(&suite.cases);
    LIST_EACH (group, &report->findings)
        add_group(&suite, group, true);
    LIST_EACH (group, &report->warnings)
        add_group(&suite, group, report->policy.is_strict);
    add_job(&suite, report);
    text_format(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
        "  <testsuite name=\"clutch check\" tests=\"%u\" failures=\"%u\" errors=\"0\" skipped=\"%u\" time=\"",
        suite.count, suite.failures, suite.skipped);
    text_add_decimal(out, report->job->duration_ns / 1000000, 3);
    text_format(out, "\">\n%s  </testsuite>\n</testsuites>\n", suite.cases.data);
    out->failed |= suite.cases.failed;
    text_free(&suite.cases);
}

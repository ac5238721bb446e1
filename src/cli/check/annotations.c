#include "cli/check/formats.h"
#include "cli/check/locations.h"

/* GitHub shows no more than this for a job. */
enum { MOST_ANNOTATIONS = 50 };

#define IN_MESSAGE "%\r\n"
#define IN_PROPERTY IN_MESSAGE ":,"

static void add_escaped(struct text *out, const char *text, const char *special)
{
    for (; *text; text++)
        text_format(out, strchr(special, *text) ? "%%%02X" : "%c", *text);
}

/* `message` has been made printable. */
static void add_annotation(struct text *out, const char *level, const char *title, struct location location,
                           const char *message)
{
    text_format(out, "::%s ", level);
    if (location.path) {
        text_add(out, "file=");
        add_escaped(out, printable(location.path), IN_PROPERTY);
        text_format(out, ",line=%llu,", (unsigned long long)location.line);
    }
    text_add(out, "title=");
    add_escaped(out, printable(title), IN_PROPERTY);
    text_add(out, "::");
    add_escaped(out, message, IN_MESSAGE);
    text_add_char(out, '\n');
}

static void add_groups(struct text *out, const char *level, const struct list *groups)
{
    const struct group *group;
    for (size_t i = 0; i < MOST_ANNOTATIONS && (group = list_at(groups, i)); i++)
        add_annotation(out, level, group->first->rule, location_of(group->first), text_of_group(group));
}

void report_add_annotations(struct text *out, const struct report *report)
{
    const struct location nowhere = {NULL, 0};
    if (report->losses.count)
        add_annotation(out, "error", "Findings may have been lost", nowhere,
                       printable(list_at(&report->losses, 0)));
    if (report_strict_objection(report))
        add_annotation(out, "error", "clutch check", nowhere, report_strict_objection(report));
    else if (!report->processes)
        add_annotation(out, "warning", "clutch check", nowhere, "No process was checked.");
    add_groups(out, "error", &report->findings);
    add_groups(out, report->policy.is_strict ? "error" : "warning", &report->warnings);
}

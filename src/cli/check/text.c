/* The report as a person reads it. */
#include "cli/check/formats.h"

#include <ctype.h>

enum { MOST_GROUPS = 100, MOST_TESTS = 3, MOST_DETAIL_LINES = 20, MOST_REASONS = 10, MOST_SENTENCES = 20 };

/* Every line comes through here. GitHub Actions obeys a line that starts with "::", even after blanks. */
PRINTF_LIKE(3, 4) static void add_line(struct text *out, int indent, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *line = printable(keep_format_list(format, arguments)), *start = line;
    va_end(arguments);
    while (*start && !isgraph((unsigned char)*start))
        start++;
    text_format(out, "%*s%s%s\n", indent, "", starts_with(start, "::") ? "\\" : "", line);
}

static const char *counted(uint64_t count, const char *noun, const char *ending)
{
    return keep_format("%llu %s%s", (unsigned long long)count, noun, count == 1 ? "" : ending);
}

/* Below the working folder a path is given from there, as editors and compilers have it. */
static const char *short_path(const char *path)
{
    const char *below = path_below(system_working_folder(), path);
    return below ? below : path;
}

static void add_kernel_line(struct text *out, int indent, const struct source_frame *frame)
{
    add_line(out, indent, "%s:%llu%s%s", short_path(frame->file), (unsigned long long)frame->line,
             *frame->text ? ":  " : "", frame->text);
}

static void add_host_frames(struct text *out, const struct place *place)
{
    struct list frames = host_frames(place);
    const struct source_frame *frame;
    LIST_EACH (frame, &frames) {
        const char *in = *frame->symbol ? " in " : "";
        if (*frame->file)
            add_line(out, 6, "%s:%llu%s%s", short_path(frame->file), (unsigned long long)frame->line, in,
                     frame->symbol);
        else
            add_line(out, 6, "%s+0x%llx%s%s", short_path(frame->module), (unsigned long long)frame->offset,
                     in, frame->symbol);
    }
}

/* A driver's message and a build log have several lines. */
static void add_lines(struct text *out, int indent, const char *text)
{
    struct span line;
    for (unsigned count = 0; span_next(&text, '\n', &line);) {
        line = span_trim(line);
        if (line.length && ++count > MOST_DETAIL_LINES) {
            add_line(out, indent, "(--json has the further lines)");
            return;
        }
        if (line.length)
            add_line(out, indent, "%.*s", (int)line.length, line.start);
    }
}

/* The lines of kernels come before those of the host. */
static void add_related(struct text *out, const struct sighting *sighting, bool in_kernel)
{
    const struct related_place *related;
    LIST_EACH (related, &sighting->related) {
        const struct place *place = &related->place;
        if (in_kernel ? !place->in_kernel : place->in_kernel || !place->frames.count)
            continue;
        add_line(out, 4, "%s at", related->what);
        if (in_kernel)
            add_kernel_line(out, 6, place->in_kernel);
        add_host_frames(out, place);
    }
}

const char *text_of_group(const struct group *group)
{
    const struct sighting *first = group->first;
    struct text out;
    text_init(&out);
    add_line(&out, 0, "%s%s%s%s", first->rule, first->kind == WARNING ? " (a warning)" : "",
             group->count > 1 ? keep_format(", %s", counted(group->count, "time", "s")) : "",
             group->processes > 1 ? keep_format(" in %s", counted(group->processes, "process", "es")) : "");
    add_lines(&out, 4, first->message);
    if (first->place.in_kernel)
        add_kernel_line(&out, 4, first->place.in_kernel);
    add_related(&out, first, true);
    if (first->place.frames.count)
        add_line(&out, 4, "%s%sat", first->function,
                 *first->function         ? " was called "
                 : first->place.in_kernel ? "launched "
                                          : "");
    add_host_frames(&out, &first->place);
    add_related(&out, first, false);
    for (size_t i = 0; i < group->tests.count && i < MOST_TESTS; i++)
        add_line(&out, 4, "in the test %s", (const char *)list_at(&group->tests, i));
    if (group->tests.count > MOST_TESTS)
        add_line(&out, 4, "and in %zu more", group->tests.count - MOST_TESTS);
    return keep_text(&out);
}

static void add_groups(struct text *out, const struct list *groups)
{
    for (size_t i = 0; i < groups->count && i < MOST_GROUPS; i++)
        text_format(out, "\n%s", text_of_group(list_at(groups, i)));
    if (groups->count > MOST_GROUPS)
        text_format(out, "\n%zu more are left out here; --json lists them all.\n",
                    groups->count - MOST_GROUPS);
}

void report_add_mistakes(struct text *out, const struct report *report)
{
    add_groups(out, &report->findings);
    if (report->findings.count)
        add_groups(out, &report->driver_messages);
    add_groups(out, &report->warnings);
}

static int commonest_first(const void *first, const void *second)
{
    const struct reason *one = *(struct reason *const *)first, *other = *(struct reason *const *)second;
    return one->count == other->count ? strcmp(one->why, other->why) : one->count < other->count ? 1 : -1;
}

const char *text_of_coverage(const struct report *report)
{
    struct text out;
    struct coverage *coverage;
    text_init(&out);
    add_line(&out, 0, "Coverage:");
    LIST_EACH (coverage, &report->coverage) {
        const struct reason *reason;
        unsigned long long checked = coverage->checked, unchecked = coverage->unchecked;
        if (checked && unchecked)
            add_line(&out, 4, "%s: %llu checked, %llu not", coverage->what, checked, unchecked);
        else
            add_line(&out, 4, "%s: %llu %schecked", coverage->what, checked + unchecked,
                     unchecked ? "not " : "");
        list_sort(&coverage->reasons, commonest_first);
        for (size_t i = 0; i < MOST_REASONS && (reason = list_at(&coverage->reasons, i)); i++)
            add_line(&out, 6, "%llu since %s", (unsigned long long)reason->count, reason->why);
        if (coverage->reasons.count > MOST_REASONS)
            add_line(&out, 6, "--json has %s",
                     counted(coverage->reasons.count - MOST_REASONS, "more reason", "s"));
    }
    return keep_text(&out);
}

static void add_sentences(struct text *out, const char *heading, const struct list *sentences)
{
    if (sentences->count)
        add_line(out, 0, "%s", heading);
    for (size_t i = 0; i < sentences->count && i < MOST_SENTENCES; i++)
        add_line(out, 4, "%s", (const char *)list_at(sentences, i));
    if (sentences->count > MOST_SENTENCES)
        add_line(out, 4, "--json has %zu more.", sentences->count - MOST_SENTENCES);
}

static void add_set_aside(struct text *out, uint64_t count, const char *how)
{
    if (count)
        text_format(out, ", and %llu %s", (unsigned long long)count, how);
}

static void add_verdict(struct text *out, const struct report *report)
{
    size_t findings = report->findings.count, warnings = report->warnings.count;
    text_format(out, "\nclutch check: %s%s%s in %s that used OpenCL",
                report->losses.count ? "incomplete, with " : "",
                findings ? counted(findings, "finding", "s") : "no findings",
                warnings ? keep_format(" and %s", counted(warnings, "warning", "s")) : "",
                counted(report->processes, "process", "es"));
    add_set_aside(out, report->ignored_count, "ignored");
    add_set_aside(out, report->suppressed_count, "suppressed");
    add_set_aside(out, report->expected_count, "expected");
    text_format(out, ". The command %s.\n", job_ending(report->job));
    if (warnings && report->policy.is_strict)
        add_line(out, 0, "With --strict, a warning fails the job.");
}

void report_add_text(struct text *out, const struct report *report)
{
    report_add_mistakes(out, report);
    if (report->job->end == JOB_TIMED_OUT || report->job->interruption)
        add_groups(out, &report->waits);
    add_verdict(out, report);
    add_sentences(out, "Findings may have been lost, which fails the job:", &report->losses);
    if (!report->processes && !report->losses.count)
        add_line(
            out, 0,
            "Nothing was checked. If the command does use OpenCL, it opens another loader by its path, or "
            "it clears the environment of its children, as tox does.");
    if (report_strict_objection(report))
        add_line(out, 0, "%s", report_strict_objection(report));
    if (report->job->left_processes)
        add_line(out, 0, "Some of its processes were still running, so their later findings are missing.");
    if (report->findings.count + report->warnings.count && frames_lack_a_resolver())
        add_line(out, 0, "Install addr2line (it is in binutils) to see files and lines in place of offsets.");
    add_sentences(out, "Notes:", &report->notes);
    text_add(out, text_of_coverage(report));
}

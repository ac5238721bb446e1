/* The report as a person reads it. */
#include "cli/check/report.h"

enum { MOST_GROUPS = 100, MOST_TESTS = 3, MOST_DETAIL_LINES = 20 };

static const char *plural(uint64_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}

/* Below the working folder a path is given from there, as editors and compilers have it. */
static const char *short_path(const char *path)
{
    const char *folder = system_working_folder();
    bool is_below = folder && starts_with(path, folder) && path[strlen(folder)] == os_path_separator;
    return printable(is_below ? path + strlen(folder) + 1 : path);
}

static void print_frames(FILE *out, const struct list *frames)
{
    struct list shown = frames_to_show(frames);
    const struct source_frame *frame;
    LIST_EACH (frame, &shown) {
        if (*frame->file)
            fprintf(out, "      %s:%llu", short_path(frame->file), (unsigned long long)frame->line);
        else
            fprintf(out, "      %s+0x%llx", short_path(frame->module), (unsigned long long)frame->offset);
        fprintf(out, "%s%s\n", *frame->symbol ? " in " : "", printable(frame->symbol));
    }
}

static void print_detail(FILE *out, const char *detail)
{
    struct span line;
    for (unsigned count = 0; count < MOST_DETAIL_LINES && span_next(&detail, '\n', &line);)
        if (span_trim(line).length && ++count)
            fprintf(out, "      %s\n", printable(keep_span(span_trim(line).start, span_trim(line).length)));
}

static void print_tests(FILE *out, const struct list *tests)
{
    for (size_t i = 0; i < tests->count && i < MOST_TESTS; i++)
        fprintf(out, "    in the test %s\n", printable(list_at(tests, i)));
    if (tests->count > MOST_TESTS)
        fprintf(out, "    and in %zu more\n", tests->count - MOST_TESTS);
}

static void print_group(FILE *out, const struct group *group)
{
    fprintf(out, "\n%s", printable(group->rule));
    if (group->count > 1)
        fprintf(out, ", %llu times", (unsigned long long)group->count);
    if (group->processes > 1)
        fprintf(out, " in %llu processes", (unsigned long long)group->processes);
    fprintf(out, "\n    %s\n", printable(group->message));
    print_detail(out, group->detail);
    if (group->frames.count)
        fprintf(out, "    %s%sat\n", printable(group->function), *group->function ? " was called " : "");
    print_frames(out, &group->frames);
    const struct related_place *related;
    LIST_EACH (related, &group->related) {
        if (related->frames.count)
            fprintf(out, "    %s at\n", printable(related->what));
        print_frames(out, &related->frames);
    }
    print_tests(out, &group->tests);
}

static void print_groups(FILE *out, const struct list *groups)
{
    for (size_t i = 0; i < groups->count && i < MOST_GROUPS; i++)
        print_group(out, list_at(groups, i));
    if (groups->count > MOST_GROUPS)
        fprintf(out, "\n%zu more are left out here; --json lists them all.\n", groups->count - MOST_GROUPS);
}

void report_print_text(const struct report *report, FILE *out)
{
    size_t count = report->groups.count;
    bool shows_waits = report->job->end == JOB_TIMED_OUT || report->job->interruption;
    print_groups(out, &report->groups);
    if (count)
        print_groups(out, &report->driver_messages);
    if (shows_waits)
        print_groups(out, &report->waits);
    fprintf(out, "\nclutch check: %s finding%s in %llu process%s that used OpenCL",
            count ? keep_format("%zu", count) : "no", plural(count, "s"),
            (unsigned long long)report->processes, plural(report->processes, "es"));
    if (report->ignored_count)
        fprintf(out, ", and %llu ignored", (unsigned long long)report->ignored_count);
    fprintf(out, ". The command %s.\n", job_ending(report->job));
    if (!report->processes)
        fputs("Nothing was checked. If the command does use OpenCL, it opens another loader by its path, or "
              "it clears the environment of its children.\n",
              out);
    if (report->job->left_processes)
        fputs("Some of its processes were still running, so their later findings are missing.\n", out);
    if (count && frames_lack_a_resolver())
        fputs("Install addr2line (it is in binutils) to see files and lines in place of offsets.\n", out);
}

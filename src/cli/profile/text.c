/* The report for people. */
#include "cli/profile/profile.h"

#include <inttypes.h>

struct printing {
    FILE *out;
    const char *last_event;
};

/* A blank line sets off each device's table, the builds, what was not seen, and the totals. */
static void print_line(const struct report_event *event, void *context)
{
    struct printing *printing = context;
    const bool continues =
        strcmp(event->name, ROW_EVENT) == 0 || strcmp(event->name, printing->last_event) == 0;
    fprintf(printing->out, "%s%s\n", continues ? "" : "\n", printable(event->message));
    printing->last_event = event->name;
}

static struct figure mean_of(const struct timing *timing)
{
    return timing->launches > 0 ? figure_of_time(rounded(timing->mean_ns)) : (struct figure){"-"};
}

static void print_times(const struct baseline *baseline, bool names_devices, FILE *out)
{
    const struct change *change;
    fprintf(out, "\nMean times beside those in %s%s, with a threshold of %u%%%s:\n",
            printable(baseline->path), baseline->is_of_other_device ? ", which are of another device" : "",
            baseline->threshold_percent, baseline->judges_times ? "" : " (not judged)");
    fprintf(out, "%9s %9s %8s  %-8s kernel\n", "before", "now", "change", "verdict");
    LIST_EACH (change, &baseline->changes) {
        fprintf(out, "%9s %9s %8s  %-8s %s", mean_of(&change->before).text, mean_of(&change->now).text,
                change->verdict <= SLOWER ? keep_format("%+.1f%%", change_in_percent(change)) : "-",
                verdict_names[change->verdict], printable(demangled(change->kernel)));
        if (*change->program)
            fprintf(out, " of program %s", printable(change->program));
        if (names_devices)
            fprintf(out, " on %s", printable(change->device));
        if (change->launches_left_out)
            fprintf(out, ", without %" PRIu64 " launch%s of other sizes", change->launches_left_out,
                    change->launches_left_out == 1 ? "" : "es");
        fputc('\n', out);
    }
}

static void print_counts(const struct baseline *baseline, FILE *out)
{
    const struct count_change *count;
    fprintf(out, "\nCounts beside those in %s%s:\n", printable(baseline->path),
            baseline->judges_counts ? "" : " (judged only with --judge counts or --judge all)");
    fprintf(out, "%14s %14s  %-8s figure\n", "before", "now", "verdict");
    LIST_EACH (count, &baseline->counts)
        fprintf(out, "%14" PRIu64 " %14" PRIu64 "  %-8s %s%s%s\n", count->before, count->now, count->verdict,
                count->figure, *count->of ? " of " : "", printable(demangled(count->of)));
}

void print_profile_text(const struct profile *profile, FILE *out)
{
    const uint64_t processes = profile->ledger->totals->processes;
    const struct hint *hint;
    size_t devices = 0;
    fprintf(out, "\nThe command %s after %s; %" PRIu64 " process%s used OpenCL.\n", job_ending(&profile->job),
            figure_of_time(profile->job.duration_ns).text, processes, processes == 1 ? "" : "es");
    if (processes)
        report_ledger(profile->ledger,
                      &(struct report_reader){print_line, &(struct printing){out, ""}, demangled});
    LIST_EACH (hint, &profile->hints)
        fprintf(out, "%s%s: %s\n", hint_at ? "" : "\n", hint->name, printable(hint->message));
    for (size_t at = 0; ledger_next(profile->ledger, ENTRY_DEVICE, &at);)
        devices++;
    if (profile->baseline.path) {
        print_times(&profile->baseline, devices > 1, out);
        print_counts(&profile->baseline, out);
    }
}

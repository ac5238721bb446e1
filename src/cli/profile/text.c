/* The report for people. */
#include "cli/profile/profile.h"

#include <inttypes.h>

static void print_line(const char *event, const struct log_field *fields, size_t count, const char *message,
                       void *out)
{
    (void)fields, (void)count;
    fprintf(out, "%s%s\n", strcmp(event, ROW_EVENT) == 0 ? "" : "\n", printable(message));
}

static struct figure mean_of(const struct timing *timing)
{
    return timing->count ? figure_of_time(timing->mean_ns) : (struct figure){"-"};
}

static void print_baseline(const struct baseline *baseline, bool names_devices, FILE *out)
{
    static const char format[] = "%9s %9s %8s  %-8s %s%s%s\n";
    const struct change *change;
    fprintf(out, "\nMean times beside those in %s%s, with a threshold of %u%%:\n", printable(baseline->path),
            baseline->is_of_other_device ? ", which are of another device" : "", baseline->threshold_percent);
    fprintf(out, format, "before", "now", "change", "verdict", "kernel", "", "");
    LIST_EACH (change, &baseline->changes)
        fprintf(out, format, mean_of(&change->before).text, mean_of(&change->now).text,
                change->verdict <= SLOWER ? keep_format("%+.1f%%", change_in_percent(change)) : "-",
                verdict_names[change->verdict], printable(change->kernel), names_devices ? " on " : "",
                names_devices ? printable(change->device) : "");
}

void print_profile_text(const struct profile *profile, FILE *out)
{
    const struct ledger *ledger = profile->ledger;
    const struct hint *hint;
    fprintf(out, "\nThe command %s after %s; %" PRIu64 " process%s used OpenCL.\n", job_ending(&profile->job),
            figure_of_time(profile->job.duration_ns).text, ledger->processes,
            ledger->processes == 1 ? "" : "es");
    if (ledger->processes)
        report_ledger(ledger, &(struct report_reader){print_line, out});
    LIST_EACH (hint, &profile->hints)
        fprintf(out, "%s%s: %s\n", hint_at ? "" : "\n", hint->name, printable(hint->message));
    if (profile->baseline.path)
        print_baseline(&profile->baseline, ledger->device_count > 1, out);
}

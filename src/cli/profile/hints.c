/* What the figures show. docs/profile.md lists the limits above which each hint is given. */
#include "cli/profile/profile.h"

#include <inttypes.h>

enum {
    FEWEST_REPEATS = 2,
    MOST_BUILD_HINTS = 5,
    FEWEST_TINY_TRANSFERS = 100,
    FEWEST_STALLS = 10,
    LEAST_STALLED_NS = 5000000,
    STALLED_SHARE_DIVISOR = 4,
    LEAST_BUILD_NS = 100000000,
    BUILD_SHARE_DIVISOR = 3,
    LEAST_UNEXPLAINED_WAIT_NS = 1000000000,
    WAITS_OVER_WORK = 4,
};

void add_hint(struct profile *profile, const char *name, const char *message)
{
    struct hint *hint = allocate(sizeof *hint);
    *hint = (struct hint){name, message};
    list_append(&profile->hints, hint);
}

static int by_wasted_time(const void *first, const void *second)
{
    const struct build_figures *one = *(struct build_figures *const *)first;
    const struct build_figures *other = *(struct build_figures *const *)second;
    return (one->repeated_ns < other->repeated_ns) - (one->repeated_ns > other->repeated_ns);
}

static const char *program_name(const struct profile *profile, const struct build_figures *build)
{
    return *build->kernel
               ? keep_format("with the kernel %s", demangled(report_first_kernel(profile->ledger, build)))
               : keep_string(figure_of_program(build->program).text);
}

static void hint_at_repeated_builds(struct profile *profile)
{
    const struct entry *entry;
    const struct build_figures *build;
    struct list repeated = {.capacity = 0};
    for (size_t at = 0; (entry = ledger_next(profile->ledger, ENTRY_BUILD, &at));)
        if (entry->build.repeats >= FEWEST_REPEATS)
            list_append(&repeated, &entry->build);
    list_sort(&repeated, by_wasted_time);
    for (size_t i = 0; i < MOST_BUILD_HINTS && (build = list_at(&repeated, i)); i++)
        add_hint(profile, "repeated-build",
                 keep_format("the program %s was built %" PRIu64
                             " times with the same source and options, and building it again took %s. Build "
                             "it once and keep it.",
                             program_name(profile, build), build->builds,
                             figure_of_time(build->repeated_ns).text));
}

static void hint_at_slow_builds(struct profile *profile, uint64_t busy_ns)
{
    const uint64_t build_ns = profile->ledger->totals->build_ns;
    const struct entry *entry, *slowest = NULL;
    for (size_t at = 0; (entry = ledger_next(profile->ledger, ENTRY_BUILD, &at));)
        if (!slowest || entry->build.time_ns > slowest->build.time_ns)
            slowest = entry;
    if (slowest && build_ns >= LEAST_BUILD_NS && build_ns > busy_ns &&
        build_ns >= profile->job.duration_ns / BUILD_SHARE_DIVISOR)
        add_hint(
            profile, "slow-builds",
            keep_format(
                "builds took %s in a job of %s, and the longest was that of the program %s (%s). Keep the "
                "driver's cache or the programs' binaries between runs, or build fewer programs.",
                figure_of_time(build_ns).text, figure_of_time(profile->job.duration_ns).text,
                program_name(profile, &slowest->build), figure_of_time(slowest->build.time_ns).text));
}

static void hint_at_waits(struct profile *profile, uint64_t busy_ns)
{
    const uint64_t wait_ns = profile->ledger->totals->wait_ns;
    if (wait_ns >= LEAST_UNEXPLAINED_WAIT_NS && wait_ns / WAITS_OVER_WORK > busy_ns)
        add_hint(profile, "long-waits",
                 keep_format(
                     "blocking calls took %s, but commands ran for only %s. Many drivers finish compiling a "
                     "kernel at its first launch; if that is the cause, a second run is quicker.",
                     figure_of_time(wait_ns).text, figure_of_time(busy_ns).text));
}

static void hint_at_stalls(struct profile *profile, const struct entry *entry)
{
    const struct device_figures *device = &entry->device;
    if (device->stalls >= FEWEST_STALLS && device->stalled_ns >= LEAST_STALLED_NS &&
        device->stalled_ns >= device->span_ns / STALLED_SHARE_DIVISOR)
        add_hint(profile, "idle-after-waits",
                 keep_format("%s was idle for %s (%s of its time) after %" PRIu64
                             " blocking calls, until the next command came. Enqueue more work before "
                             "waiting, or wait less often.",
                             entry->name, figure_of_time(device->stalled_ns).text,
                             figure_of_share(device->stalled_ns, device->span_ns).text, device->stalls));
}

static void hint_at_row(struct profile *profile, const struct entry *entry)
{
    const struct row *row = &entry->row;
    if (row->kind == ROW_TRANSFER && row->tiny >= FEWEST_TINY_TRANSFERS)
        add_hint(profile, "tiny-transfers",
                 keep_format("%" PRIu64
                             " calls of %s each moved %d bytes or fewer. Such tiny transfers cost more to "
                             "start than to do, so gather them into fewer and larger ones.",
                             row->tiny, entry->name, TINY_TRANSFER_BYTES));
    if (row->kind == ROW_KERNEL && row->tiny)
        add_hint(profile, "tiny-groups",
                 keep_format("%" PRIu64 " launch%s of %s had many work-items in work-groups of fewer than "
                             "%d. That leaves most of a GPU or of a CPU's vector unit unused. Try "
                             "a local size of 64 to 256, or leave it to the driver.",
                             row->tiny, row->tiny == 1 ? "" : "es", demangled(entry->name),
                             FEWEST_IN_A_GROUP));
    if (row->kind == ROW_KERNEL && row_unfinished(row))
        add_hint(profile, "unfinished",
                 keep_format("%" PRIu64 " launch%s of %s had not been seen to end when the process did, so "
                             "the table lacks that time.",
                             row_unfinished(row), row_unfinished(row) == 1 ? "" : "es",
                             demangled(entry->name)));
}

void find_hints(struct profile *profile)
{
    const struct ledger *ledger = profile->ledger;
    const struct entry *entry;
    uint64_t busy_ns = 0;
    bool has_all_times = !profile->lacks_figures;
    if (!ledger->totals->processes && !profile->lacks_figures)
        add_hint(profile, "no-opencl",
                 "no process of the job used OpenCL through this loader. A program that clears its "
                 "environment, or runs in a container, does not get it.");
    if (profile->job.left_processes)
        add_hint(profile, "still-running",
                 "some processes outlived the command, and their later work is left out.");
    for (size_t at = 0; (entry = ledger_next(ledger, ENTRY_DEVICE, &at));) {
        busy_ns += entry->device.busy_ns;
        has_all_times &= report_knows_idle(ledger, entry);
    }
    hint_at_slow_builds(profile, busy_ns);
    hint_at_repeated_builds(profile);
    for (size_t at = 0; (entry = ledger_next(ledger, ENTRY_ROW, &at));) {
        hint_at_row(profile, entry);
        has_all_times &= !row_unfinished(&entry->row);
    }
    if (has_all_times && busy_ns)
        hint_at_waits(profile, busy_ns);
    for (size_t at = 0; (entry = ledger_next(ledger, ENTRY_DEVICE, &at));)
        if (report_knows_idle(ledger, entry))
            hint_at_stalls(profile, entry);
}

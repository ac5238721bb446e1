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
};

void add_hint(struct profile *profile, const char *name, const char *message)
{
    struct hint *hint = allocate(sizeof *hint);
    *hint = (struct hint){name, message};
    list_append(&profile->hints, hint);
}

static int by_wasted_time(const void *first, const void *second)
{
    const struct program_figures *one = *(struct program_figures *const *)first;
    const struct program_figures *other = *(struct program_figures *const *)second;
    return (one->repeated_ns < other->repeated_ns) - (one->repeated_ns > other->repeated_ns);
}

static void hint_at_builds(struct profile *profile)
{
    const struct ledger *ledger = profile->ledger;
    const struct program_figures *program;
    struct list repeated = {.capacity = 0};
    for (program = ledger->programs; program < ledger->programs + ledger->program_count; program++)
        if (program->repeats >= FEWEST_REPEATS)
            list_append(&repeated, program);
    list_sort(&repeated, by_wasted_time);
    for (size_t i = 0; i < MOST_BUILD_HINTS && (program = list_at(&repeated, i)); i++)
        add_hint(profile, "repeated-build",
                 keep_format("the program %s was built %" PRIu64
                             " times with the same source and options, and "
                             "building it again took %s. Build it once and keep it.",
                             *program->kernel ? keep_format("with the kernel %s", program->kernel)
                                              : keep_format("%016" PRIx64, program->source_hash),
                             program->builds, figure_of_time(program->repeated_ns).text));
}

static void hint_at_stalls(struct profile *profile, const struct device_figures *device)
{
    if (device->stalls >= FEWEST_STALLS && device->stalled_ns >= LEAST_STALLED_NS &&
        device->stalled_ns >= device->span_ns / STALLED_SHARE_DIVISOR)
        add_hint(profile, "idle-after-waits",
                 keep_format("%s was idle for %s (%s of its time) after %" PRIu64
                             " blocking calls, until the next "
                             "command came. Enqueue more work before waiting, or wait less often.",
                             device->name, figure_of_time(device->stalled_ns).text,
                             figure_of_share(device->stalled_ns, device->span_ns).text, device->stalls));
}

static void hint_at_row(struct profile *profile, const struct row *row)
{
    if (row->tiny_transfers >= FEWEST_TINY_TRANSFERS)
        add_hint(profile, "tiny-transfers",
                 keep_format("%" PRIu64
                             " calls of %s each moved %d bytes or fewer. Such tiny transfers cost more to "
                             "start than to do, so gather them into fewer and larger ones.",
                             row->tiny_transfers, row->name, TINY_TRANSFER_BYTES));
    if (row_unfinished(row) && row->kind == ROW_KERNEL)
        add_hint(profile, "unfinished",
                 keep_format("%" PRIu64
                             " launch%s of %s had not been seen to end when the process did, so the table "
                             "lacks that time.",
                             row_unfinished(row), row_unfinished(row) == 1 ? "" : "es", row->name));
}

void find_hints(struct profile *profile)
{
    const struct ledger *ledger = profile->ledger;
    if (!ledger->processes)
        add_hint(profile, "no-opencl",
                 "no process of the job used OpenCL through this loader. A program that clears its "
                 "environment, or "
                 "runs in a container, does not get it.");
    if (profile->job.left_processes)
        add_hint(profile, "still-running",
                 "some processes outlived the command, and their later work is left out.");
    hint_at_builds(profile);
    for (uint32_t i = 0; i < ledger->row_count; i++)
        hint_at_row(profile, &ledger->rows[i]);
    for (uint32_t i = 0; i < ledger->device_count; i++)
        hint_at_stalls(profile, &ledger->devices[i]);
}

/* Compares each kernel's mean time with that in an earlier report. */
#include "cli/profile/profile.h"

enum {
    LARGEST_REPORT = 64 << 20,
    LEAST_CHANGE_NS = 1000000, /* over all of a kernel's launches */
    STANDARD_ERRORS = 3,
};

const char *const verdict_names[] = {"same", "noise", "faster", "slower", "new", "gone", "untimed"};

const char *baseline_read(struct baseline *baseline)
{
    struct text content;
    text_init(&content);
    int error = os_read_file(baseline->path, LARGEST_REPORT, &content);
    baseline->report = error ? NULL : json_parse(content.data, content.length);
    text_free(&content);
    if (error)
        return keep_format("cannot read the baseline %s: %s", baseline->path, strerror(error));
    if (strcmp(json_string(baseline->report, "report"), PROFILE_REPORT) != 0)
        return keep_format("%s is not a report of `clutch profile --json`", baseline->path);
    if (json_unsigned(baseline->report, "format") != PROFILE_FORMAT)
        return keep_format("%s is in another format than %d, which this command reads", baseline->path,
                           PROFILE_FORMAT);
    return NULL;
}

double change_in_percent(const struct change *change)
{
    double before = (double)change->before.mean_ns, now = (double)change->now.mean_ns;
    return before > 0 && now > 0 ? (now - before) * 100 / before : 0;
}

static double variance_of_mean(const struct timing *timing)
{
    return (double)timing->deviation_ns * (double)timing->deviation_ns / (double)timing->count;
}

/* A few launches that other work has delayed raise the mean, but not the best time, and they widen the
 * spread. So a rise counts if the best time rose too, or else if the spread cannot explain the part of it
 * past the threshold. */
static bool is_beyond_noise(const struct timing *fast, const struct timing *slow, double factor,
                            uint64_t launches)
{
    double excess = (double)slow->mean_ns - (double)fast->mean_ns * factor;
    if ((double)(slow->mean_ns - fast->mean_ns) * (double)launches < (double)LEAST_CHANGE_NS)
        return false;
    return (double)slow->best_ns > (double)fast->best_ns * factor ||
           excess * excess >
               STANDARD_ERRORS * STANDARD_ERRORS * (variance_of_mean(fast) + variance_of_mean(slow));
}

static enum verdict judge(const struct change *change, unsigned threshold_percent)
{
    if (!change->before.count || !change->now.count)
        return UNTIMED;
    bool has_risen = change->now.mean_ns > change->before.mean_ns;
    const struct timing *fast = has_risen ? &change->before : &change->now;
    const struct timing *slow = has_risen ? &change->now : &change->before;
    double factor = 1 + threshold_percent / 100.0;
    if ((double)slow->mean_ns <= (double)fast->mean_ns * factor)
        return SAME;
    return !is_beyond_noise(fast, slow, factor, change->now.count) ? NOISE : has_risen ? SLOWER : FASTER;
}

static struct timing timing_of_entry(const struct json *entry)
{
    uint64_t count = json_unsigned(entry, "count"), untimed = json_unsigned(entry, "untimed");
    return (struct timing){count > untimed ? count - untimed : 0, json_unsigned(entry, "mean_ns"),
                           json_unsigned(entry, "best_ns"), json_unsigned(entry, "deviation_ns")};
}

static struct change *find_change(const struct list *changes, const char *device, const char *kernel)
{
    struct change *change;
    LIST_EACH (change, changes)
        if ((!device || strcmp(change->device, device) == 0) && strcmp(change->kernel, kernel) == 0)
            break;
    return change;
}

static struct change *add_change(struct baseline *baseline, const char *device, const char *kernel,
                                 enum verdict verdict)
{
    struct change *change = allocate(sizeof *change);
    *change = (struct change){.device = device, .kernel = kernel, .verdict = verdict};
    list_append(&baseline->changes, change);
    return change;
}

static int by_lost_time(const void *first, const void *second)
{
    const struct change *pair[] = {*(struct change *const *)first, *(struct change *const *)second};
    double lost[2];
    for (size_t i = 0; i < 2; i++)
        lost[i] =
            ((double)pair[i]->now.mean_ns - (double)pair[i]->before.mean_ns) * (double)pair[i]->now.count;
    return lost[0] == lost[1] ? strcmp(pair[0]->kernel, pair[1]->kernel) : lost[0] < lost[1] ? 1 : -1;
}

static void conclude(struct baseline *baseline)
{
    size_t compared = 0, slower = 0;
    const struct change *change, *worst = NULL;
    LIST_EACH (change, &baseline->changes) {
        compared += change->verdict <= SLOWER;
        if (change->verdict == SLOWER && !slower++)
            worst = change;
    }
    if (worst)
        baseline->failure = keep_format(
            "%s is slower than in the baseline by %.0f%%%s", worst->kernel, change_in_percent(worst),
            slower > 1 ? keep_format(", and %zu kernels are slower in all", slower) : "");
    else if (!compared)
        baseline->failure = "no kernel has times both in this run and in the baseline";
}

void baseline_compare(struct baseline *baseline, const struct ledger *ledger)
{
    for (const struct row *row = ledger->rows; row < ledger->rows + ledger->row_count; row++)
        if (row->kind == ROW_KERNEL)
            add_change(baseline, ledger->devices[row->device].name, row->name, NEW)->now =
                (struct timing){row->timed, row_mean_ns(row), row->best_ns, row_deviation_ns(row)};

    /* A CI service's machines differ in their names, so one device is compared with one whatever it is
     * called. */
    const struct json *old_device = json_first(json_member(baseline->report, "devices"));
    baseline->is_of_other_device = ledger->device_count == 1 && old_device && !old_device->next &&
                                   strcmp(json_string(old_device, "device"), ledger->devices[0].name) != 0;
    JSON_EACH (entry, json_member(baseline->report, "times")) {
        const char *device = json_string(entry, "device"), *kernel = json_string(entry, "kernel");
        if (!*kernel)
            continue;
        struct change *change =
            find_change(&baseline->changes, baseline->is_of_other_device ? NULL : device, kernel);
        if (!change)
            change = add_change(baseline, device, kernel, GONE);
        change->before = timing_of_entry(entry);
        if (change->verdict != GONE)
            change->verdict = judge(change, baseline->threshold_percent);
    }
    list_sort(&baseline->changes, by_lost_time);
    conclude(baseline);
}

/* Compares the figures that repeat exactly, however busy the machine is, with those in an earlier report. */
#include "cli/profile/profile.h"

#include <inttypes.h>

/* What one report says of a kernel or a function, on one device and in one program. */
struct tally {
    const char *name;
    bool is_kernel, is_now;
    uint64_t commands, bytes;
};

static void add_tallies(struct list *tallies, const struct json *report, bool is_now)
{
    JSON_EACH (entry, json_member(report, "times")) {
        const bool is_kernel = *json_string(entry, "kernel");
        struct tally *tally = allocate(sizeof *tally);
        /* How far a command had come at the end depends on timing, so all that were enqueued count. */
        *tally = (struct tally){json_string(entry, is_kernel ? "kernel" : "command"), is_kernel, is_now,
                                json_unsigned(entry, "count") + json_unsigned(entry, "failed") +
                                    json_unsigned(entry, "unfinished"),
                                json_unsigned(entry, "bytes")};
        list_append(tallies, tally);
    }
}

static int by_name(const void *first, const void *second)
{
    const struct tally *one = *(struct tally *const *)first, *other = *(struct tally *const *)second;
    return one->is_kernel != other->is_kernel ? other->is_kernel - one->is_kernel
                                              : strcmp(one->name, other->name);
}

/* A name that only one run has is judged in the job's totals alone, so that a kernel may be renamed. */
static void add_count(struct baseline *baseline, struct list *list, const char *figure, const char *of,
                      const uint64_t counts[2])
{
    const uint64_t before = counts[0], now = counts[1];
    const uint64_t change = now > before ? now - before : before - now;
    if (*of && !change)
        return;
    struct count_change *count = allocate(sizeof *count);
    *count = (struct count_change){figure, of, before, now, now > before ? "more" : "fewer"};
    if (*of && (!before || !now))
        count->verdict = now ? "new" : "gone";
    else if ((double)change * 100 <= (double)before * baseline->count_threshold_percent)
        count->verdict = "same";
    list_append(list, count);
}

static void conclude(struct baseline *baseline, bool has_commands)
{
    const struct count_change *count, *first = NULL;
    size_t risen = 0;
    LIST_EACH (count, &baseline->counts)
        if (strcmp(count->verdict, "more") == 0 && !risen++)
            first = count;
    if (first)
        list_append(&baseline->failures,
                    keep_format("the %s%s%s rose from %" PRIu64 " in the baseline to %" PRIu64 "%s",
                                first->figure, *first->of ? " of " : "", demangled(first->of), first->before,
                                first->now,
                                risen > 1 ? keep_format(", and %zu counts rose in all", risen) : ""));
    else if (!has_commands)
        list_append(&baseline->failures, "this run enqueued no command, so there is nothing to compare");
}

void compare_counts(struct baseline *baseline, const struct json *report)
{
    static const char *const totals[][2] = {
        {"builds", "builds"}, {"blocking calls", "waits"}, {"bytes of peak memory", "peak_memory_bytes"}};
    struct list tallies = {.capacity = 0}, of_names = {.capacity = 0};
    uint64_t launches[2] = {0}, others[2] = {0}, all_bytes[2] = {0};
    add_tallies(&tallies, baseline->report, false);
    add_tallies(&tallies, report, true);
    list_sort(&tallies, by_name);
    const struct tally *first, *tally;
    for (size_t at = 0; (first = list_at(&tallies, at));) {
        uint64_t commands[2] = {0}, bytes[2] = {0};
        for (; (tally = list_at(&tallies, at)) && by_name((const void *)&first, (const void *)&tally) == 0;
             at++) {
            commands[tally->is_now] += tally->commands;
            bytes[tally->is_now] += tally->bytes;
            (tally->is_kernel ? launches : others)[tally->is_now] += tally->commands;
            all_bytes[tally->is_now] += tally->bytes;
        }
        add_count(baseline, &of_names, first->is_kernel ? "launches" : "commands", first->name, commands);
        add_count(baseline, &of_names, "bytes moved", first->name, bytes);
    }
    add_count(baseline, &baseline->counts, "launches", "", launches);
    add_count(baseline, &baseline->counts, "other commands", "", others);
    add_count(baseline, &baseline->counts, "bytes moved", "", all_bytes);
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        add_count(
            baseline, &baseline->counts, totals[i][0], "",
            (uint64_t[]){json_unsigned(baseline->report, totals[i][1]), json_unsigned(report, totals[i][1])});
    append_all(&baseline->counts, &of_names);
    if (baseline->judges_counts)
        conclude(baseline, launches[1] || others[1]);
}

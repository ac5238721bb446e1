/* Compares each kernel's mean time with that in an earlier report. */
#include "cli/profile/profile.h"

enum {
    LEAST_CHANGE_NS = 1000000, /* over all of a kernel's launches */
    STANDARD_ERRORS = 3,
};

const char *const verdict_names[] = {"same", "noise", "faster",  "slower",
                                     "new",  "gone",  "untimed", "resized"};

double change_in_percent(const struct change *change)
{
    double before = change->before.mean_ns, now = change->now.mean_ns;
    return before > 0 && now > 0 ? (now - before) * 100 / before : 0;
}

/* A few launches that other work has delayed raise the mean, but not the best time, and they widen the
 * spread. So a rise counts if the best time rose too, or else if the spread cannot explain the part of it
 * past the threshold. */
static bool is_beyond_noise(const struct timing *fast, const struct timing *slow, double factor,
                            double launches)
{
    double excess = slow->mean_ns - fast->mean_ns * factor;
    if ((slow->mean_ns - fast->mean_ns) * launches < LEAST_CHANGE_NS)
        return false;
    return slow->best_ns > fast->best_ns * factor ||
           excess * excess >
               STANDARD_ERRORS * STANDARD_ERRORS * (fast->variance_of_mean + slow->variance_of_mean);
}

static enum verdict judge(const struct change *change, unsigned threshold_percent)
{
    bool has_risen = change->now.mean_ns > change->before.mean_ns;
    const struct timing *fast = has_risen ? &change->before : &change->now;
    const struct timing *slow = has_risen ? &change->now : &change->before;
    double factor = 1 + threshold_percent / 100.0;
    /* The threshold is a share of the earlier time in both directions, as the change that is shown is. */
    if (slow->mean_ns - fast->mean_ns <= change->before.mean_ns * (factor - 1))
        return SAME;
    return !is_beyond_noise(fast, slow, factor, change->now.launches) ? NOISE : has_risen ? SLOWER : FASTER;
}

/* `figures` is a kernel's entry in a report, or one of its sizes. */
static struct timing timing_of(const struct json *figures)
{
    const double launches = json_number(figures, "count") - json_number(figures, "untimed");
    const double deviation = json_number(figures, "deviation_ns");
    if (launches < 1)
        return (struct timing){0};
    return (struct timing){launches, json_number(figures, "mean_ns"), json_number(figures, "best_ns"),
                           deviation * deviation / launches};
}

/* Makes `sum` the mean of its launches and of `weight` more that behave like `part`. */
static void blend(struct timing *sum, struct timing part, double weight)
{
    if (weight < 1)
        return;
    const double share = weight / (sum->launches + weight), rest = 1 - share;
    *sum = (struct timing){sum->launches + weight, rest * sum->mean_ns + share * part.mean_ns,
                           rest * sum->best_ns + share * part.best_ns,
                           rest * rest * sum->variance_of_mean + share * share * part.variance_of_mean};
}

/* The launches in these entries that have a global size, or with NULL all of them. */
static struct timing timing_at(const struct list *entries, const char *size)
{
    struct timing sum = {0};
    const struct json *entry;
    LIST_EACH (entry, entries) {
        if (!size)
            blend(&sum, timing_of(entry), timing_of(entry).launches);
        JSON_EACH (part, size ? json_member(entry, "sizes") : NULL)
            if (strcmp(json_string(part, "global_size"), size) == 0)
                blend(&sum, timing_of(part), timing_of(part).launches);
    }
    return sum;
}

/* Both means are weighted by this run's launches, so that more launches of a large size are no change. False
 * if the runs have no size in common. */
static bool match_sizes(struct change *change, const struct list *before, const struct list *now)
{
    struct timing matched_before = {0}, matched_now = {0};
    struct list sizes = {.capacity = 0};
    const struct json *entry;
    const char *size;
    LIST_EACH (entry, now)
        JSON_EACH (part, json_member(entry, "sizes"))
            if (!has_string(&sizes, json_string(part, "global_size")))
                list_append(&sizes, json_string(part, "global_size"));
    LIST_EACH (size, &sizes) {
        const struct timing earlier = timing_at(before, size), later = timing_at(now, size);
        blend(&matched_before, earlier, earlier.launches > 0 ? later.launches : 0);
        blend(&matched_now, later, earlier.launches > 0 ? later.launches : 0);
    }
    if (matched_now.launches < 1)
        return false;
    change->launches_left_out = rounded(change->now.launches - matched_now.launches);
    change->before = matched_before;
    change->now = matched_now;
    return true;
}

/* The lists hold the entries of one kernel in each report. Those of 0.2.0 have no times for each size. */
static void add_change(struct baseline *baseline, const struct list *before, const struct list *now,
                       const char *program)
{
    const struct json *named = list_at(now->count ? now : before, 0);
    if (!named)
        return;
    struct change *change = allocate(sizeof *change);
    *change = (struct change){json_string(named, "device"), json_string(named, "kernel"), program,
                              .before = timing_at(before, NULL), .now = timing_at(now, NULL)};
    if (!before->count || !now->count)
        change->verdict = now->count ? NEW : GONE;
    else if (change->before.launches < 1 || change->now.launches < 1)
        change->verdict = UNTIMED;
    else if (json_member(list_at(before, 0), "sizes") && !match_sizes(change, before, now))
        change->verdict = RESIZED;
    else
        change->verdict = judge(change, baseline->threshold_percent);
    list_append(&baseline->changes, change);
}

/* A kernel's entry in one of the two reports. */
struct side {
    const char *device, *kernel, *program;
    const struct json *entry;
    bool is_now;
};

static int compare_names(const struct side *one, const struct side *other)
{
    int order = strcmp(one->kernel, other->kernel);
    return order ? order : strcmp(one->device, other->device);
}

static int by_identity(const void *first, const void *second)
{
    const struct side *one = *(struct side *const *)first, *other = *(struct side *const *)second;
    int order = compare_names(one, other);
    order = order ? order : strcmp(one->program, other->program);
    return order ? order : one->is_now - other->is_now;
}

static void add_sides(struct list *sides, const struct json *report, bool is_now, bool ignores_devices)
{
    JSON_EACH (entry, json_member(report, "times")) {
        if (!*json_string(entry, "kernel"))
            continue;
        struct side *side = allocate(sizeof *side);
        *side = (struct side){ignores_devices ? "" : json_string(entry, "device"),
                              json_string(entry, "kernel"), json_string(entry, "program"), entry, is_now};
        list_append(sides, side);
    }
}

/* Among the kernels of one name, those of an unchanged program are paired. An edit gives a program another
 * hash, so the rest are compared as one. */
static void compare_namesakes(struct baseline *baseline, const struct list *sides, size_t start, size_t end)
{
    struct list rest[2] = {{.capacity = 0}, {.capacity = 0}};
    for (size_t i = start; i < end; i++) {
        const struct side *side = list_at(sides, i), *next = i + 1 < end ? list_at(sides, i + 1) : NULL;
        if (!next || side->is_now || !next->is_now || strcmp(side->program, next->program) != 0) {
            list_append(&rest[side->is_now], side->entry);
            continue;
        }
        struct list pair[2] = {{.capacity = 0}, {.capacity = 0}};
        list_append(&pair[0], side->entry);
        list_append(&pair[1], next->entry);
        add_change(baseline, &pair[0], &pair[1], end - start > 2 ? side->program : "");
        i++;
    }
    add_change(baseline, &rest[0], &rest[1], "");
}

static int by_lost_time(const void *first, const void *second)
{
    const struct change *pair[] = {*(struct change *const *)first, *(struct change *const *)second};
    double lost[2];
    for (size_t i = 0; i < 2; i++)
        lost[i] = (pair[i]->now.mean_ns - pair[i]->before.mean_ns) * pair[i]->now.launches;
    return lost[0] == lost[1] ? strcmp(pair[0]->kernel, pair[1]->kernel) : lost[0] < lost[1] ? 1 : -1;
}

static void conclude(struct baseline *baseline)
{
    size_t compared = 0, slower = 0, resized = 0;
    const struct change *change, *worst = NULL;
    LIST_EACH (change, &baseline->changes) {
        compared += change->verdict <= SLOWER;
        resized += change->verdict == RESIZED;
        if (change->verdict == SLOWER && !slower++)
            worst = change;
    }
    if (worst)
        list_append(
            &baseline->failures,
            keep_format("%s is slower than in the baseline by %.0f%%%s", demangled(worst->kernel),
                        change_in_percent(worst),
                        slower > 1 ? keep_format(", and %zu kernels are slower in all", slower) : ""));
    else if (!compared)
        list_append(&baseline->failures,
                    keep_format("no kernel has times both in this run and in the baseline%s",
                                resized ? " at one work size" : ""));
}

void compare_times(struct baseline *baseline, const struct json *report)
{
    /* A CI service's machines differ in their names, so one device is compared with one whatever it is
     * called. */
    const struct json *old_device = json_first(json_member(baseline->report, "devices"));
    const struct json *device = json_first(json_member(report, "devices"));
    baseline->is_of_other_device =
        device && !device->next && old_device && !old_device->next &&
        strcmp(json_string(old_device, "device"), json_string(device, "device")) != 0;
    struct list sides = {.capacity = 0};
    add_sides(&sides, baseline->report, false, baseline->is_of_other_device);
    add_sides(&sides, report, true, baseline->is_of_other_device);
    list_sort(&sides, by_identity);
    for (size_t start = 0, end = 0; start < sides.count; start = end) {
        while (end < sides.count && compare_names(list_at(&sides, start), list_at(&sides, end)) == 0)
            end++;
        compare_namesakes(baseline, &sides, start, end);
    }
    list_sort(&baseline->changes, by_lost_time);
    if (baseline->judges_times)
        conclude(baseline);
}

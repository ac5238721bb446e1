#include "cli/check/deep.h"
#include "cli/check/rules.h"
#include "cli/check/table.h"

#include <ctype.h>

/* A helper function and its caller. With more, each test that reaches one faulty line would be a group. */
enum { FRAMES_COMPARED = 2 };

void report_cover(struct report *report, const char *what, const char *why_not, uint64_t count)
{
    struct coverage *coverage;
    LIST_EACH (coverage, &report->coverage)
        if (strcmp(coverage->what, what) == 0)
            break;
    if (!coverage) {
        list_append(&report->coverage, coverage = allocate(sizeof *coverage));
        coverage->what = keep_string(what);
    }
    *(*why_not ? &coverage->unchecked : &coverage->checked) += count;
    if (!*why_not)
        return;
    struct reason *reason;
    LIST_EACH (reason, &coverage->reasons)
        if (strcmp(reason->why, why_not) == 0)
            break;
    if (!reason) {
        list_append(&coverage->reasons, reason = allocate(sizeof *reason));
        reason->why = keep_string(why_not);
    }
    reason->count += count;
}

void report_loss(struct report *report, const char *sentence)
{
    list_append(&report->losses, sentence);
}

/* Numbers are left out, so that the rounds of a loop are one group. Those in names, as in "pass2", count. */
static uint64_t hash_words(uint64_t hash, const char *text)
{
    for (bool is_in_name = false; *text; text++) {
        unsigned char character = (unsigned char)*text;
        if (starts_with(text, "0x") && !is_in_name) {
            text += 1 + strspn(text + 2, "0123456789abcdef");
            continue;
        }
        is_in_name = isalpha(character) || character == '_' || (is_in_name && isdigit(character));
        if (is_in_name)
            hash = hash_bytes(hash, text, 1);
    }
    return hash;
}

static uint64_t hash_frame(uint64_t hash, const struct source_frame *frame)
{
    uint64_t position = *frame->module ? frame->offset : frame->line;
    hash = hash_string(hash, *frame->module ? frame->module : frame->file);
    return hash_string(hash_bytes(hash, &position, sizeof position), frame->text);
}

/* A mistake in a kernel's line is one mistake, from wherever the kernel is launched. Generated kernels share
 * their names and line numbers, so the line's text counts too. */
static uint64_t likeness_of(const struct sighting *sighting)
{
    uint64_t hash = hash_string(hash_string(HASH_SEED + sighting->kind, sighting->rule), sighting->kernel);
    const struct place *place = &sighting->place;
    const struct related_place *related;
    hash = hash_words(hash, sighting->message);
    for (size_t i = 0; !place->in_kernel && i < FRAMES_COMPARED && i < place->frames.count; i++)
        hash = hash_frame(hash, list_at(&place->frames, i));
    /* The two sides of a race come in either order. */
    uint64_t lines = place->in_kernel ? hash_frame(HASH_SEED, place->in_kernel) : 0;
    LIST_EACH (related, &sighting->related)
        lines += related->place.in_kernel ? hash_frame(HASH_SEED, related->place.in_kernel) : 0;
    return hash_bytes(hash, &lines, sizeof lines);
}

/* `known` has each group by its likeness, and each of a group's tests by both. */
static void add_to_group(struct list *groups, struct table *known, const struct sighting *sighting)
{
    const char *key = keep_format("%llx", (unsigned long long)likeness_of(sighting));
    struct group *group = table_find(known, key);
    if (!group) {
        list_append(groups, group = allocate(sizeof *group));
        table_add(known, key, group);
        group->first = sighting;
    }
    group->count += sighting->count;
    group->processes += group->last_process != sighting->process;
    group->last_process = sighting->process;
    key = keep_format("%s %s", key, sighting->test);
    if (*sighting->test && !table_find(known, key)) {
        table_add(known, key, group);
        list_append(&group->tests, sighting->test);
    }
}

/* Counts it, if the user or the simulator's limits excuse it. What is excused for good loses its count, but
 * what is only suppressed keeps it for --write-suppressions. */
static bool is_set_aside(struct report *report, struct sighting *sighting)
{
    if (suppressions_match(&report->policy.suppressions, sighting)) {
        report->suppressed_count += sighting->count;
        return true;
    }
    if (sighting->is_expected)
        report->expected_count += sighting->count;
    else if (rule_is_among(report->policy.ignored_rules, sighting->rule))
        report->ignored_count += sighting->count;
    else if (!report->policy.is_deep || !deep_cover_refusal(report, sighting))
        return false;
    sighting->count = 0;
    return true;
}

void report_group(struct report *report)
{
    struct list *const groups[] = {[FINDING] = &report->findings,
                                   [WARNING] = &report->warnings,
                                   [LONG_WAIT] = &report->waits,
                                   [DRIVER_MESSAGE] = &report->driver_messages};
    struct table *known = allocate(sizeof *known);
    struct sighting *sighting;
    frames_resolve();
    LIST_EACH (sighting, &report->sightings)
        if (sighting->count && !(is_mistake(sighting) && is_set_aside(report, sighting)))
            add_to_group(groups[sighting->kind], known, sighting);
}

const char *report_strict_objection(const struct report *report)
{
    if (!report->policy.is_strict || !report->job)
        return NULL;
    if (!report->processes)
        return "With --strict, a job fails if no process was checked.";
    return report->running_processes ? "With --strict, a job fails if it leaves a checked process running."
                                     : NULL;
}

bool report_fails(const struct report *report)
{
    return report->findings.count || report->losses.count ||
           (report->policy.is_strict && report->warnings.count) || report_strict_objection(report);
}

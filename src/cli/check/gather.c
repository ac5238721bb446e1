#include "base/index.h"
#include "cli/check/report.h"

#include <ctype.h>
#include <limits.h>

/* A helper function and its caller. With more, each test that reaches one faulty line would be a group. */
enum { FRAMES_COMPARED = 2 };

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

static uint64_t hash_frames(uint64_t hash, const struct json *frames, unsigned most)
{
    unsigned compared = 0;
    JSON_EACH (frame, frames) {
        const char *file = json_string(frame, json_member(frame, "module") ? "module" : "file");
        uint64_t position = json_unsigned(frame, "offset") + json_unsigned(frame, "line");
        hash = hash_bytes(hash_bytes(hash, file, strlen(file)), &position, sizeof position);
        if (++compared == most)
            break;
    }
    return hash;
}

/* A new group has no count yet. */
static struct group *group_of(struct list *groups, uint64_t key, const char *rule, const char *message)
{
    struct group *group;
    LIST_EACH (group, groups)
        if (group->key == key && strcmp(group->rule, rule) == 0)
            return group;
    group = allocate(sizeof *group);
    group->key = key;
    group->rule = keep_string(rule);
    group->message = keep_string(message);
    group->function = group->detail = "";
    list_append(groups, group);
    return group;
}

static bool is_ignored(struct report *report, const char *rule, uint64_t count)
{
    bool is_named = report->ignored_rules && any_glob_matches(report->ignored_rules, rule);
    report->ignored_count += is_named ? count : 0;
    return is_named;
}

void report_add(struct report *report, const char *rule, const char *message, const char *detail,
                const char *likeness)
{
    if (is_ignored(report, rule, 1))
        return;
    struct group *group =
        group_of(&report->groups, hash_bytes(hash_words(HASH_SEED, message), likeness, strlen(likeness)),
                 rule, message);
    if (!group->count++)
        group->detail = keep_string(detail);
}

static void note_test(struct group *group, const char *test)
{
    const char *known;
    LIST_EACH (known, &group->tests)
        if (strcmp(known, test) == 0)
            return;
    if (*test)
        list_append(&group->tests, keep_string(test));
}

static struct group *add_event(struct list *groups, const struct json *event, const char *rule)
{
    const char *message = json_string(event, "message");
    const struct json *frames = json_member(event, "frames");
    struct group *group =
        group_of(groups, hash_frames(hash_words(HASH_SEED, message), frames, FRAMES_COMPARED), rule, message);
    if (!group->count) {
        group->function = keep_string(json_string(event, "function"));
        frames_read(&group->frames, frames);
        JSON_EACH (logged, json_member(event, "places")) {
            struct related_place *related = allocate(sizeof *related);
            related->what = keep_string(json_string(logged, "what"));
            frames_read(&related->frames, json_member(logged, "frames"));
            list_append(&group->related, related);
        }
    }
    group->count++;
    group->processes += group->last_process != json_unsigned(event, "pid");
    group->last_process = json_unsigned(event, "pid");
    note_test(group, frames_test(frames));
    return group;
}

/* A process stops logging a cause that repeats at one site, and logs a growing count of those instead. */
struct site {
    uint64_t key, repeats;
    struct group *group; /* NULL if its rule is ignored */
};

static struct site *site_of(struct report *report, const struct json *event)
{
    const struct json *frames = json_member(event, "frames");
    const char *words[] = {json_string(event, "rule"), json_string(event, "function"), frames_test(frames)};
    uint64_t key = hash_frames(HASH_SEED, frames, UINT_MAX);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        key = hash_bytes(key, words[i], strlen(words[i]));
    struct site *site;
    LIST_EACH (site, &report->sites)
        if (site->key == key)
            return site;
    site = allocate(sizeof *site);
    site->key = key;
    list_append(&report->sites, site);
    return site;
}

static void add_repeats(struct report *report, const struct json *event)
{
    struct site *site = site_of(report, event);
    uint64_t count = json_unsigned(event, "count"), more = count > site->repeats ? count - site->repeats : 0;
    site->repeats += more;
    if (!is_ignored(report, json_string(event, "rule"), more) && site->group)
        site->group->count += more;
}

static void take_event(const struct json *event, void *context)
{
    struct report *report = context;
    const char *kind = json_string(event, "event"), *rule = json_string(event, "rule");
    if (json_unsigned(event, "pid") != report->last_process)
        report->sites = (struct list){.capacity = 0};
    report->last_process = json_unsigned(event, "pid");
    if (strcmp(kind, "checking") == 0)
        report->processes++;
    else if (strcmp(kind, "repeats") == 0 && !json_member(event, "harmless"))
        add_repeats(report, event);
    else if (strcmp(kind, "wait") == 0)
        add_event(&report->waits, event, "long-wait");
    else if (strcmp(kind, "driver") == 0)
        add_event(&report->driver_messages, event, "driver-message");
    else if (strcmp(kind, "cause") == 0 && !is_ignored(report, rule, 1))
        site_of(report, event)->group = add_event(&report->groups, event, rule);
}

void report_gather(struct report *report)
{
    job_each_event(report->job, take_event, report);
    frames_resolve();
}

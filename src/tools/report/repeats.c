/* A site is one rule, broken by one function at one place, and at one line of a kernel. Each site shows its
 * first few different messages, and counts the rest. The count is logged at 10, 100, 1000 and so on, in case
 * of a crash, and at exit. */
#include "tools/report/repeats.h"

#include "base/index.h"
#include "record/log.h"

#include <stdlib.h>

enum {
    MOST_SITES = 65536,
    BUCKETS = 1024,
    MESSAGES_SHOWN = 8,
    HARMLESS_MESSAGES_SHOWN = 1,
    FIRST_COUNT_LOGGED = 10
};

struct site {
    struct site *next, *later; /* in its bucket, and in the order of their making */
    const char *rule, *function;
    const struct place *place;
    uint64_t kernel_line; /* a hash, or 0 */
    unsigned line;
    bool is_harmless, is_warning;
    unsigned shown;
    uint64_t hashes[MESSAGES_SHOWN], folded, logged;
};

/* The model's lock guards these, since tools log causes while they hold it. */
static struct site *buckets[BUCKETS], *first, **end = &first;
static size_t site_count;

static uint64_t hash_of_line(const struct kernel_line *line)
{
    return line->line
               ? hash_string(hash_string(HASH_SEED + line->line, line->file), line->text ? line->text : "")
               : 0;
}

/* NULL past the limit. */
static struct site *site_inlock(const struct site *key)
{
    struct site **link = &buckets[hash_string(key->kernel_line + (uintptr_t)key->place, key->rule) % BUCKETS];
    for (struct site *site = *link; site; site = site->next)
        if (site->place == key->place && site->function == key->function &&
            site->kernel_line == key->kernel_line && site->is_warning == key->is_warning &&
            strcmp(site->rule, key->rule) == 0)
            return site;
    struct site *site = site_count < MOST_SITES ? malloc(sizeof *site) : NULL;
    if (!site)
        return NULL;
    *site = *key;
    site->next = *link;
    site_count++;
    *link = *end = site;
    end = &site->later;
    return site;
}

static void log_count_inlock(struct site *site)
{
    struct log_line line;
    struct text message;
    const struct log_field fields[] = {
        {"rule", site->rule, 0}, {"function", site->function, 0}, {"count", NULL, site->folded}};
    text_init(&message);
    text_format(&message, "%s%s%s happened %llu more time%s", site->rule, *site->function ? " in " : "",
                site->function, (unsigned long long)site->folded, site->folded == 1 ? "" : "s");
    if (site->place) {
        text_add(&message, ", at ");
        place_add_brief(&message, site->place);
    }
    log_begin(&line, "repeats", "repeats");
    log_say(&line, message.data);
    log_put_fields(&line.fields, fields, COUNT_OF(fields));
    if (site->is_warning)
        json_put_word(&line.fields, "severity", "warning");
    if (site->line)
        json_put_unsigned(&line.fields, "kernel_line", site->line);
    if (site->is_harmless)
        json_put_bool(&line.fields, "harmless", true);
    place_put_json(&line.fields, "frames", site->place);
    log_finish(&line);
    text_free(&message);
    site->logged = site->folded;
}

static bool admit_inlock(struct site *site, uint64_t hash)
{
    bool is_new = site->shown < (site->is_harmless ? HARMLESS_MESSAGES_SHOWN : MESSAGES_SHOWN);
    for (unsigned i = 0; i < site->shown; i++)
        is_new &= site->hashes[i] != hash;
    if (is_new)
        site->hashes[site->shown++] = hash;
    else if (++site->folded == (site->logged ? site->logged * 10 : FIRST_COUNT_LOGGED) && !site->is_harmless)
        log_count_inlock(site);
    return is_new;
}

bool repeats_admit(const struct cause *cause, const struct call *call, bool is_harmless)
{
    objects_lock();
    /* A program probes from many places, and none of them matters. */
    struct site *site = site_inlock(&(struct site){.rule = cause->rule,
                                                   .function = call ? call->row->name : "",
                                                   .place = is_harmless ? NULL : cause->place,
                                                   .kernel_line = hash_of_line(&cause->in_kernel),
                                                   .line = cause->in_kernel.line,
                                                   .is_harmless = is_harmless,
                                                   .is_warning = cause->is_warning});
    /* Without a site a cause cannot be counted, so it is shown each time rather than lost. */
    bool is_shown =
        !site || admit_inlock(site, hash_bytes(HASH_SEED, cause->message.data, cause->message.length));
    objects_unlock();
    return is_shown;
}

void repeats_finish(void)
{
    objects_lock();
    for (struct site *site = first; site; site = site->later)
        if (site->folded > site->logged)
            log_count_inlock(site);
    objects_unlock();
}

static void continue_in_child(void)
{
    memset((void *)buckets, 0, sizeof buckets);
    first = NULL;
    end = &first;
    site_count = 0;
}

void repeats_start(void)
{
    os_on_fork(NULL, NULL, continue_in_child);
}

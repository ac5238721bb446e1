/* A site is one rule, broken by one function at one place. Each site shows its first few different messages,
 * and counts the rest. The count is logged at 10, 100, 1000 and so on, in case of a crash, and at exit. */
#include "tools/report/repeats.h"

#include "base/index.h"
#include "record/log.h"

#include <stdlib.h>

enum { MOST_SITES = 1024, MESSAGES_SHOWN = 8, HARMLESS_MESSAGES_SHOWN = 1, FIRST_COUNT_LOGGED = 10 };

struct site {
    const char *rule, *function;
    const struct place *place;
    bool is_harmless;
    unsigned shown;
    uint64_t hashes[MESSAGES_SHOWN], folded, logged;
};

/* The model's lock guards these, since tools log causes while they hold it. */
static struct site *sites;
static size_t site_count;

/* Past the limit, all further places of a rule share a site; there are only so many rules and functions. */
static struct site *site_inlock(const char *rule, const char *function, const struct place *place)
{
    for (size_t i = 0; i < site_count; i++)
        if (sites[i].function == function && strcmp(sites[i].rule, rule) == 0 &&
            (sites[i].place == place || (!sites[i].place && site_count >= MOST_SITES)))
            return &sites[i];
    struct site *grown = realloc(sites, (site_count + 1) * sizeof *sites);
    if (!grown)
        return NULL;
    sites = grown;
    sites[site_count] = (struct site){.rule = rule, .function = function};
    sites[site_count].place = site_count < MOST_SITES ? place : NULL;
    return &sites[site_count++];
}

static void log_count_inlock(struct site *site)
{
    struct text line, message;
    const struct log_field fields[] = {
        {"rule", site->rule, 0}, {"function", site->function, 0}, {"count", NULL, site->folded}};
    text_init(&message);
    text_format(&message, "%s%s%s happened %llu more time%s", site->rule, *site->function ? " in " : "",
                site->function, (unsigned long long)site->folded, site->folded == 1 ? "" : "s");
    if (site->place) {
        text_add(&message, ", at ");
        place_add_brief(&message, site->place);
    }
    log_line_begin(&line, "repeats", "repeats", 'i', os_monotonic_ns());
    log_line_add_message(&line, message.data);
    log_line_add_fields(&line, fields, COUNT_OF(fields));
    if (log_options.format != FORMAT_TEXT) {
        text_add(&line, site->is_harmless ? ",\"harmless\":true,\"frames\":" : ",\"frames\":");
        place_add_json(&line, site->place);
    }
    log_line_finish(&line);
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
    struct site *site =
        site_inlock(cause->rule, call ? call->row->name : "", is_harmless ? NULL : cause->place);
    if (site)
        site->is_harmless = is_harmless;
    bool is_shown =
        !site || admit_inlock(site, hash_bytes(HASH_SEED, cause->message.data, cause->message.length));
    objects_unlock();
    return is_shown;
}

void repeats_finish(void)
{
    objects_lock();
    for (size_t i = 0; i < site_count; i++)
        if (sites[i].folded > sites[i].logged)
            log_count_inlock(&sites[i]);
    objects_unlock();
}

static void continue_in_child(void)
{
    site_count = 0;
}

void repeats_start(void)
{
    os_on_fork(NULL, NULL, continue_in_child);
}

/* A count is written when it starts and whenever it has doubled, so that a process that is killed has still
 * told of each reason, and of at least half of its work. */
#include "tools/report/coverage.h"

#include "os/os.h"
#include "record/log.h"
#include "tools/model/objects.h"
#include "tools/report/routes.h"

enum { MOST_REASONS = 192, MOST_TALLIES = 256, LONGEST_REASON = 300 };

/* Guarded by objects_lock. */
static struct tally {
    const char *what;
    char why_not[LONGEST_REASON];
    uint64_t count, written;
} tallies[MOST_TALLIES];
static size_t tally_count;

static void write_inlock(struct tally *tally)
{
    const uint64_t count = tally->count - tally->written;
    const struct log_field fields[] = {
        {"what", tally->what, 0}, {"why", tally->why_not, 0}, {"count", NULL, count}};
    tally->written = tally->count;
    log_event("coverage", fields, COUNT_OF(fields), "%s %schecked: %llu%s%s", tally->what,
              *tally->why_not ? "not " : "", (unsigned long long)count, *tally->why_not ? ", since " : "",
              tally->why_not);
}

static struct tally *find_inlock(const char *what, const char *why_not)
{
    for (struct tally *tally = tallies; tally < tallies + tally_count; tally++)
        if (strncmp(tally->why_not, why_not, LONGEST_REASON - 1) == 0 && strcmp(tally->what, what) == 0)
            return tally;
    return NULL;
}

/* Reasons may name kernels, so there is no end to them. The last places are kept for one sum for each noun.
 */
static struct tally *tally_inlock(const char *what, const char *why_not)
{
    struct tally *tally = find_inlock(what, why_not);
    if (!tally && *why_not && tally_count >= MOST_REASONS)
        tally = find_inlock(what, why_not = "there were further reasons, too many to list");
    if (tally || tally_count == MOST_TALLIES)
        return tally;
    tally = &tallies[tally_count++];
    *tally = (struct tally){.what = what};
    memcpy(tally->why_not, why_not, strnlen(why_not, LONGEST_REASON - 1));
    return tally;
}

void coverage_add(const char *what, const char *why_not, uint64_t count)
{
    if (!count || !log_wants(LOG_CHECK | LOG_LIKE))
        return;
    objects_lock();
    struct tally *tally = tally_inlock(what, why_not ? why_not : "");
    if (tally)
        tally->count += count;
    /* A person who reads the log as it comes wants the sums only once, at the end. */
    if (tally && routes_have_reader() && tally->count >= 2 * tally->written)
        write_inlock(tally);
    objects_unlock();
}

void coverage_write(void)
{
    objects_lock();
    for (struct tally *tally = tallies; tally < tallies + tally_count; tally++)
        if (tally->count > tally->written)
            write_inlock(tally);
    objects_unlock();
}

static void continue_in_child(void)
{
    tally_count = 0;
}

void coverage_start(void)
{
    os_on_fork(NULL, NULL, continue_in_child);
}

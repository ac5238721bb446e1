#include "discover/stage.h"

#include "record/log.h"

/* A step is 1 + STAGE_COUNT * (the candidate's number) + the stage. */
static void note_step(const struct rehearsal *rehearsal, const struct entry *entry, enum stage stage)
{
    const struct entry *candidate;
    LIST_EACH (candidate, rehearsal->candidates)
        if (candidate == entry)
            rehearsal->progress->step = 1 + (unsigned)candidate_at * STAGE_COUNT + stage;
}

struct entry *stage_candidate_of_step(const struct list *candidates, unsigned step)
{
    return list_at(candidates, (step - 1) / STAGE_COUNT);
}

enum stage stage_of_step(unsigned step)
{
    return (enum stage)((step - 1) % STAGE_COUNT);
}

void stage_enter(struct discovery *discovery, const struct entry *entry, enum stage stage)
{
    discovery->subject = entry;
    if (discovery->rehearsal) { /* The copy is silent. */
        note_step(discovery->rehearsal, entry, stage);
        return;
    }
    if (discovery->plan.observe)
        discovery->plan.observe(entry, stage);
    if (log_wants(LOG_DISCOVERY)) /* beforehand, so that a crash leaves its cause as the last line */
        log_message("discovery", "%s: %s", entry->record.library, stage_phrase(stage));
}

void stage_leave(struct discovery *discovery)
{
    discovery->subject = NULL;
}

const char *stage_phrase(enum stage stage)
{
    static const char *const phrases[] = {"loading", "listing its platforms", "listing its devices",
                                          "initialising", "being tried in a child process"};
    return phrases[stage];
}

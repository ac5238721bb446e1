#include "discover/stage.h"

#include "discover/rehearsal.h"
#include "record/log.h"

void stage_enter(struct discovery *discovery, const struct finding *finding, enum stage stage)
{
    discovery->subject = finding;
    if (discovery->rehearsal) { /* The copy is silent. */
        rehearsal_note_stage(discovery->rehearsal, finding, stage);
        return;
    }
    if (discovery->plan.observe)
        discovery->plan.observe(finding, stage);
    if (log_wants(LOG_DISCOVERY)) /* beforehand, so that a crash leaves its cause as the last line */
        log_message("discovery", "%s: %s", finding->record.library, stage_phrase(stage));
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

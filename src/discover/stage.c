#include "discover/stage.h"

#include "record/log.h"

#include <stdatomic.h>

void (*stage_observer)(const struct finding *finding, enum stage stage);

static const struct finding *_Atomic subject;

void stage_enter(const struct finding *finding, enum stage stage)
{
    subject = finding;
    if (stage_observer)
        stage_observer(finding, stage);
    if (log_wants(LOG_DISCOVERY)) /* beforehand, so that a crash leaves its cause as the last line */
        log_message("discovery", "%s: %s", finding->record.library, stage_phrase(stage));
}

void stage_leave(void)
{
    subject = NULL;
}

const struct finding *stage_subject(void)
{
    return subject;
}

const char *stage_phrase(enum stage stage)
{
    static const char phrases[][22] = {"loading", "listing its platforms", "listing its devices",
                                       "initialising"};
    return phrases[stage];
}

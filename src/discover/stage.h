/* Which foreign code discovery is running, so that a crash, a hang or a fork can be laid to it. */
#ifndef CLUTCH_DISCOVER_STAGE_H
#define CLUTCH_DISCOVER_STAGE_H

#include "record/finding.h"

struct discovery;

enum stage { STAGE_LOADING, STAGE_PLATFORMS, STAGE_DEVICES, STAGE_LAYER, STAGE_REHEARSAL, STAGE_COUNT };

/* Between these two, the finding is the discovery's `subject`. */
void stage_enter(struct discovery *discovery, const struct finding *finding, enum stage stage);
void stage_leave(struct discovery *discovery);

/* "loading", "listing its platforms", ... */
const char *stage_phrase(enum stage stage);

#endif

/* Which foreign code discovery is running, so that a crash, a hang or a fork can be laid to it. */
#ifndef CLUTCH_DISCOVER_STAGE_H
#define CLUTCH_DISCOVER_STAGE_H

#include "record/finding.h"

enum stage { STAGE_LOADING, STAGE_PLATFORMS, STAGE_DEVICES, STAGE_LAYER, STAGE_COUNT };

/* If set, it is told of each stage before that begins. */
extern void (*stage_observer)(const struct finding *finding, enum stage stage);

void stage_enter(const struct finding *finding, enum stage stage);
void stage_leave(void);
/* NULL between stages. Any thread may ask. */
const struct finding *stage_subject(void);

/* "loading", "listing its platforms", ... */
const char *stage_phrase(enum stage stage);

#endif

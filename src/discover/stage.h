/* Which foreign code discovery is running, so that a crash, a hang or a fork can be attributed to it. */
#ifndef CLUTCH_DISCOVER_STAGE_H
#define CLUTCH_DISCOVER_STAGE_H

#include "discover/state.h"

/* Between these two, the entry is the discovery's `subject`. */
void stage_enter(struct discovery *discovery, const struct entry *entry, enum stage stage);
void stage_leave(struct discovery *discovery);

/* In a trial, each stage is noted as a step in the memory that the copy shares with its host. These give the
 * candidate and the stage of a step. The first gives NULL if a driver has overwritten that memory. */
struct entry *stage_candidate_of_step(const struct list *candidates, unsigned step);
enum stage stage_of_step(unsigned step);

/* "loading", "listing its platforms", ... */
const char *stage_phrase(enum stage stage);

#endif

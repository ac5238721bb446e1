/* One candidate's turn, which is the same in the process and in a rehearsal. */
#ifndef CLUTCH_DISCOVER_ADMISSION_H
#define CLUTCH_DISCOVER_ADMISSION_H

#include "discover/state.h"

/* False if the candidate is decided already, or is decided now because it is not wanted or has no room. */
bool admission_allows(struct discovery *discovery, struct entry *entry);
/* Starts it, and lists its platforms. A plain library stays undecided, and must have another turn when all
 * others have had theirs. */
void admission_start(struct discovery *discovery, struct entry *entry);

/* Decides the candidate if it is the interrupted one, and says so. */
bool discovery_was_interrupted(const struct discovery *discovery, struct entry *entry);

#endif

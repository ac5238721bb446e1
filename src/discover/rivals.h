/* Rivals are different files with one SONAME, as two versions of a driver are. Most can share a process, and
 * are all kept. Of those that cannot, one with a GPU beats one without, one with a device beats one with
 * none, and a tie goes to the search order. */
#ifndef CLUTCH_DISCOVER_RIVALS_H
#define CLUTCH_DISCOVER_RIVALS_H

#include "discover/state.h"

/* Before any candidate is opened, since none can be closed again: decides those that must give way. */
void rivals_choose(struct discovery *discovery, const struct entries *entries);

#endif

/* A process holds one library of each SONAME for those that ask for it by that name. So some builds of a
 * driver cannot come after another. */
#ifndef CLUTCH_DISCOVER_CLASHES_H
#define CLUTCH_DISCOVER_CLASHES_H

#include "discover/state.h"

/* Just before a candidate is opened: decides it, and gives false, if a build that is in its way is in the
 * process. */
bool clashes_leave_room_for(struct discovery *discovery, struct entry *entry);
/* Decides `loser`, which cannot share a process with `file`, and gives false. `winner` is the driver of that
 * file, or NULL if the program itself has loaded it. `which` completes "the file, which ...". */
bool clashes_refuse(struct entry *loser, const struct entry *winner, const char *file, const char *which);
/* The file of the first library in the process with this SONAME, or "". */
const char *clashes_loaded_file(const char *soname);

#endif

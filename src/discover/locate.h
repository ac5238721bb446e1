/* Finds each candidate's library, and judges that file without running it. */
#ifndef CLUTCH_DISCOVER_LOCATE_H
#define CLUTCH_DISCOVER_LOCATE_H

#include "record/entries.h"

/* Gives each candidate its `located` and `soname`, or decides it. If other loaders would take a line for
 * another file than Clutch does, a second entry is added for that file. `loader_file` may be NULL. */
void locate_all(struct entries *entries, const char *loader_file);

#endif

/* The extension functions that the program has looked up, and that have no row in api/extensions.h. It calls
 * them directly, so no tool sees what they do, or even whether they are called. A tool that stands back
 * because of them must say so. */
#ifndef CLUTCH_TOOLS_UNKNOWN_H
#define CLUTCH_TOOLS_UNKNOWN_H

#include "base/text.h"

/* What such a function may do, to judge by its name. */
enum unknown_effect {
    UNKNOWN_ENQUEUES = 1 << 0, /* or records into a command buffer */
    UNKNOWN_MAKES_OBJECTS = 1 << 1,
    UNKNOWN_SETS_ARGUMENTS = 1 << 2,
    UNKNOWN_CHANGES = UNKNOWN_ENQUEUES | UNKNOWN_MAKES_OBJECTS | UNKNOWN_SETS_ARGUMENTS,
};

/* Whether any of them may have one of these effects. It takes no lock. */
bool unknown_functions_may(unsigned effects);
/* Adds the names of those that may, with commas between them. Not escaped. */
void unknown_add_names(struct text *out, unsigned effects);

/* For the layer: remembers one, and tells the log and the coverage. `why` is a clause. */
void unknown_note(const char *function, const char *why);

#endif

/* Clutch searches more folders than other loaders do. In one that nobody named, it uses only what no
 * stranger could have put there. */
#ifndef CLUTCH_DISCOVER_TRUST_H
#define CLUTCH_DISCOVER_TRUST_H

#include "record/entries.h"

/* Gives the reason why `path` may not be used, with the ways to allow it, or NULL if it may. A NULL anchor
 * means that somebody named it. */
const char *trust_objection(const char *path, const char *anchor);

#endif

/* Chooses the drivers that are each opened in a link namespace of their own. */
#ifndef CLUTCH_DISCOVER_ISOLATION_H
#define CLUTCH_DISCOVER_ISOLATION_H

#include "record/entries.h"

/* Marks the located candidates that OCL_ICD_ISOLATE or the user's folder names. Where nothing can be
 * isolated, it adds a complaint instead, and the drivers are opened as usual. */
void isolation_choose(struct entries *entries);

#endif

/* OCL_ICD_PROBE: rehearses discovery in a copy of the process, and skips the drivers that crash or hang. */
#ifndef CLUTCH_DISCOVER_PROBE_H
#define CLUTCH_DISCOVER_PROBE_H

#include "discover/state.h"

/* Decides the candidates that crash or hang, alone or after those before them. */
void probe_candidates(struct discovery *discovery, struct entries *entries);

#endif

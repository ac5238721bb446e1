/* OCL_ICD_PROBE: rehearses discovery in a copy of the process. */
#ifndef CLUTCH_LOADER_PROBE_H
#define CLUTCH_LOADER_PROBE_H

#include "record/finding.h"

/* Decides the candidates that crash or hang, alone or after those before them. */
void probe_candidates(struct findings *findings);

#endif

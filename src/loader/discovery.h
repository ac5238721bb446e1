/* Takes candidates from the search path to listed platforms. One thread at a time may be in here. */
#ifndef CLUTCH_LOADER_DISCOVERY_H
#define CLUTCH_LOADER_DISCOVERY_H

#include "record/finding.h"

/* If set, it sees each list of candidates before any is opened, in place of OCL_ICD_PROBE. It may
 * decide or reorder them. The command steers discovery through it. */
extern void (*discovery_reviewer)(struct findings *findings);

/* Settings, drivers and layers. */
void discovery_run(void);
/* Gives the record that best tells what came of it, or NULL without memory. */
const clutch_record *discovery_add(const char *location);

/* Decides the candidates that the user has turned off. */
void discovery_select(struct findings *findings);
/* Starts one candidate, unless it is decided or hidden. */
void discovery_admit(struct finding *finding);

/* For a child that was forked while another thread was in here: forgets what was found, and
 * remembers to leave alone the library that was starting. */
void discovery_abandon(void);

#endif

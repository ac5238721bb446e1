/* A rehearsal starts drivers in a copy of the process, up to counting their devices, to see what would
 * happen. */
#ifndef CLUTCH_DISCOVER_REHEARSAL_H
#define CLUTCH_DISCOVER_REHEARSAL_H

#include "discover/platform.h"

enum { REHEARSAL_MOST_REPORTED = 16, REHEARSAL_LIST_SIZE = 64 * 1024 };

/* What the copy tells. It is too large for a small thread's stack. */
struct rehearsal_report {
    struct rehearsed_driver {
        bool is_loaded;
        struct device_counts devices;
    } drivers[REHEARSAL_MOST_REPORTED]; /* the first candidates, in their order */
    /* Whether a library that the drivers loaded asks for the first candidate by its SONAME. */
    bool binds_by_soname;
    /* The files of all libraries in the copy at the end, each followed by a newline, if they fit. */
    bool has_libraries;
    char libraries[REHEARSAL_LIST_SIZE];
};

/* Admits `candidates`, a list of entries, in a copy. `report` may be NULL. */
struct os_trial rehearsal_run(struct discovery *discovery, const struct list *candidates,
                              struct rehearsal_report *report);
/* After a rehearsal that crashed, exited or hung: decides the candidate that was starting. */
void rehearsal_blame(const struct list *candidates, const struct os_trial *trial);
/* Rehearses one candidate, and decides it if it crashes or hangs. */
bool rehearsal_survives_alone(struct discovery *discovery, struct entry *entry);

#endif

/* All that discovery finds goes into a struct discovery, and it changes nothing else of the loader's. One
 * thread at a time may run it. Any thread may read the result meanwhile, without a lock. */
#ifndef CLUTCH_DISCOVER_STATE_H
#define CLUTCH_DISCOVER_STATE_H

#include "base/index.h"
#include "base/list.h"
#include "record/entries.h"

enum stage { STAGE_LOADING, STAGE_PLATFORMS, STAGE_DEVICES, STAGE_LAYER, STAGE_REHEARSAL, STAGE_COUNT };

/* What the caller may choose. Any member may be NULL. */
struct discovery_plan {
    const char *loader_file; /* the file to search beside */
    bool is_privileged;      /* Search as a setuid program would, although this process is none. */
    /* Sees each list as the search has left it, and may change it to see what other files would do. */
    void (*edit)(struct entries *entries);
    /* Sees each list of candidates before any is opened. It may decide or reorder them. Whoever reviews
     * is taken to be in a process that can afford a crash, so nothing is probed. */
    void (*review)(struct entries *entries);
    /* Is told of each stage before that begins. */
    void (*observe)(const struct entry *entry, enum stage stage);
};

/* In a copy of the process: the candidates that it is to start, and where it notes how far it has come. */
struct rehearsal {
    const struct list *candidates;
    struct os_trial_progress *progress;
};

/* Zeroed but for its plan, it has found nothing. */
struct discovery {
    struct discovery_plan plan;
    /* In a forked child: the candidate that another thread of the parent was starting. It is left alone. */
    const struct entry *interrupted;
    const struct entry *_Atomic subject; /* the candidate whose code is running, if any */
    const struct rehearsal *rehearsal;   /* set only in a copy of the process; see rehearsal.h */

    struct list records;                             /* of clutch_record: the finished entries */
    struct list drivers;                             /* of struct driver: those that have a platform */
    struct list platforms;                           /* of struct platform: all that passed their checks */
    struct list listed;                              /* those of them that programs see, in their order */
    const struct platform *_Atomic default_platform; /* if a variable has chosen one */
    /* If the one driver is a plain library: its functions, which serve every handle. */
    const struct table *_Atomic sole_table;
    bool is_finished; /* Programs may have seen the platforms, so none can be taken back. */
    /* a bit for each element of OCL_ICD_VISIBLE_DEVICES that has matched a device */
    uint64_t matched_choices;

    struct index platform_by_handle;
    struct index table_by_slots;   /* a driver's own dispatch table -> struct table */
    struct index entry_by_library; /* the start of a library in memory -> the driver's entry */
    struct index working_by_name;  /* a driver's name -> the first file of that name that gave a platform */
    struct index hider_by_name;    /* a driver's name -> the empty or disabling file of that name */
};

#endif

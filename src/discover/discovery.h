/* Discovery takes the search path to a list of platforms, in these steps:
 *
 *   search.c     the folders and files on the search path become candidates
 *   selection.c  those that the user has turned off are left out
 *   locate.c     each candidate's library is found, and judged as a file
 *   isolation.c  those that the user wants in a link namespace of their own are marked
 *   rivals.c     among builds that cannot share a process, one is chosen
 *   probe.c      on request, all are first tried in a copy of the process
 *   driver.c     each library is opened, and asked for its platforms
 *   platform.c   each platform is checked, and table.c judges its dispatch table
 *   plain.c      if no driver has a device, a library that is no ICD may serve alone
 *   listing.c    the platforms are filtered and sorted
 *
 * All that it finds goes into a struct discovery, and it changes nothing else of the loader's. One thread at
 * a time may run it. Any thread may read the result meanwhile, without a lock. */
#ifndef CLUTCH_DISCOVER_DISCOVERY_H
#define CLUTCH_DISCOVER_DISCOVERY_H

#include "base/index.h"
#include "base/list.h"
#include "discover/stage.h"

/* What the caller may choose. Any member may be NULL. */
struct discovery_plan {
    const char *loader_file; /* the file to search beside */
    bool is_privileged;      /* Search as a setuid program would, although this process is none. */
    /* Sees each list as the search has left it, and may change it to see what other files would do. */
    void (*edit)(struct findings *findings);
    /* Sees each list of candidates before any is opened. It may decide or reorder them. Whoever reviews
     * is taken to be in a process that can afford a crash, so nothing is probed. */
    void (*review)(struct findings *findings);
    /* Is told of each stage before that begins. */
    void (*observe)(const struct finding *finding, enum stage stage);
};

/* Zeroed but for its plan, it has found nothing. */
struct discovery {
    struct discovery_plan plan;
    /* In a forked child: the candidate that another thread of the parent was starting. It is left alone. */
    const struct finding *interrupted;
    const struct finding *_Atomic subject; /* the candidate whose code is running, if any */
    struct rehearsal *rehearsal;           /* set only in a copy of the process; see rehearsal.h */

    struct list records;                             /* of clutch_record: the finished findings */
    struct list platforms;                           /* of struct platform: all that passed their checks */
    struct list listed;                              /* those of them that programs see, in their order */
    const struct platform *_Atomic default_platform; /* if a variable has chosen one */
    /* If the one driver is a plain library: its functions, which serve every handle. */
    const struct table *_Atomic sole_table;
    bool is_finished; /* Programs may have seen the platforms, so none can be taken back. */
    uint64_t
        matched_choices; /* a bit for each element of OCL_ICD_VISIBLE_DEVICES that has matched a device */

    struct index platform_by_handle;
    struct index table_by_entries;   /* a driver's own dispatch table -> struct table */
    struct index finding_by_library; /* the start of a library in memory -> the driver's finding */
    struct index working_by_name;    /* a driver's name -> the first file of that name that gave a platform */
    struct index hider_by_name;      /* a driver's name -> the empty or disabling file of that name */
};

/* Finds and starts the drivers. `findings` may hold complaints about settings, which are published too. */
void discovery_run(struct discovery *discovery, struct findings *findings);
/* Adds the drivers of one folder, file or library. Gives the record that best tells what came of it, or NULL
 * without memory. */
const clutch_record *discovery_add(struct discovery *discovery, const char *location);

/* The first three steps alone, which run no driver. The findings that stay undecided would be opened. */
void discovery_list_candidates(struct findings *findings, const char *loader_file);
/* Starts one candidate, unless it is decided already or turns out not to be wanted. A plain library stays
 * undecided, and must be admitted again when all others have had their turn. */
void discovery_admit(struct discovery *discovery, struct finding *finding);
/* Decides the candidate if it is the interrupted one, and says so. */
bool discovery_was_interrupted(const struct discovery *discovery, struct finding *finding);

#endif

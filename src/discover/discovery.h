/* Discovery takes the search path to a list of platforms. This is its way in. Each file of the folder uses
 * only those before it, in this order:
 *
 *   From the search path to libraries, without running any:
 *     icd_text, probe_cache   the two formats of files
 *     trust                   whether a stranger could have planted a file
 *     entry, folder, search   the folders and files on the search path become candidates
 *     locate                  each candidate's library is found, and judged as a file
 *     isolation               those that the user wants in a link namespace of their own are marked
 *     builds, pocl            what a library's files tell of it
 *   One driver:
 *     state, stage            what has been found so far, and whose code is running
 *     selection               drivers that the user has turned off are left out
 *     library, driver         a library is opened, and asked for its platforms
 *     table, platform         each platform and its dispatch table are checked
 *     visible, listing        the platforms are filtered and sorted
 *     plain                   if no driver has a device, a library that is no ICD may serve alone
 *     clashes, admission      a candidate is started if it is wanted and there is room for it
 *   All drivers:
 *     rehearsal               candidates are admitted in a copy of the process
 *     rivals                  among builds that cannot share a process, one is chosen
 *     probe                   on request, all are rehearsed first
 *     discovery               takes these steps
 */
#ifndef CLUTCH_DISCOVER_DISCOVERY_H
#define CLUTCH_DISCOVER_DISCOVERY_H

#include "discover/admission.h"
#include "discover/stage.h"

/* Finds and starts the drivers. `entries` may hold complaints about settings, which are published too. */
void discovery_run(struct discovery *discovery, struct entries *entries);
/* Adds the drivers of one folder, file or library. Gives the record that best tells what came of it, or NULL
 * without memory. */
const clutch_record *discovery_add(struct discovery *discovery, const char *location);

/* Only the steps that run no driver. The entries that stay undecided would be opened. */
void discovery_list_candidates(struct entries *entries, const char *loader_file);

#endif

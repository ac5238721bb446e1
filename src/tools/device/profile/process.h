/* What the parts of the profiler share within a process: the ledger and the settings. All of the profiler's
 * state is guarded by objects_lock. */
#ifndef CLUTCH_TOOLS_DEVICE_PROFILE_PROCESS_H
#define CLUTCH_TOOLS_DEVICE_PROFILE_PROCESS_H

#include "tools/device/profile/ledger.h"
#include "tools/model/objects.h"

/* It is made when it is first needed. NULL if there is no memory for it. */
struct ledger *ledger_inlock(void);
struct totals *totals_inlock(void);
bool ledger_exists_inlock(void);
/* A forked child starts one of its own. */
void ledger_leave_inlock(void);

/* The folder that a variable names, as an absolute path that lasts; NULL if it is not set. */
const char *folder_of_variable(const char *name);
/* Under `clutch profile`, a new name for the timeline of this process. Otherwise false. */
bool job_timeline_name(struct text *path);

void process_start(void);

#endif

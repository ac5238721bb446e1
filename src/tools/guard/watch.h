/* What `check` and `sync` share: words about a wait that does not end, and about a crash. */
#ifndef CLUTCH_TOOLS_GUARD_WATCH_H
#define CLUTCH_TOOLS_GUARD_WATCH_H

#include "tools/model/completion.h"
#include "tools/report/cause.h"

/* waits.c */
void waits_start(void);
void waits_stop(void);
/* Between these two, the call counts as waiting. */
struct waiting *wait_begin(struct call *call);
void wait_end(struct waiting *wait);
bool waits_tick(void);

/* crash.c. A kernel may crash before its call has returned, so a launch counts from the first of these. */
void crash_start(void);
void crash_before_launch(struct command *launch);
void crash_after_launch(struct command *launch, bool has_failed);
/* Forgets the launches that are no longer in flight. */
void crash_review(void);

#endif

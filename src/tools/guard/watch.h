/* What `check` and `sync` share: words about a wait that does not end, and about a crash. */
#ifndef CLUTCH_TOOLS_GUARD_WATCH_H
#define CLUTCH_TOOLS_GUARD_WATCH_H

#include "tools/report/cause.h"

/* waits.c */
void waits_start(void);
void waits_stop(void);
/* Between these two, the call counts as waiting. */
struct waiting *wait_begin(struct call *call);
void wait_end(struct waiting *wait);

/* crash.c */
void crash_note_launch(struct call *call);
/* Forgets the launches that the program has seen end. */
void crash_review(void);

/* sync.c: true while some command waits for a user event that is not set, or an event's callback runs. */
bool waiting_could_deadlock(void);

#endif

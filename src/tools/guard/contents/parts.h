/* The tool's parts, each a file. An `around` gives false for a call that it has not taken to the driver. */
#ifndef CLUTCH_TOOLS_GUARD_CONTENTS_PARTS_H
#define CLUTCH_TOOLS_GUARD_CONTENTS_PARTS_H

#include "tools/model/completion.h"
#include "tools/observe/hazards/hazards.h"
#include "tools/report/cause.h"
#include "tools/report/coverage.h"

/* pattern.c */
void pattern_repeat(void *bytes, size_t size);
/* The same for new memory, which is counted and has a limit. */
void pattern_fill(void *bytes, size_t size);
bool pattern_around(struct call *call);
void pattern_after(const struct call *call);

/* reads.c: non-blocking reads, whose data is held back until the program has waited. */
/* Takes the call on by `proceed`. */
void reads_around(struct call *call, void (*proceed)(struct call *call));
void reads_host_learns_inlock(const struct sighting *sighting);
void reads_seen_inlock(struct command *command);
void reads_ended(struct command *command);
/* Call this before the program gets control again, whenever it may have learnt of an end. */
void reads_catch_up(void);
bool reads_tick(void);
void reads_forget_in_child(void);
/* Before a mapping goes to the driver: says whether it is held. `target` then has the pattern. */
bool reads_hold_mapping(const struct call *call, void *target);
/* After a call that is held: where the driver puts the data. */
void reads_note_answer_inlock(const struct call *call, void *copy);
/* For a target of ours that is about to be freed. */
void reads_abandon_inlock(const void *target);

/* mapped.c */
bool mapped_around(struct call *call);

/* read_only.c */
bool read_only_around(struct call *call);
void read_only_enqueued_inlock(const struct command *command);
/* With `has_waited`, it may wait a moment for the comparisons of launches that have ended. */
void read_only_collect(bool has_waited);
void read_only_finish(void);
void read_only_forget_in_child(void);

#endif

/* Which commands are sure to end before which others, on any driver.
 *
 * A command follows those that its queue or its wait list puts before it, and all that the host had seen end
 * when it was enqueued. It also follows those that the host had seen end when it set a user event which the
 * command waits for. So nothing is final about a command that is *held* by a user event that is not set yet.
 *
 * A command is *pending* until the host has seen it end, or it is *forgiven*: the program may have learnt of
 * its end in a way that Clutch cannot follow. No rule speaks of a forgiven command. */
#ifndef CLUTCH_TOOLS_OBSERVE_HAZARDS_ORDER_H
#define CLUTCH_TOOLS_OBSERVE_HAZARDS_ORDER_H

#include "tools/model/commands.h"

bool order_is_pending_inlock(const struct command *command);
bool order_is_forgiven_inlock(const struct command *command);

/* For two pending commands. `known_follower` spares long searches: it is 0 or the number of a command that is
 * known to follow `earlier`. */
bool order_follows_inlock(struct command *later, const struct command *earlier, uint64_t known_follower);
bool order_is_held_inlock(struct command *command);

/* Forgives all pending commands. `why` is a clause for the coverage, or NULL. */
void order_forgive_inlock(const char *why);

/* For hazards.c. */
void order_before(const struct call *call);
void order_enqueued_inlock(const struct call *call, const struct command *command);
void order_forgive_unlisted_inlock(const struct object *queue);
void order_seen_inlock(const struct command *command);
void order_after(const struct call *call);

#endif

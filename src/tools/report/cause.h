/* The `cause` event: a broken rule, stated with the program's own names and numbers. */
#ifndef CLUTCH_TOOLS_REPORT_CAUSE_H
#define CLUTCH_TOOLS_REPORT_CAUSE_H

#include "tools/call.h"

enum { MOST_RELATED_PLACES = 8 };

struct cause {
    const char *rule; /* its stable name */
    const struct place *place;
    struct text message;
    unsigned related_count;
    struct related_place {
        char label[96];
        const struct place *place;
    } related[MOST_RELATED_PLACES];
};

/* A cause that is begun must be logged, given to cause_refuse or discarded. */
void cause_begin(struct cause *cause, const char *rule, const struct place *place);
void cause_discard(struct cause *cause);

/* Adds to the message. Any bytes are safe. */
PRINTF_LIKE(2, 3) void cause_say(struct cause *cause, const char *format, ...);
/* Names another place that matters, under a label such as "mem#3 was released". NULL is left out. */
PRINTF_LIKE(3, 4) void cause_point_to(struct cause *cause, const struct place *place, const char *label, ...);
/* Points to where the object was made, and to where it was released if it was. */
void cause_point_to_object(struct cause *cause, const struct object *object);
/* Says which commands are in flight on a queue, and points to where they were enqueued. False if none. */
bool cause_say_commands(struct cause *cause, struct object *queue);

/* Logs it, unless it repeats an earlier one. `call` may be NULL; if that call fails, it gets no other cause.
 */
void cause_log(struct cause *cause, struct call *call);
/* Logs it without folding, and does not discard it. */
void cause_write(const struct cause *cause, const struct call *call);
/* For `around`, in place of call_proceed: fails the call, and logs it with this cause. */
void cause_refuse(struct cause *cause, struct call *call, cl_int status);

#endif

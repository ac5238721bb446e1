/* The `cause` event: a broken rule, stated with the program's own names and numbers. */
#ifndef CLUTCH_TOOLS_REPORT_CAUSE_H
#define CLUTCH_TOOLS_REPORT_CAUSE_H

#include "tools/call.h"

enum { MOST_RELATED_PLACES = 8 };

/* A line of a kernel's source. Its strings must last until the cause is logged. `line` is 0 if there is none.
 */
struct kernel_line {
    const char *symbol, *file, *text;
    unsigned line;
};

struct cause {
    const char *rule; /* its stable name */
    const struct place *place;
    /* These three start as 0. */
    bool is_warning;    /* the mistake is likely or often harmless, and not certain */
    const char *kernel; /* the name of the kernel that it concerns */
    struct kernel_line in_kernel;
    struct text message;
    unsigned related_count;
    struct related_place {
        char label[96];
        const struct place *place;
        struct kernel_line in_kernel;
    } related[MOST_RELATED_PLACES];
};

/* A cause that is begun must be logged, given to cause_refuse or discarded. */
void cause_begin(struct cause *cause, const char *rule, const struct place *place);
void cause_discard(struct cause *cause);

/* Adds to the message. Any bytes are safe. */
PRINTF_LIKE(2, 3) void cause_say(struct cause *cause, const char *format, ...);
/* Names another place that matters, under a label such as "mem#3 was released". NULL is left out. */
PRINTF_LIKE(3, 4) void cause_point_to(struct cause *cause, const struct place *place, const char *label, ...);
/* The same for a line of a kernel, such as the other side of a race. */
void cause_point_to_kernel_line(struct cause *cause, struct kernel_line line, const char *label);
/* Points to where the object was made, and to where it was released if it was. */
void cause_point_to_object(struct cause *cause, const struct object *object);
/* Says which commands are in flight on a queue, and points to where they were enqueued. False if none. */
bool cause_say_commands(struct cause *cause, struct object *queue);

/* Logs it, unless it repeats an earlier one. `call` may be NULL; if that call fails, it gets no other cause.
 */
void cause_log(struct cause *cause, struct call *call);
/* Logs it without folding, and does not discard it. */
void cause_write(const struct cause *cause, const struct call *call);
/* Takes back the latest cause of this rule, which what happened afterwards has shown to be no mistake. */
void cause_withdraw(const char *rule, const char *reason);
/* For `around`, in place of call_proceed: fails the call, and logs it with this cause. */
void cause_refuse(struct cause *cause, struct call *call, cl_int status);

#endif

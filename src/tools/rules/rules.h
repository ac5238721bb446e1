/* The specification's rules for each function. docs/rules.md lists them. */
#ifndef CLUTCH_TOOLS_RULES_RULES_H
#define CLUTCH_TOOLS_RULES_RULES_H

#include "tools/report/cause.h"

struct breach {
    cl_int status;     /* the specification's error */
    bool is_dangerous; /* a driver that lets it pass may crash or damage memory */
};

/* Before a call: if it is certain to break a rule, begins `cause`, fills in `breach` and gives true. Rules
 * about the handles themselves (released, unknown, of the wrong kind) are not among these. */
bool rules_before(struct call *call, struct cause *cause, struct breach *breach);

/* After a call has failed: always begins `cause`, with the broken rule or else with the driver's refusal.
 * False if the failure is a harmless query. */
bool rules_after(struct call *call, struct cause *cause);

#endif

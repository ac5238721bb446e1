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

/* What a call needs of a device: the name of a query with a number to compare, or else an extension. `part`
 * is the bit in a field of bits, or the position in a list. */
struct need {
    cl_device_info query;
    uint64_t amount;
    unsigned part;
    const char *extension;
};

/* The profiles that do not meet a need. */
struct shortfall {
    const char *strictest; /* NULL if there is none */
    uint64_t limit;        /* that one's */
    unsigned profiles;     /* a bit for each */
    void (*add_names)(struct text *out, unsigned profiles);
};

/* The tool that stands in for smaller devices sets this. rules_before then takes a limit of one of those
 * devices for a dangerous breach, since the real driver would let the call pass. */
extern void (*rules_compare_profiles)(const struct need *need, struct shortfall *shortfall);
/* As rules_before, but for those breaches alone. */
bool rules_beyond_profiles(struct call *call, struct cause *cause, struct breach *breach);

/* After a call has failed: always begins `cause`, with the broken rule or else with the driver's refusal.
 * False if the failure is a harmless query. */
bool rules_after(struct call *call, struct cause *cause);

#endif

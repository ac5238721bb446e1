/* What the rules share. A rule is a function that looks at one call. If the call breaks it, the function says
 * how and gives the specification's error; otherwise it gives CL_SUCCESS. Every rule sees every call, so each
 * starts by ruling out the functions that it is not about. Where a fact is not known, no rule is broken. */
#ifndef CLUTCH_TOOLS_RULES_INQUIRY_H
#define CLUTCH_TOOLS_RULES_INQUIRY_H

#include "tools/report/peek.h"
#include "tools/rules/rules.h"

typedef unsigned long long number; /* for %llu */

enum { MOST_DEVICES = 64, PHRASES = 6 };

struct inquiry {
    struct call *call;
    struct cause *cause;
    cl_int status; /* what the driver answered; CL_SUCCESS before the call */
    bool is_before, is_dangerous;

    /* Those of the call, if they are certain to exist; otherwise NULL. */
    struct object *queue, *kernel, *program, *context;
    cl_device_id device; /* the queue's, or else the one that the call names */

    /* For a launch. `dimensions` is 0 if its sizes could not be read. */
    unsigned dimensions;
    size_t global[3], local[3], offset[3];

    unsigned faults_of_handles, wanted_fault; /* lifetimes.c's own */

    struct shortfall shortfall; /* see `whose` */

    unsigned next_phrase;
    char phrases[PHRASES][256]; /* This is last, since it alone need not be cleared for each call. */
};

struct rule {
    const char *name;
    cl_int (*check)(struct inquiry *inquiry);
    bool is_certain_before; /* false if only the driver's refusal shows that it applies */
    bool has_limit;         /* it calls `whose`, and is certain before the call if that names a profile */
};

/* clang-format off */
#define RULE(name, check) {name, check, true, false}
#define RULE_AFTER(name, check) {name, check, false, false}
#define LIMIT_RULE(name, check) {name, check, true, true}
#define LIMIT_RULE_AFTER(name, check) {name, check, false, true}
#define END_OF_RULES {NULL, NULL, false, false}
/* clang-format on */

extern const struct rule lifetime_rules[], handle_rules[], parameter_rules[], query_rules[], context_rules[],
    queue_rules[], allocation_rules[], buffer_rules[], new_image_rules[], image_rules[], sampler_rules[],
    svm_rules[], program_rules[], argument_rules[], launch_rules[], event_rules[];

/* The call's arguments by name, for a function whose inquiry is called `q`. */
#define HAS(name) CALL_HAS(q->call, name)
#define NUMBER(name) ((number)CALL_NUMBER(q->call, name))
#define POINTER(name) CALL_POINTER(q->call, name)
#define IS(function) (q->call->row->twin == SLOT_##function) /* an extension's twin of it too */

/* Puts a query to the driver, and gives true if it was answered. */
#define ASK(function, ...) asked(BELOW(function)(__VA_ARGS__, NULL))
static inline bool asked(cl_int status)
{
    return status == CL_SUCCESS;
}

/* Both state the breach and give `status`. The second is for one that may crash a driver or damage memory. */
PRINTF_LIKE(3, 4) cl_int broken(struct inquiry *q, cl_int status, const char *format, ...);
#define dangerous(q, ...) ((q)->is_dangerous = true, broken(q, __VA_ARGS__))

/* Pieces of a message. Each lasts until PHRASES more have been made. */
PRINTF_LIKE(2, 3) const char *phrase(struct inquiry *q, const char *format, ...);
const char *name_of(struct inquiry *q, const struct object *object);
const char *name_of_value(struct inquiry *q, enum api_kind kind, uint64_t value);
const char *name_of_device(struct inquiry *q, cl_device_id device);
/* "argument 1 of rescale, `float gain`," */
const char *name_of_argument(struct inquiry *q, unsigned index);
/* "640 x 480" */
const char *name_of_sizes(struct inquiry *q, const size_t *sizes, unsigned count);
const char *parameter_name(const struct inquiry *q, unsigned position);

/* The object if it is of this kind and the program still holds it; otherwise NULL. */
struct object *held(struct object *object, enum api_kind kind);
/* The same for an argument, by name. */
#define HELD(name, kind) held(CALL_OBJECT(q->call, name), kind)
bool is_image(const struct object *memory);

/* The devices that the call is for: its own, or else all of its context's. */
unsigned devices_of_call(const struct inquiry *q, cl_device_id devices[MOST_DEVICES]);
unsigned devices_of_context(const struct inquiry *q, cl_device_id devices[MOST_DEVICES]);
bool ask_device(cl_device_id device, cl_device_info name, number *answer);
/* The largest answer among the call's devices. False unless all of them answer. */
bool ask_limit(const struct inquiry *q, cl_device_info name, number *largest);
/* Whether every one of the call's devices answers 0. */
bool devices_lack(const struct inquiry *q, cl_device_info name);
/* Whether none of them lists this extension. */
bool devices_lack_extension(const struct inquiry *q, const char *extension);

/* Copies what an argument of a launch, a wait or clSetKernelArg points to. Before the call that is done
 * directly, which is far quicker, since every driver is about to read it too. After a refusal the pointer may
 * be what was wrong.
 */
static inline bool read_input(const struct inquiry *q, void *copy, const void *address, size_t size)
{
    return address &&
           (q->is_before ? memcpy(copy, address, size) != NULL : os_read_memory(copy, address, size));
}

/* Says who falls short of a need that the call's device does not meet: "the device", or the name of a profile
 * that it stands in for. In that case `*limit`, if it is given, becomes the profile's. */
const char *whose(struct inquiry *q, struct need need, number *limit);
#define NEED(...) ((struct need){.query = __VA_ARGS__})
/* Whether the driver has answered `status`, or a profile's device may be about to. */
bool is_refused_with(const struct inquiry *q, cl_int status);

/* Copies an argument that points to three sizes. */
bool read_triple(const struct inquiry *q, unsigned position, size_t triple[3]);
#define TRIPLE(name, triple) read_triple(q, CALL_POSITION(q->call, name), triple)

/* These stop at the largest number, so that a sum that would wrap around is still too large. */
number sum(number a, number b);
number product(number a, number b);

/* A list of names and values that ends in 0. Gives the number of pairs, up to `room`. */
struct property {
    uint64_t name, value;
};
unsigned read_properties(const struct inquiry *q, struct property *properties, unsigned room);

/* Whether the call has a flag, a property or an enum that only an extension can give a meaning. */
bool has_unknown_terms(const struct inquiry *q);
/* The same for the options of a build. */
bool has_unknown_option(const char *options);
bool is_core_property(enum api_kind made, uint64_t name);

/* For rules of several files. */
bool uses_svm(const struct inquiry *q);
cl_int check_range(struct inquiry *q, const struct object *buffer, number offset, number size);
/* For a failure that breaks no rule: if it can be a late one, names the commands in flight and gives true. */
bool rules_blame_earlier_commands(struct inquiry *q);

#endif

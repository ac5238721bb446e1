/* Writes a function's body again, with checks. What needs none is copied from the text as it stands.
 *
 * The output uses the names of the files in device/, which all begin with ck_ or CK_. It leans on two of
 * clang's extensions, which every driver that was tried has: __typeof__, so that no type has to be spelled,
 * and statement expressions, so that a check can stand wherever its access stood. */
#ifndef CLUTCH_REWRITE_EMIT_H
#define CLUTCH_REWRITE_EMIT_H

#include "rewrite/origin.h"

/* emit.c */

/* The function that is being written. */
extern struct function *emit_function;

/* Fills in the function's `rewritten`, which lacks the opening brace, and its `declarations`. */
void emit_body(struct function *function);
/* Writes a statement, or an expression whose value is wanted. */
void emit(struct node *node);
/* Writes an expression that stands for memory, without an access to that memory. */
void emit_place(struct node *node);
PRINTF_LIKE(1, 2) void emit_text(const char *format, ...);
/* The type of an expression's value, with no qualifier or address space. */
const char *emit_type_of(const struct node *node);

/* accesses.c and builtins.c. Each gives false, and writes nothing, if the node needs no check. */

bool emit_access(struct node *node);
bool emit_builtin(struct node *call);

/* barriers.c */

void emit_barrier(struct node *call);
/* OpenCL C to run before a function that the whole group calls together. */
const char *barrier_arrival(const struct node *call);
/* The same before a kernel's end, or NULL if there is no need. */
const char *barrier_departure(const struct node *end);
/* A statement's condition, if a barrier may depend on it; emit_decision writes such a condition. */
struct node *barrier_condition(struct node *statement);
void emit_decision(struct node *condition);

/* sites.c */

struct site {
    const struct node *node;
    unsigned access;
    unsigned long long size; /* 0 if it varies */
    unsigned alignment;      /* 1 if it need not be checked */
    const struct function *function;
};

extern struct list sites;

/* Gives the new site's number. */
unsigned site_add(struct site site);

/* OpenCL C for what an access touches. */
struct touched {
    const char *start, *size;
    const char *aligned; /* the address that must have the site's alignment */
    const char *stored;  /* a variable that holds just the bytes that are written, or NULL */
};

/* Adds a site, and gives the condition under which its access may go ahead. */
const char *site_check(struct site site, const struct origin *origin, enum parameter_kind space,
                       struct touched touched);
/* How many bits a site's number needs. */
unsigned site_bits(void);

#endif

/* What is known of the program's functions and variables before any is rewritten. */
#ifndef CLUTCH_REWRITE_SURVEY_H
#define CLUTCH_REWRITE_SURVEY_H

#include "rewrite/tree.h"

struct variable {
    struct node *declaration; /* NULL for a function's result */
    unsigned object;          /* its number as an object, or 0 until it needs one */
    /* It is a pointer or an image, and the variable ck_b<number of its declaration> holds its bounds. */
    bool is_tracked;
    bool may_be_unknown; /* its value may be a pointer whose object is not known */
    bool is_varying;     /* see varying.h */
    unsigned row;        /* in the shadow's table, from 1, if it is a kernel's variable in local memory */
    unsigned access;     /* what may be done through it */
    struct list sources; /* the tracked variables that it gets values from */
};

struct function {
    struct node *definition, *body;
    const char *name;
    bool is_kernel;
    bool meets_barrier;     /* itself, or in what it calls */
    struct list parameters; /* of struct variable */
    struct variable result;
    struct list callees;
    struct list kernels; /* those that reach it */
    /* These are of its own body. */
    const char *why_not; /* why a kernel that reaches it cannot have a twin */
    unsigned traits, site_count, blind_count, watched_count;
    unsigned watched_accesses;         /* of all its sites in global and local memory */
    unsigned long long widest_watched; /* the largest size among those */
    struct list locals;                /* its variables in local memory */
    struct text declarations, rewritten;
};

/* In the order of the source. */
extern struct list survey_functions, survey_kernels;
/* The variables that have been given numbers as objects, in that order. */
extern struct list survey_objects;

void survey_program(struct node *root);

/* Of a declaration, or of a name in an expression. NULL if it is none of the program's. */
struct variable *survey_variable(const struct node *node);
/* Of a declaration or a call. NULL if the program does not define it. */
struct function *survey_function(const struct node *node);
/* The tracked variable that an expression is, or NULL. */
struct variable *survey_tracked(const struct node *node);
unsigned survey_object_number(struct variable *variable);
size_t survey_kernel_number(const struct function *kernel);
/* Whether the node is a call of a barrier, or of a function that the whole group must call together. */
bool survey_meets_barrier(const struct node *node);
bool survey_reaches(const struct function *kernel, const struct function *function);
/* Whether the program's casts can give a pointer into this space less than that alignment. */
bool survey_may_misalign(enum parameter_kind space, unsigned alignment);

#endif

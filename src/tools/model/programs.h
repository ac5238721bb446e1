/* What programs were made from. With NEEDS_RECIPES each program has a recipe, and each build gives it a new
 * one. A recipe never changes, and is pinned like a record. */
#ifndef CLUTCH_TOOLS_MODEL_PROGRAMS_H
#define CLUTCH_TOOLS_MODEL_PROGRAMS_H

#include "tools/call.h"

enum recipe_origin { FROM_SOURCE, FROM_BINARY, FROM_IL, FROM_BUILT_IN_KERNELS, FROM_OTHER_PROGRAMS };
enum recipe_step { STEP_CREATED, STEP_COMPILED, STEP_BUILT, STEP_LINKED };

struct recipe {
    enum recipe_origin origin;
    enum recipe_step step; /* the last that was asked for; it may have failed */
    /* The source's strings joined, the first device's binary, the IL or the kernels' names. A NUL follows. */
    const char *content;
    size_t length;
    uint64_t content_hash; /* of a link, it is that of its inputs */
    const char *options;   /* never NULL */
    uint64_t hash;         /* of all of it */
    /* The headers of a compilation, with their names, or the inputs of a link. One is NULL if it is unknown.
     */
    struct recipe_input {
        struct recipe *recipe;
        char *name;
    } * inputs;
    size_t input_count;

    /* The rest is programs.c's own. */
    struct recipe *owner_of_content;
    atomic_uint pins;
};

/* The recipe of a program, or of a kernel's program, pinned; or NULL. */
struct recipe *recipe_of(const struct object *object);
/* The recipe that a call which builds, compiles or links would give, pinned; or NULL. */
struct recipe *recipe_of_build(const struct call *call);
void recipe_unpin(struct recipe *recipe);

/* For the model's other files. */
void program_describe(const struct call *call, struct object *program);
void program_note_build(const struct call *call, struct object *program);

#endif

/* The frames of a log, with the files and lines that the programs' debugging information gives them. */
#ifndef CLUTCH_CLI_CHECK_FRAMES_H
#define CLUTCH_CLI_CHECK_FRAMES_H

#include "cli/common.h"
#include "cli/json.h"

/* Strings are "" where nothing is known. */
struct source_frame {
    const char *module, *symbol, *file;
    const char *text; /* of a line in a kernel */
    uint64_t offset, line;
    struct source_frame *inlined_into; /* one address may stand for several functions */
};

/* A place in the user's program. */
struct place {
    const struct source_frame *in_kernel; /* or NULL */
    struct list frames;                   /* of the host, innermost first */
};

void place_read(struct place *place, const struct json *logged);
/* pytest's test, or "". */
const char *frames_test(const struct json *logged);
/* Gives every frame read so far its file and line, where addr2line can. */
void frames_resolve(void);
/* Whether there are native frames and no program to resolve them. */
bool frames_lack_a_resolver(void);
/* The frames worth showing: with inlined functions, and without the start-up code outside `main`. */
struct list host_frames(const struct place *place);
/* "ns::f" for "ns::f(int)". */
const char *name_without_parameters(const char *symbol);
/* What follows the folder in the path, or NULL if it is not below it. `folder` may be NULL. */
const char *path_below(const char *folder, const char *path);

#endif

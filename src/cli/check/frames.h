/* The frames of a log, with the files and lines that the programs' debugging information gives them. */
#ifndef CLUTCH_CLI_CHECK_FRAMES_H
#define CLUTCH_CLI_CHECK_FRAMES_H

#include "cli/common.h"
#include "cli/json.h"

/* Strings are "" where nothing is known. */
struct source_frame {
    const char *module, *symbol, *file;
    uint64_t offset, line;
    struct source_frame *inlined_into; /* one address may stand for several functions */
};

/* Adds a `struct source_frame` to `frames` for each item of a logged array. */
void frames_read(struct list *frames, const struct json *logged);
/* pytest's test, or "". */
const char *frames_test(const struct json *logged);
/* Gives every frame read so far its file and line, where addr2line can. */
void frames_resolve(void);
/* Whether there are native frames and no program to resolve them. */
bool frames_lack_a_resolver(void);
/* The frames worth showing: with inlined functions, and without the start-up code outside `main`. */
struct list frames_to_show(const struct list *frames);

#endif

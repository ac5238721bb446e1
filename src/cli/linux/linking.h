/* What the dynamic linker would do, as told by itself, without running the file. */
#ifndef CLUTCH_CLI_LINKING_H
#define CLUTCH_CLI_LINKING_H

#include "cli/common.h"

struct needed_library {
    const char *name, *path; /* the path is NULL if it is not found */
};

/* All that `file` would load, and `extra` too unless that is NULL. */
struct list needed_libraries(const char *file, const char *extra);

/* Whether the library defines this dynamic symbol. */
bool library_defines(const char *path, const char *symbol);
bool library_is_clutch(const char *path);

/* Replaces `to` in one step, following links in `from`. Gives an errno value. */
int copy_file(const char *from, const char *to);

#endif

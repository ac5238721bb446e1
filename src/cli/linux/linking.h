/* What the dynamic linker would do, as told by itself, without running the file. */
#ifndef CLUTCH_CLI_LINKING_H
#define CLUTCH_CLI_LINKING_H

#include "api/layer.h"
#include "cli/common.h"

struct needed_library {
    const char *name, *path; /* the path is NULL if it is not found */
};

/* All that `file` would load, and would get for the blank-separated names in `extra` unless that is NULL. */
struct list needed_libraries(const char *file, const char *extra);
/* The path that such a list has for a name, or NULL. */
const char *needed_path(const struct list *libraries, const char *name);
/* The dynamic linker that a program names, or "". */
const char *dynamic_linker_of(const char *program);
/* The program on a script's #! line, or NULL if it is no script. */
const char *interpreter_of(const char *script);
/* What a helper program prints, within a time limit. `variables` is as for system_spawn. */
const char *output_of(const char *const *words, const char *const *variables, unsigned limit_s,
                      struct os_trial *end);

/* Whether a library of this name comes with the C library, and so must be the host's. */
bool is_part_of_c_library(const char *name);
/* Why own_loader cannot be used, or NULL. */
const char *own_loader_fault(void);
/* The file beside own_loader from which it opens the tools, or NULL if it has them linked in. */
const char *own_tools(void);

/* Whether the library defines this dynamic symbol. */
bool library_defines(const char *path, const char *symbol);
bool library_is_clutch(const char *path);
/* Whether it searches for drivers. Some drivers have a loader's name and exports, too. */
bool library_is_loader(const char *path);

#endif

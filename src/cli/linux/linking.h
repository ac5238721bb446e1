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
/* Whether it starts with more rights than its caller, so that the dynamic linker ignores its variables. */
bool gains_rights(const char *program);
/* The program on a script's #! line, or NULL if it is no script. */
const char *interpreter_of(const char *script);
/* Whether the program lacks no more symbols and versions with these libraries preloaded than without. */
bool links_as_well_with(const char *program, const char *preloads);

/* Whether a library of this name comes with the C library, and so must be the host's. */
bool is_part_of_c_library(const char *name);
/* Why own_loader cannot be used, or NULL. */
const char *own_loader_fault(void);
/* The files that a copy of own_loader needs beside it. There are none if it has all its parts linked in. */
struct list own_companions(void);

/* Whether the library defines this dynamic symbol. */
bool library_defines(const char *path, const char *symbol);
bool library_is_clutch(const char *path);
/* Whether it searches for drivers. Some drivers have a loader's name and exports, too. */
bool library_is_loader(const char *path);

#endif

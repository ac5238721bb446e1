/* A process holds one library of each name. If a program has loaded its own copy of one that a driver needs,
 * the driver must make do with that. */
#ifndef CLUTCH_CLI_CLASHES_H
#define CLUTCH_CLI_CLASHES_H

#include "cli/common.h"

/* The libraries of which a process has the C++ runtime, separated by blanks. */
#define CXX_RUNTIME "libstdc++.so.6 libgcc_s.so.1"

/* In both, `programs` is the program's list of needed_libraries, and the drivers are those that `loader`
 * would open. None is loaded. */

/* The paths of the program's libraries that take the place of a driver's own. */
struct list libraries_in_drivers_way(const struct list *programs, const char *loader);
/* The paths of those parts of the C++ runtime of which a driver needs, and has, a newer copy. */
struct list newer_runtime(const struct list *programs, const char *loader);

#endif

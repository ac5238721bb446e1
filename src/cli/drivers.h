/* The drivers on the search path, found without loading any. */
#ifndef CLUTCH_CLI_DRIVERS_H
#define CLUTCH_CLI_DRIVERS_H

#include "cli/common.h"

/* The paths of the libraries that `loader` would open with today's variables. Fallbacks count only if
 * there is no other driver. */
struct list driver_libraries(const char *loader);
/* Adds a folder of .icd files to the default path, for this process and its children: in front, or as one
 * that is used only if nothing else has a device. It is left out if it does not exist, or if it or a driver
 * in it fails os_is_trusted with this anchor. */
void add_vendors_folder(const char *folder, const char *anchor, bool is_fallback);
/* The same test for one path. A refusal is told on stderr. */
bool is_trusted_guess(const char *path, const char *anchor);
/* Makes the drivers that pyopencl would bring to this command part of the search. See cli/linux. */
void enter_environment_of(const char *command);
/* If there is a Python environment with pyopencl, makes its drivers part of the search. */
void enter_python_environment(void);
/* If this command is part of a bundle, sets the variables that the bundle's drivers need. */
void enter_bundle(void);
/* The names of the drivers on the search path, separated by blanks. */
const char *driver_names(void);
/* A loader other than Clutch that the active environment, or else the system, gives programs; or NULL. */
const char *other_loader_in_use(void);

#endif

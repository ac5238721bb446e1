/* The drivers on the search path, found without loading any. */
#ifndef CLUTCH_CLI_DRIVERS_H
#define CLUTCH_CLI_DRIVERS_H

#include "cli/common.h"

/* The paths of the libraries that `loader` would open with today's variables. Fallbacks count only if
 * there is no other driver. */
struct list driver_libraries(const char *loader);
/* Makes the drivers that pyopencl would bring to this command part of the search. See cli/linux. */
void enter_environment_of(const char *command);

#endif

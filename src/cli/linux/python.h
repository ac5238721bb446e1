/* Python environments, and the loaders that their wheels carry. */
#ifndef CLUTCH_CLI_PYTHON_H
#define CLUTCH_CLI_PYTHON_H

#include "cli/common.h"

/* The environment that this command is installed in, or else the active one; NULL if there is none. */
const char *python_current_environment(void);
/* The environment that `path` is, or whose interpreter it is; NULL otherwise. */
const char *python_environment_of(const char *path);

/* The paths of the renamed loaders in an environment, or in a site-packages folder. */
struct list python_loaders(const char *environment);
/* Sets PYOPENCL_HOME as importing the environment's pyopencl would. */
void python_enter(const char *environment);

#endif

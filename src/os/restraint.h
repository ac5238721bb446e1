/* A build for distributions is in every OpenCL program of a system, so it is restrained: it copies no process
 * and loads no C++ runtime of its own accord. docs/install.md lists what that gives up. */
#ifndef CLUTCH_OS_RESTRAINT_H
#define CLUTCH_OS_RESTRAINT_H

#include <stdbool.h>

extern const bool os_is_restrained;

/* In a restrained build, every trial is impossible until the user has asked for the probe. */
bool os_trials_are_allowed(void);
void os_allow_trials(void);

#endif

/* Where the dynamic linker finds the libraries that another library needs. */
#ifndef CLUTCH_OS_LINUX_LOCATE_H
#define CLUTCH_OS_LINUX_LOCATE_H

#include "os/os.h"

/* Looks for a sound library called `name` in the folders of the run path that is stored in `library`. */
bool locate_on_run_path(const char *library, const char *name, struct text *path);

#ifdef __GLIBC__
/* The system's copy of a library, and the one that the linker would take if none were loaded. */
bool locate_in_cache(const char *name, struct text *path);
bool locate_afresh(const char *name, struct text *path);
/* The newest C++ runtime for a driver in a new namespace, if that is not what the linker would give it. */
bool locate_better_runtime(const char *driver, struct text *path);
#endif

#endif

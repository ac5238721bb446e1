/* Where the dynamic linker finds the libraries that another library needs. */
#ifndef CLUTCH_OS_LINUX_LOCATE_H
#define CLUTCH_OS_LINUX_LOCATE_H

#include "os/os.h"

/* Looks for a sound library called `name` in the folders of the run path that is stored in `library`. */
bool locate_on_run_path(const char *library, const char *name, struct text *path);

#endif

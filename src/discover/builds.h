/* What the files of a driver's build show about it, without running it. */
#ifndef CLUTCH_DISCOVER_BUILDS_H
#define CLUTCH_DISCOVER_BUILDS_H

#include "base/list.h"
#include "record/entries.h"

/* The paths of its modules: the libraries in a folder that lies beside it and is named after it. */
struct list build_modules(const struct entry *entry);
/* Whether a module asks for it by its SONAME. The dynamic linker gives the module the first library with that
 * SONAME, so this build cannot come second. */
bool build_binds_by_soname(const struct entry *entry);

#endif

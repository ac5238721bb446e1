/* What the rest of src/os needs of the link namespaces. glibc.c has them, and none.c is for other systems. */
#ifndef CLUTCH_OS_ISOLATION_H
#define CLUTCH_OS_ISOLATION_H

#include "bridge/bridge.h"
#include "os/os.h"

/* Does for the isolated drivers' namespaces what dl_iterate_phdr does for the loader's. */
int isolation_each_module(module_visitor visit, void *context);

#endif

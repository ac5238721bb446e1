/* A plain library has OpenCL's functions as its exports, and is no ICD: Apple's framework, say, or a board's
 * libOpenCL.so. Its handles have no dispatch table, and need not even be pointers. Nothing then tells its
 * handles from another driver's, so it is served only as the one driver of the process. */
#ifndef CLUTCH_DISCOVER_PLAIN_H
#define CLUTCH_DISCOVER_PLAIN_H

#include "discover/driver.h"

/* Decides the entry and gives false if the process has a driver that the plain library cannot replace. */
bool plain_is_needed(struct discovery *discovery, struct entry *entry);
/* Asks the library for its platforms, and decides its entry. If they have a device, they take the place of
 * all others, and the library becomes the discovery's `sole_table`. */
void plain_start(struct driver *driver);

#endif

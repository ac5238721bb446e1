/* Checks inside kernels, on the real driver. docs/kernels.md is the user's view, and protocol.h has the
 * terms.
 *
 * The program keeps its own programs and kernels, and they answer all its questions. Only a launch is
 * changed: the kernel's twin gets the same arguments, and runs in its place. Whenever that cannot be done,
 * the kernel itself runs, and the coverage says why. */
#ifndef CLUTCH_TOOLS_DEVICE_KERNELS_KERNELS_H
#define CLUTCH_TOOLS_DEVICE_KERNELS_KERNELS_H

#include "tools/call.h"

/* What the coverage calls the things that this tool counts. */
#define COVERED_LAUNCHES "launches"
#define COVERED_THOROUGHLY "launches for races"
#define COVERED_GROUPS "work-groups for races"
#define COVERED_SITES "accesses in kernels' source"

/* Whether the checks go beyond bounds. */
extern bool kernels_are_thorough;

/* launches.c */

/* Takes a launch to the driver. */
void launch_around(struct call *call);

#endif

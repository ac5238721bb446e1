/* Device memory: the sizes of the buffers, images, pipes and SVM allocations that the program holds. */
#ifndef CLUTCH_TOOLS_DEVICE_PROFILE_MEMORY_H
#define CLUTCH_TOOLS_DEVICE_PROFILE_MEMORY_H

#include "tools/call.h"

/* After any call that has succeeded. */
void memory_note(const struct call *call);

#endif

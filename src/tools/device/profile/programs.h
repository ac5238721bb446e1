/* Programs: the time that builds take, builds that repeat an earlier one, and saving what was compiled. */
#ifndef CLUTCH_TOOLS_DEVICE_PROFILE_PROGRAMS_H
#define CLUTCH_TOOLS_DEVICE_PROFILE_PROGRAMS_H

#include "tools/call.h"
#include "tools/device/profile/ledger.h"

void programs_start(void);
/* Takes a build, a compilation or a link to the driver, as `around` does. */
void programs_build(struct call *call);
struct build_id programs_of_kernel_inlock(const struct object *kernel);
/* After any call. */
void programs_note(const struct call *call);

#endif

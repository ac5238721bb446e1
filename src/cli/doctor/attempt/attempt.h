/* Trying a fix before it is shown. A caller tries its fixes in the order of preference, and the first that
 * stands its attempt is kept. */
#ifndef CLUTCH_CLI_DOCTOR_ATTEMPT_H
#define CLUTCH_CLI_DOCTOR_ATTEMPT_H

#include "cli/doctor/checkup.h"

/* What a fix must achieve in its attempt. It must never lose a working device, or make a driver crash. */
enum goal {
    GOAL_CURE, /* A new device works. */
    GOAL_MEND, /* The same; but if it only changes what goes wrong, it is still shown, as not enough. */
    GOAL_TIDY, /* The complaint goes away. */
};

/* Tries the fix, and gives it to the diagnosis unless the attempt speaks against it. True if the diagnosis
 * then has a fix. `fix` may be NULL. */
bool try_fix(struct checkup *checkup, struct diagnosis *diagnosis, enum goal goal, struct fix *fix);
/* Whether the fix makes another device work, and harms nothing. Unless `driver` is NULL, the device must be
 * one of that driver's. */
bool fix_would_cure(struct checkup *checkup, const struct fix *fix, const struct seen_record *driver);
/* Whether a working device of `before` does not work in `after`. */
bool loses_device(const struct survey *before, const struct survey *after);

/* These try the usual fixes: for keeping a driver or layer from being loaded, unless a GPU has no other; and
 * for having a library loaded. */
bool try_leaving_out(struct checkup *checkup, struct diagnosis *diagnosis, const struct seen_record *seen);
bool try_registering(struct checkup *checkup, struct diagnosis *diagnosis, enum goal goal,
                     const char *library, const char *name);

#endif

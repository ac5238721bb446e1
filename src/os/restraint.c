#include "os/restraint.h"

#ifdef CLUTCH_DISTRIBUTION
const bool os_is_restrained = true;
#else
const bool os_is_restrained = false;
#endif

static bool has_leave_for_trials;

bool os_trials_are_allowed(void)
{
    return !os_is_restrained || has_leave_for_trials;
}

void os_allow_trials(void)
{
    has_leave_for_trials = true;
}

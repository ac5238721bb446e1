/* What the suites of `clutch check` share. */
#ifndef CLUTCH_TESTS_COMMAND_JOBS_H
#define CLUTCH_TESTS_COMMAND_JOBS_H

#include "../check/driver.h"

static inline void skip_without(const char *test, const char *reason)
{
    shell(test);
    skip_if(last.status != 0, reason);
}

#endif

#ifndef CLUTCH_TESTS_EXTENDER_H
#define CLUTCH_TESTS_EXTENDER_H

#include "api/api.h"

/* The last call that reached the extender. A look-up of this name gives its address. */
#define NOTED_CALL_NAME "clGetNotedCallFAKE"
struct noted_call {
    unsigned platform, slot;
    uint64_t words[API_MOST_PARAMETERS];
};

#endif

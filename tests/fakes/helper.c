/* A library that is neither a driver nor a layer, and that one fake driver needs. */
#include "fake.h"

FAKE_EXPORT int helper_function(void)
{
    return 0;
}

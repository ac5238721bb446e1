/* The rows of functions.h, and then those of extensions.h. Define API_FUNCTION and include this file. */

#define API_WANTS_ALL_FUNCTIONS
#include "api/functions.h"
#undef API_WANTS_ALL_FUNCTIONS

#include "api/extensions.h"

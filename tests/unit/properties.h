/* What must hold of each parser for any input. They abort if it does not. The unit tests feed them
 * seeded input, and libFuzzer its own. */
#ifndef CLUTCH_TESTS_PROPERTIES_H
#define CLUTCH_TESTS_PROPERTIES_H

#include <stddef.h>

void check_icd(const char *bytes, size_t size);
void check_paths(const char *bytes, size_t size);
void check_variables(const char *bytes, size_t size);
void check_cache(const char *bytes, size_t size);
void check_report(const char *bytes, size_t size);
void check_library(const char *bytes, size_t size);

#endif

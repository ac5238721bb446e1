/* libFuzzer's entry point for the property that the build names. */
#include "properties.h"

#include <stdint.h>

#ifndef PROPERTY
#define PROPERTY check_icd
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    PROPERTY((const char *)data, size);
    return 0;
}

/* The names of enums and bits. */
#ifndef CLUTCH_TOOLS_REPORT_NAMES_H
#define CLUTCH_TOOLS_REPORT_NAMES_H

#include "api/api.h"
#include "base/text.h"

/* For a kind between ARG_POINTER and ARG_FIRST_INPUT. A number without a name is added in hexadecimal. */
void names_add_value(struct text *out, enum api_kind kind, uint64_t value);
/* "CL_DEVICE_NAME" and so on. NULL for a number without a name, and for most extensions' numbers. */
const char *names_of_enum(uint64_t value);

/* The kind of the answer to a query, or of a property's value. OUT_UINT, OUT_SIZE and OUT_ULONG stand
 * for numbers of those sizes, and NONE for anything else. */
enum api_kind names_value_kind(uint64_t name);

#endif

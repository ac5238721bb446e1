/* The names of enums and bits. */
#ifndef CLUTCH_TOOLS_NAMES_H
#define CLUTCH_TOOLS_NAMES_H

#include "api/api.h"
#include "base/text.h"

/* A number without a name is added in hexadecimal. */
void names_add_enum(struct text *out, uint64_t value);
void names_add_bits(struct text *out, enum api_kind kind, uint64_t bits);

/* The kind of the answer to a query, or of a property's value. OUT_UINT, OUT_SIZE and OUT_ULONG stand
 * for numbers of those sizes, and NONE for anything else. */
enum api_kind names_value_kind(uint64_t name);

#endif

/* Writes a finished call's arguments, with what they point to. */
#ifndef CLUTCH_TOOLS_ARGUMENTS_H
#define CLUTCH_TOOLS_ARGUMENTS_H

#include "tools/values.h"

/* For a parameter from ARG_FIRST_INPUT on that is not NULL. An output may be written only if the call
 * succeeded. */
void write_pointee(const struct writer *writer, unsigned parameter);

/* Copies up to `room` bytes of a string that the call was given. False if it is not readable. */
bool call_read_string(const struct call *call, const char *string, size_t room, struct text *copy);

#endif

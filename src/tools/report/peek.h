/* Reads what a call's arguments point to. A driver may have ignored a bad pointer, or failed before it came
 * to it, so the system copies for us, which cannot crash. Each gives false if the memory is unreadable. */
#ifndef CLUTCH_TOOLS_REPORT_PEEK_H
#define CLUTCH_TOOLS_REPORT_PEEK_H

#include "os/os.h"

/* An item of an array of 4-byte or 8-byte numbers. */
bool peek_number(const void *array, size_t index, size_t size, uint64_t *number);
/* Adds up to `room` bytes of a string. */
bool peek_string(const char *string, size_t room, struct text *copy);

#endif

/* Reads what a call's arguments point to. A driver may have ignored a bad pointer, or failed before it came
 * to it, so the system copies for us, which cannot crash. Each gives false if the memory is unreadable. */
#ifndef CLUTCH_TOOLS_REPORT_PEEK_H
#define CLUTCH_TOOLS_REPORT_PEEK_H

#include "os/os.h"

/* Asking the system takes longer than the rest of a traced call. So for the time of one line, a peeker
 * remembers a few pages that were readable, and reads those directly. It starts as 0. */
struct peeker {
    uintptr_t pages[4];
    unsigned count;
};

bool peek(struct peeker *peeker, void *copy, const void *address, size_t size);
/* Like peek_number. */
bool peek_item(struct peeker *peeker, const void *array, size_t index, size_t size, uint64_t *number);
/* For an address that is known to be readable. */
void peeker_trust(struct peeker *peeker, const void *address);

/* An item of an array of 4-byte or 8-byte numbers. */
bool peek_number(const void *array, size_t index, size_t size, uint64_t *number);
/* Adds up to `room` bytes of a string. */
bool peek_string(const char *string, size_t room, struct text *copy);

#endif

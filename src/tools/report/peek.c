#include "tools/report/peek.h"

bool peek_number(const void *array, size_t index, size_t size, uint64_t *number)
{
    union {
        uint32_t narrow;
        uint64_t wide;
    } value;
    if (!array || !os_read_memory(&value, (const char *)array + index * size, size))
        return false;
    *number = size == sizeof value.narrow ? value.narrow : value.wide;
    return true;
}

bool peek_string(const char *string, size_t room, struct text *copy)
{
    for (size_t done = 0; done < room;) {
        char piece[256];
        size_t size = sizeof piece - (uintptr_t)(string + done) % sizeof piece; /* never into the next page */
        size = size < room - done ? size : room - done;
        if (!string || !os_read_memory(piece, string + done, size))
            return done > 0;
        text_add_bytes(copy, piece, strnlen(piece, size));
        done = memchr(piece, '\0', size) ? room : done + size;
    }
    return true;
}

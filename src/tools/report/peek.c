#include "tools/report/peek.h"

enum { SMALLEST_PAGE = 4096 };

static uintptr_t page_of(const void *address)
{
    return (uintptr_t)address / SMALLEST_PAGE + 1;
}

void peeker_trust(struct peeker *peeker, const void *address)
{
    peeker->pages[peeker->count++ % COUNT_OF(peeker->pages)] = page_of(address);
}

/* The sanitizers would take a read of what the program left unset, or past its array, for a fault of ours. */
__attribute__((no_sanitize("address", "thread"))) static void
copy_plainly(char *copy, const volatile char *from, size_t size)
{
    while (size--)
        *copy++ = *from++;
}

bool peek(struct peeker *peeker, void *copy, const void *address, size_t size)
{
    const uintptr_t page = page_of(address);
    bool is_in_one_page = size <= SMALLEST_PAGE - (uintptr_t)address % SMALLEST_PAGE;
    bool is_known = false;
    for (size_t i = 0; i < COUNT_OF(peeker->pages); i++)
        is_known |= page == peeker->pages[i];
    if (is_known && is_in_one_page) {
        copy_plainly(copy, address, size);
        return true;
    }
    if (!os_read_memory(copy, address, size))
        return false;
    if (size)
        peeker_trust(peeker, address);
    return true;
}

bool peek_item(struct peeker *peeker, const void *array, size_t index, size_t size, uint64_t *number)
{
    union {
        uint32_t narrow;
        uint64_t wide;
    } value;
    if (!array || !peek(peeker, &value, (const char *)array + index * size, size))
        return false;
    *number = size == sizeof value.narrow ? value.narrow : value.wide;
    return true;
}

bool peek_number(const void *array, size_t index, size_t size, uint64_t *number)
{
    return peek_item(&(struct peeker){0}, array, index, size, number);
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

#include "base/keep.h"

#include <stdatomic.h>
#include <stdlib.h>

/* AddressSanitizer sees a block as one allocation, so it is told which bytes have been handed out. */
#ifdef CLUTCH_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
enum { GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
enum { GAP = 0 };
#endif

enum { BLOCK_SIZE = 8000, ALIGNMENT = 8 };

/* Blocks are chained so that leak checkers see them as reachable. */
struct block {
    struct block *previous;
    size_t used, size;
    _Alignas(ALIGNMENT) char bytes[];
};

static struct block *newest;
static atomic_bool ran_out;

static bool add_block(size_t needed)
{
    size_t size = needed > BLOCK_SIZE ? needed : BLOCK_SIZE;
    struct block *block = calloc(1, sizeof *block + size);
    if (!block) {
        keep_note_shortage();
        return false;
    }
    block->previous = newest;
    block->size = size;
    newest = block;
    ASAN_POISON_MEMORY_REGION(block->bytes, size);
    return true;
}

void *keep_bytes(size_t size)
{
    size_t room = (size + GAP + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if ((!newest || newest->size - newest->used < room) && !add_block(room))
        return NULL;
    char *bytes = newest->bytes + newest->used;
    newest->used += room;
    ASAN_UNPOISON_MEMORY_REGION(bytes, size);
    return bytes;
}

const char *keep_span(const char *start, size_t length)
{
    char *copy = length ? keep_bytes(length + 1) : NULL;
    return copy ? memcpy(copy, start, length) : "";
}

const char *keep_string(const char *string)
{
    return keep_span(string, strlen(string));
}

const char *keep_text(struct text *text)
{
    if (text->failed)
        keep_note_shortage();
    const char *kept = keep_span(text->data, text->failed ? 0 : text->length);
    text_free(text);
    return kept;
}

const char *keep_format_list(const char *format, va_list arguments)
{
    struct text text;
    text_init(&text);
    text_format_list(&text, format, arguments);
    return keep_text(&text);
}

const char *keep_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *kept = keep_format_list(format, arguments);
    va_end(arguments);
    return kept;
}

bool keep_ran_out(void)
{
    return ran_out;
}

void keep_note_shortage(void)
{
    ran_out = true;
}

void keep_discard_all(void)
{
    while (newest) {
        struct block *previous = newest->previous;
        free(newest);
        newest = previous;
    }
}

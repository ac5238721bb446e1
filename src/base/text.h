/* A string under construction. It lives on the stack and moves to the heap if it grows. After a
 * failed allocation it keeps what it had and sets `failed`. It must not be copied. */
#ifndef CLUTCH_BASE_TEXT_H
#define CLUTCH_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE(format_index, first_index) \
    __attribute__((format(CLUTCH_PRINTF_STYLE, format_index, first_index)))

struct text {
    char *data; /* always ends in NUL */
    size_t length, capacity;
    bool failed, is_lent;
    char storage[480];
};

void text_init(struct text *text);
void text_free(struct text *text);
void text_truncate(struct text *text, size_t length);
/* From now on it lives in `room`, which must be larger than what it holds, and fails rather than allocate. */
void text_lend_room(struct text *text, char *room, size_t size);
/* Makes room for `more` bytes, for a caller that writes them itself. */
bool text_grow(struct text *text, size_t more);

/* These three are inline, since a line of the trace is dozens of short pieces, most of them constants. */
static inline void text_add_bytes(struct text *text, const char *bytes, size_t length)
{
    if (length >= text->capacity - text->length && !text_grow(text, length))
        return;
    char *end = text->data + text->length;
    text->length += length;
    memcpy(end, bytes, length);
    end[length] = '\0';
}

static inline void text_add_char(struct text *text, char character)
{
    text_add_bytes(text, &character, 1);
}

static inline void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_add_unsigned(struct text *text, uint64_t number);
void text_add_signed(struct text *text, int64_t number);
void text_add_hex(struct text *text, uint64_t number);
/* Adds 1234 with 3 decimals as 1.234, whatever the locale. There may be up to 19 decimals. */
void text_add_decimal(struct text *text, uint64_t scaled, unsigned decimals);
void text_add_thousandths(struct text *text, uint64_t thousandths);
void text_add_code_point(struct text *text, uint32_t code_point);
PRINTF_LIKE(2, 3) void text_format(struct text *text, const char *format, ...);
PRINTF_LIKE(2, 0) void text_format_list(struct text *text, const char *format, va_list arguments);

#endif

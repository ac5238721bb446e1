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
    bool failed;
    char storage[480];
};

void text_init(struct text *text);
void text_free(struct text *text);
void text_truncate(struct text *text, size_t length);
bool text_grow(struct text *text, size_t more);

static inline void text_add_bytes(struct text *text, const char *bytes, size_t length)
{
    if (length >= text->capacity - text->length && !text_grow(text, length))
        return;
    char *end = text->data + text->length;
    text->length += length;
    memcpy(end, bytes, length);
    end[length] = '\0';
}

/* For the tracer's lines: a length that the compiler knows makes the copy a few instructions. */
#define TEXT_ADD_LITERAL(text, literal) text_add_bytes(text, "" literal, sizeof(literal) - 1)

enum { TEXT_SHORT = 32 };

/* For several short pieces in a row, which then need no check each: the place for the next `room`
 * bytes, or NULL. `text_end_at` is told where they ended. */
static inline char *text_reserve(struct text *text, size_t room)
{
    return room < text->capacity - text->length || text_grow(text, room) ? text->data + text->length : NULL;
}

static inline void text_end_at(struct text *text, char *end)
{
    text->length = (size_t)(end - text->data);
    *end = '\0';
}

/* Copies up to TEXT_SHORT bytes without a call. Both places must be that long. Gives the end. */
static inline char *put_short(char *at, const char *bytes, size_t length)
{
    memcpy(at, bytes, TEXT_SHORT);
    return at + length;
}

#define PUT_LITERAL(at, literal) ((char *)memcpy(at, "" literal, sizeof(literal) - 1) + sizeof(literal) - 1)

static inline void text_add_char(struct text *text, char character)
{
    text_add_bytes(text, &character, 1);
}

void text_add(struct text *text, const char *string);
void text_add_unsigned(struct text *text, uint64_t number);
void text_add_signed(struct text *text, int64_t number);
void text_add_hex(struct text *text, uint64_t number);
/* With three decimals, and with six, whatever the locale. */
void text_add_thousandths(struct text *text, uint64_t thousandths);
void text_add_millionths(struct text *text, uint64_t millionths);
void text_add_code_point(struct text *text, uint32_t code_point);
PRINTF_LIKE(2, 3) void text_format(struct text *text, const char *format, ...);
PRINTF_LIKE(2, 0) void text_format_list(struct text *text, const char *format, va_list arguments);

#endif

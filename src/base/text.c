#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>

void text_init(struct text *text)
{
    text->data = text->storage;
    text->capacity = sizeof text->storage;
    text->failed = false;
    text_truncate(text, 0);
}

void text_free(struct text *text)
{
    if (text->data != text->storage)
        free(text->data);
    text_init(text);
}

void text_truncate(struct text *text, size_t length)
{
    text->length = length;
    text->data[length] = '\0';
}

bool text_grow(struct text *text, size_t more)
{
    size_t capacity = 2 * (text->length + more + 1);
    char *data = text->failed || more > SIZE_MAX / 8 ? NULL : malloc(capacity);
    if (!data) {
        text->failed = true;
        return false;
    }
    memcpy(data, text->data, text->length + 1);
    if (text->data != text->storage)
        free(text->data);
    text->data = data;
    text->capacity = capacity;
    return true;
}

void text_add(struct text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

/* Writes exactly `count` digits, backwards and two at a time, and gives the rest of the number. */
static inline uint64_t put_digits(char *end, uint64_t number, unsigned count)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324252627282930313233"
                                "34353637383940414243444546474849505152535455565758596061626364656667"
                                "6869707172737475767778798081828384858687888990919293949596979899";
    for (; count >= 2; count -= 2, number /= 100)
        memcpy(end -= 2, pairs + number % 100 * 2, 2);
    if (!count)
        return number;
    end[-1] = (char)('0' + number % 10);
    return number / 10;
}

/* The digits go straight to their place: reading them back at once would stall the processor. */
void text_add_fixed(struct text *text, uint64_t number, unsigned decimals)
{
    static const uint64_t powers[] = {1, 10, 100, 1000, 10000, 100000, 1000000};
    enum { MOST_DIGITS = 20 };
    unsigned whole = 1;
    for (uint64_t limit = powers[decimals] * 10; number >= limit && whole + decimals < MOST_DIGITS;
         limit *= 10)
        whole++;
    if (TEXT_SHORT >= text->capacity - text->length && !text_grow(text, TEXT_SHORT))
        return;
    char *point = text->data + text->length + whole, *end = decimals ? point + 1 + decimals : point;
    text->length = (size_t)(end - text->data);
    *point = '.';
    *end = '\0';
    put_digits(point, put_digits(end, number, decimals), whole);
}

void text_add_unsigned(struct text *text, uint64_t number)
{
    if (number < 10)
        text_add_char(text, (char)('0' + number));
    else
        text_add_fixed(text, number, 0);
}

void text_add_signed(struct text *text, int64_t number)
{
    if (number < 0)
        text_add_char(text, '-');
    text_add_unsigned(text, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

void text_add_hex(struct text *text, uint64_t number)
{
    text_format(text, "0x%llx", (unsigned long long)number);
}

void text_add_code_point(struct text *text, uint32_t code_point)
{
    static const uint32_t lead_bits[] = {0, 0xC0, 0xE0, 0xF0};
    unsigned trailing = code_point < 0x80 ? 0 : code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
    text_add_char(text, (char)(lead_bits[trailing] | code_point >> 6 * trailing));
    while (trailing--)
        text_add_char(text, (char)(0x80 | (code_point >> 6 * trailing & 0x3F)));
}

void text_format_list(struct text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t room = text->capacity - text->length;
    int length = vsnprintf(text->data + text->length, room, format, arguments);
    if (length >= 0 && (size_t)length >= room) {
        length = text_grow(text, (size_t)length)
                     ? vsnprintf(text->data + text->length, (size_t)length + 1, format, again)
                     : 0;
    }
    text_truncate(text, text->length + (length > 0 ? (size_t)length : 0));
    va_end(again);
}

void text_format(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_format_list(text, format, arguments);
    va_end(arguments);
}

#include "base/text.h"

#include "base/heap.h"

#include <stdio.h>

void text_init(struct text *text)
{
    text->data = text->storage;
    text->capacity = sizeof text->storage;
    text->failed = text->is_lent = false;
    text_truncate(text, 0);
}

void text_free(struct text *text)
{
    if (text->data != text->storage && !text->is_lent)
        heap_give_back(text->data);
    text_init(text);
}

void text_truncate(struct text *text, size_t length)
{
    text->length = length;
    text->data[length] = '\0';
}

void text_lend_room(struct text *text, char *room, size_t size)
{
    text->data = memcpy(room, text->data, text->length + 1);
    text->capacity = size;
    text->is_lent = true;
}

bool text_grow(struct text *text, size_t more)
{
    size_t capacity = 2 * (text->length + more + 1);
    char *data = text->failed || text->is_lent || more > SIZE_MAX / 8 ? NULL : heap_take(capacity);
    if (!data) {
        text->failed = true;
        return false;
    }
    memcpy(data, text->data, text->length + 1);
    if (text->data != text->storage)
        heap_give_back(text->data);
    text->data = data;
    text->capacity = capacity;
    return true;
}

/* A trace and a timeline are mostly numbers, and printf would take longer over them than all the rest. */
void text_add_decimal(struct text *text, uint64_t scaled, unsigned decimals)
{
    char room[sizeof "18446744073709551615."], *const end = room + sizeof room, *start = end;
    for (unsigned i = 0; i < decimals; i++, scaled /= 10)
        *--start = (char)('0' + scaled % 10);
    if (decimals)
        *--start = '.';
    do
        *--start = (char)('0' + scaled % 10);
    while (scaled /= 10);
    text_add_bytes(text, start, (size_t)(end - start));
}

void text_add_unsigned(struct text *text, uint64_t number)
{
    if (number < 10)
        text_add_char(text, (char)('0' + number));
    else
        text_add_decimal(text, number, 0);
}

void text_add_signed(struct text *text, int64_t number)
{
    if (number < 0)
        text_add_char(text, '-');
    text_add_unsigned(text, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

void text_add_thousandths(struct text *text, uint64_t thousandths)
{
    text_add_decimal(text, thousandths, 3);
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

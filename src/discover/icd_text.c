#include "discover/icd_text.h"

#include "base/span.h"

struct encoding {
    size_t width; /* of a code unit, in bytes */
    bool is_big_endian;
};

/* A byte-order mark is decoded like any character, and trimmed later. Without one, the zero bytes
 * of the first character, which is nearly always ASCII, tell. */
static struct encoding detect_encoding(const unsigned char *bytes, size_t size)
{
    if (size >= 4 && memcmp(bytes, "\xFF\xFE\0\0", 4) == 0)
        return (struct encoding){4, false};
    if (size >= 4 && memcmp(bytes, "\0\0\xFE\xFF", 4) == 0)
        return (struct encoding){4, true};
    if (size >= 2 && ((bytes[0] == 0xFF && bytes[1] == 0xFE) || (bytes[0] && !bytes[1])))
        return (struct encoding){2, false};
    if (size >= 2 && ((bytes[0] == 0xFE && bytes[1] == 0xFF) || (!bytes[0] && bytes[1])))
        return (struct encoding){2, true};
    return (struct encoding){1, false};
}

static uint32_t unit_at(const unsigned char *bytes, struct encoding encoding)
{
    uint32_t unit = 0;
    for (size_t i = 0; i < encoding.width; i++)
        unit = unit << 8 | bytes[encoding.is_big_endian ? i : encoding.width - 1 - i];
    return unit;
}

static void decode(const unsigned char *bytes, size_t size, struct encoding encoding, struct text *out)
{
    for (size_t at = 0; at + encoding.width <= size; at += encoding.width) {
        uint32_t unit = unit_at(bytes + at, encoding);
        if (encoding.width == 2 && unit >> 10 == 0xD800 >> 10 && at + 4 <= size &&
            unit_at(bytes + at + 2, encoding) >> 10 == 0xDC00 >> 10) {
            at += 2;
            unit = 0x10000 + ((unit & 0x3FF) << 10 | (unit_at(bytes + at, encoding) & 0x3FF));
        }
        text_add_code_point(out, unit > 0x10FFFF ? 0xFFFD : unit);
    }
}

static bool cut_front(struct span *line, const char *prefix)
{
    size_t length = strlen(prefix);
    if (line->length < length || memcmp(line->start, prefix, length) != 0)
        return false;
    *line = (struct span){line->start + length, line->length - length};
    return true;
}

static bool cut_back(struct span *line, const char *suffix)
{
    if (!span_ends_with(*line, suffix))
        return false;
    line->length -= strlen(suffix);
    return true;
}

/* Besides blanks: the byte-order mark, the no-break and zero-width spaces, and DOS's end mark. */
static struct span trim(struct span line)
{
    static const char invisible[][4] = {"\xEF\xBB\xBF", "\xC2\xA0", "\xE2\x80\x8B", "\x1A"};
    for (size_t before = SIZE_MAX; line.length != before;) {
        before = line.length;
        line = span_trim(line);
        for (size_t i = 0; i < COUNT_OF(invisible); i++) {
            cut_front(&line, invisible[i]);
            cut_back(&line, invisible[i]);
        }
    }
    return line;
}

static struct span unquote(struct span line)
{
    static const char pairs[][2][4] = {
        {"\"", "\""}, {"'", "'"}, {"\xE2\x80\x9C", "\xE2\x80\x9D"}, {"\xE2\x80\x98", "\xE2\x80\x99"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        struct span inner = line;
        if (cut_front(&inner, pairs[i][0]) && cut_back(&inner, pairs[i][1]))
            return trim(inner);
    }
    return line;
}

static enum icd_content first_line(const char *text, size_t size, struct text *library)
{
    while (size && !text[size - 1]) /* installers that write the string's terminator too */
        size--;
    for (size_t start = 0, end = 0; start < size; start = ++end) {
        while (end < size && text[end] != '\n' && text[end] != '\r')
            end++;
        struct span line = trim((struct span){text + start, end - start});
        if (line.length && line.start[0] == '#')
            continue;
        line = unquote(line);
        for (size_t i = 0; i < line.length; i++)
            if ((unsigned char)line.start[i] < ' ' && line.start[i] != '\t')
                return ICD_BINARY;
        if (line.length > ICD_LONGEST_PATH)
            return ICD_TOO_LONG;
        if (line.length) {
            text_add_bytes(library, line.start, line.length);
            return ICD_LIBRARY;
        }
    }
    return ICD_EMPTY;
}

enum icd_content icd_parse(const char *bytes, size_t size, struct text *library)
{
    struct encoding encoding = detect_encoding((const unsigned char *)bytes, size);
    if (encoding.width == 1) {
        enum icd_content content = first_line(bytes, size, library);
        /* A file of zeros is what a crash leaves, not a wish to hide a driver. */
        return content == ICD_EMPTY && size && !bytes[0] ? ICD_BINARY : content;
    }
    struct text decoded;
    text_init(&decoded);
    decode((const unsigned char *)bytes, size, encoding, &decoded);
    enum icd_content content = first_line(decoded.data, decoded.length, library);
    library->failed |= decoded.failed;
    text_free(&decoded);
    return content;
}

bool icd_is_fallback(const char *text)
{
    for (struct span line; span_next(&text, '\n', &line);)
        if (span_is(trim(line), "# clutch: fallback"))
            return true;
    return false;
}

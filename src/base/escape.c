#include "base/escape.h"

/* The length of the UTF-8 sequence at `bytes`, or 0 if it is not a valid one. */
static size_t decode(const unsigned char *bytes, size_t left, uint32_t *code_point)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char lead = bytes[0];
    *code_point = lead;
    if (lead < 0x80)
        return 1;
    size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC0 || lead > 0xF4 || length > left)
        return 0;
    uint32_t value = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3FU);
    }
    if (value < smallest[length] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return 0;
    *code_point = value;
    return length;
}

/* Control characters, line and paragraph separators, and direction overrides. */
static bool is_control(uint32_t c)
{
    return c < 0x20 || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) ||
           (c >= 0x2066 && c <= 0x2069);
}

/* GitHub's "##[", Azure's "##vso[" and TeamCity's "##teamcity[" act anywhere in a line. GitHub's
 * "::" acts only at the start of one, where foreign text never stands. */
static bool starts_ci_command(const char *bytes, size_t left)
{
    if (left < 3 || bytes[0] != '#' || bytes[1] != '#')
        return false;
    size_t end = 2;
    while (end < left && (bytes[end] | 0x20) >= 'a' && (bytes[end] | 0x20) <= 'z')
        end++;
    return end < left && bytes[end] == '[';
}

static void add_escape(struct text *out, uint32_t c, enum escape_style style)
{
    if (c == '\n' || c == '\r' || c == '\t')
        text_add(out, c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t");
    else if (c == '"' || c == '\\')
        text_format(out, "\\%c", (int)c);
    else if (style == ESCAPE_JSON || c > 0xFF)
        text_format(out, "\\u%04x", (unsigned)c);
    else
        text_format(out, "\\x%02x", (unsigned)c);
}

void escape_bytes(struct text *out, const char *bytes, size_t length, enum escape_style style)
{
    size_t plain = 0;
    for (size_t at = 0; at < length;) {
        uint32_t c;
        size_t size = decode((const unsigned char *)bytes + at, length - at, &c);
        if (size && !is_control(c) && !starts_ci_command(bytes + at, length - at) &&
            (style == ESCAPE_PROSE || (c != '"' && c != '\\'))) {
            at += size;
            continue;
        }
        text_add_bytes(out, bytes + plain, at - plain);
        add_escape(out, !size && style == ESCAPE_JSON ? 0xFFFD : c, style);
        at += size ? size : 1;
        plain = at;
    }
    text_add_bytes(out, bytes + plain, length - plain);
}

void escape_string(struct text *out, const char *string, enum escape_style style)
{
    escape_bytes(out, string, strlen(string), style);
}

void escape_json_string(struct text *out, const char *string)
{
    text_add_char(out, '"');
    escape_string(out, string, ESCAPE_JSON);
    text_add_char(out, '"');
}

#include "cli/json.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

enum { DEEPEST = 32 };

struct reader {
    const char *at, *end;
};

static bool take(struct reader *reader, const char *word)
{
    size_t length = strlen(word);
    bool is_there = (size_t)(reader->end - reader->at) >= length && memcmp(reader->at, word, length) == 0;
    reader->at += is_there ? length : 0;
    return is_there;
}

/* Takes one of the characters, and gives it, or else 0. */
static char take_one_of(struct reader *reader, const char *characters)
{
    if (reader->at == reader->end || !*reader->at || !strchr(characters, *reader->at))
        return 0;
    return *reader->at++;
}

static bool take_run_of(struct reader *reader, const char *characters)
{
    const char *start = reader->at;
    while (take_one_of(reader, characters))
        continue;
    return reader->at != start;
}

static bool take_mark(struct reader *reader, const char *mark)
{
    take_run_of(reader, " \t\r\n");
    return take(reader, mark);
}

static bool take_code_unit(struct reader *reader, uint32_t *unit)
{
    char digits[5] = "";
    for (size_t i = 0; i < 4; i++)
        digits[i] = take_one_of(reader, "0123456789abcdefABCDEF");
    *unit = (uint32_t)strtoul(digits, NULL, 16);
    return strlen(digits) == 4;
}

/* NUL and half a surrogate pair cannot stand in a C string of UTF-8, so they become U+FFFD. */
static bool read_code_point(struct reader *reader, struct text *string)
{
    uint32_t point, low;
    if (!take_code_unit(reader, &point))
        return false;
    struct reader ahead = *reader;
    if ((point & 0xFC00) == 0xD800 && take(&ahead, "\\u") && take_code_unit(&ahead, &low) &&
        (low & 0xFC00) == 0xDC00) {
        point = 0x10000 + ((point & 0x3FF) << 10) + (low & 0x3FF);
        *reader = ahead;
    }
    text_add_code_point(string, !point || (point >= 0xD800 && point < 0xE000) ? 0xFFFD : point);
    return true;
}

static bool read_escape(struct reader *reader, struct text *string)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    char letter = take_one_of(reader, letters);
    if (!letter)
        return take(reader, "u") && read_code_point(reader, string);
    text_add_char(string, meanings[strchr(letters, letter) - letters]);
    return true;
}

static char *copy_of(const char *start, size_t length)
{
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, start, length) : NULL;
}

/* Starts after the opening quote. */
static char *read_string(struct reader *reader)
{
    struct text string;
    text_init(&string);
    bool is_sound = true;
    while (is_sound && !take(reader, "\"")) {
        if (reader->at == reader->end || (unsigned char)*reader->at < ' ')
            is_sound = false;
        else if (take(reader, "\\"))
            is_sound = read_escape(reader, &string);
        else
            text_add_char(&string, *reader->at++);
    }
    char *copy = is_sound && !string.failed ? copy_of(string.data, string.length) : NULL;
    text_free(&string);
    return copy;
}

static char *read_number(struct reader *reader)
{
    static const char digits[] = "0123456789";
    const char *start = reader->at;
    take(reader, "-");
    if (!take_run_of(reader, digits) || (take(reader, ".") && !take_run_of(reader, digits)))
        return NULL;
    if (take_one_of(reader, "eE")) {
        take_one_of(reader, "+-");
        if (!take_run_of(reader, digits))
            return NULL;
    }
    return copy_of(start, (size_t)(reader->at - start));
}

/* NOLINTBEGIN(misc-no-recursion): values nest, and DEEPEST bounds how far. */
static bool read_value(struct reader *reader, struct json *value, unsigned depth);

static bool read_container(struct reader *reader, struct json *container, enum json_type type, unsigned depth)
{
    const char *closing = type == JSON_ARRAY ? "]" : "}";
    container->type = type;
    if (take_mark(reader, closing))
        return true;
    struct json **place = &container->first;
    do {
        struct json *item = *place = calloc(1, sizeof *item);
        if (!item || depth == DEEPEST)
            return false;
        if (type == JSON_OBJECT) {
            item->key = take_mark(reader, "\"") ? read_string(reader) : NULL;
            if (!item->key || !take_mark(reader, ":"))
                return false;
        }
        if (!read_value(reader, item, depth + 1))
            return false;
        place = &item->next;
    } while (take_mark(reader, ","));
    return take(reader, closing);
}

static bool read_value(struct reader *reader, struct json *value, unsigned depth)
{
    static const char *const words[] = {[JSON_NULL] = "null", [JSON_FALSE] = "false", [JSON_TRUE] = "true"};
    if (take_mark(reader, "["))
        return read_container(reader, value, JSON_ARRAY, depth);
    if (take(reader, "{"))
        return read_container(reader, value, JSON_OBJECT, depth);
    for (value->type = JSON_NULL; value->type <= JSON_TRUE; value->type++)
        if (take(reader, words[value->type]))
            return true;
    value->type = take(reader, "\"") ? JSON_STRING : JSON_NUMBER;
    value->text = value->type == JSON_STRING ? read_string(reader) : read_number(reader);
    return value->text != NULL;
}

void json_free(struct json *value)
{
    while (value) {
        struct json *next = value->next;
        json_free(value->first);
        free((char *)value->key);
        free((char *)value->text);
        free(value);
        value = next;
    }
}
/* NOLINTEND(misc-no-recursion) */

struct json *json_parse_to_fault(const char *text, size_t length, size_t *fault_at)
{
    struct reader reader = {text, text + length};
    struct json *value = calloc(1, sizeof *value);
    if (value && read_value(&reader, value, 0) && take_mark(&reader, "") && reader.at == reader.end)
        return value;
    *fault_at = (size_t)(reader.at - text);
    json_free(value);
    return NULL;
}

struct json *json_parse(const char *text, size_t length)
{
    size_t unused;
    return json_parse_to_fault(text, length, &unused);
}

const struct json *json_member(const struct json *object, const char *key)
{
    for (const struct json *member = json_first(object); member; member = member->next)
        if (member->key && strcmp(member->key, key) == 0)
            return member;
    return NULL;
}

static const char *text_of_member(const struct json *object, const char *key, enum json_type type)
{
    const struct json *member = json_member(object, key);
    return member && member->type == type ? member->text : "";
}

const char *json_string(const struct json *object, const char *key)
{
    return text_of_member(object, key, JSON_STRING);
}

double json_number(const struct json *object, const char *key)
{
    return strtod(text_of_member(object, key, JSON_NUMBER), NULL);
}

uint64_t json_unsigned(const struct json *object, const char *key)
{
    const char *text = text_of_member(object, key, JSON_NUMBER);
    if (!isdigit((unsigned char)*text))
        return 0;
    if (!strpbrk(text, ".eE")) /* a double would lose the last digits of a large integer */
        return strtoull(text, NULL, 10);
    double number = strtod(text, NULL);
    return number < (double)UINT64_MAX ? (uint64_t)number : UINT64_MAX;
}

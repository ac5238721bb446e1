/* Reads a report on devices: what clinfo prints (plain, --raw or --json), what AMD's program of that name
 * prints, or `clutch doctor --json`.
 *
 * People paste these into bug reports between their own words, and cut them short, so that no parser of JSON
 * would take them. But in every form a value follows its key, which is the query's name or a label. So this
 * looks for the keys that it knows, and passes over all else. */
#include "tools/device/like/profiles.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

static const char blanks[] = " \t",
                  name_letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

struct reader {
    struct profile *devices, current;
    unsigned count;
};

/* A device with a name alone is one that a report only mentions, as clinfo does at its end. */
static void end_device(struct reader *reader)
{
    bool has_limits = reader->current.extensions != NULL;
    for (unsigned i = 0; i < TRAIT_COUNT; i++)
        has_limits |= reader->current.is_known[i] && trait_rows[i].kind == KIND_LIMIT;
    if (has_limits && reader->count < MOST_REPORTED_DEVICES) {
        profile_complete(&reader->current);
        reader->devices[reader->count++] = reader->current;
        reader->current = (struct profile){0};
    }
    profile_free(&reader->current);
}

static bool contains(struct span text, const char *word)
{
    size_t length = strlen(word);
    for (size_t i = 0; length && i + length <= text.length; i++)
        if (memcmp(text.start + i, word, length) == 0)
            return true;
    return false;
}

static bool begins(struct span text, const char *word)
{
    return text.length >= strlen(word) && span_is((struct span){text.start, strlen(word)}, word);
}

/* Gives the number at this position among those in a value that starts with one, such as "256x256x64" or
 * "[256, 256, 64]". clinfo's JSON has a field of bits as an object whose first member is the number. */
static bool read_number(struct span value, unsigned position, uint64_t *number)
{
    const char *at = value.start, *end = at + value.length;
    if (!value.length || !(isdigit((unsigned char)*at) || *at == '[' || *at == '{'))
        return false;
    for (;; position--) {
        while (at < end && !isdigit((unsigned char)*at))
            at++;
        struct span digits = {at, 0};
        while (at < end && isdigit((unsigned char)*at))
            at++, digits.length++;
        at += *at == '.' ? 1 + strspn(at + 1, "0") : 0;
        /* Other programs write the same labels with "48 KB" or "49,152", which must not pass for 48 or 49. */
        bool goes_on = at < end && (isdigit((unsigned char)*at) ||
                                    (*at == ',' && *value.start != '[' && isdigit((unsigned char)at[1])) ||
                                    strspn(at + (*at == ' '), "kKMGT"));
        if (!position || !digits.length)
            return !goes_on && span_to_number(digits, UINT64_MAX, number);
    }
}

static bool read_version(struct span value, uint64_t *version)
{
    size_t start = 0;
    while (start < value.length && !isdigit((unsigned char)value.start[start]))
        start++;
    *version =
        begins(value, "OpenCL") && start + 3 <= value.length ? api_version_number(value.start + start) : 0;
    return *version != 0;
}

static bool read_ability(const struct trait_row *row, struct span value, bool is_list, uint64_t *is_there)
{
    if (read_number(value, 0, is_there)) {
        *is_there = (row->kind == KIND_BIT && is_list ? *is_there & row->part : *is_there) != 0;
        return true;
    }
    *is_there = begins(value, "Yes") || begins(value, "true") || begins(value, "CL_TRUE") ||
                begins(value, "(c") || contains(value, row->word); /* "(core)" or "(cl_khr_fp64)" */
    return *is_there || is_list || row->query == CL_DEVICE_TYPE || begins(value, "No") ||
           begins(value, "(n/a)");
}

/* The first value counts: clinfo has the label "Out-of-order execution" again for device queues. */
static void read_trait(struct reader *reader, enum trait trait, struct span value, unsigned position,
                       bool is_by_name)
{
    const struct trait_row *row = &trait_rows[trait];
    uint64_t number;
    bool is_read = row->kind == KIND_VERSION ? read_version(value, &number)
                   : row->kind == KIND_ABILITY || row->kind == KIND_BIT
                       ? read_ability(row, value, is_by_name, &number)
                       : read_number(value, position, &number);
    if (is_read && trait == TRAIT_IS_GPU && reader->current.is_known[trait])
        end_device(reader); /* AMD's clinfo starts a device with its type. */
    if (is_read && !reader->current.is_known[trait]) {
        reader->current.values[trait] = number;
        reader->current.is_known[trait] = true;
    }
}

/* Keeps the names in a value that have this start. A terminal may have broken a line within one. */
static void read_names(char **list, struct span value, const char *start)
{
    struct text names;
    const char *end = value.start + value.length;
    text_init(&names);
    for (const char *at = value.start; at < end && !*list; at++) {
        size_t length = strspn(at, name_letters);
        if (starts_with(at, start))
            text_add_char(&names, ' ');
        if (starts_with(at, start) || (names.length && at[-1] == '\n' && strchr(name_letters, at[-2])))
            text_add_bytes(&names, at, length);
        at += length;
    }
    if (names.length && !names.failed)
        *list = strdup(names.data + 1);
    text_free(&names);
}

/* Gives what follows the key, or NULL if `line` does not start with it. */
static const char *after_key(const char *line, const char *key)
{
    size_t length = strlen(key);
    if (!length || !span_is((struct span){line, strnlen(line, length)}, key) ||
        !strchr("\": \t\n", line[length]))
        return NULL;
    return line + length + strspn(line + length, "\": \t");
}

/* A list goes on over the lines that start with one of its names, or with the rest of one. */
static const char *end_of_list(const char *end, const char *start)
{
    while (*end) {
        const char *line = end + 1 + strspn(end + 1, " \t>");
        const char *next = line + strspn(line, "abcdefghijklmnopqrstuvwxyzAPLE0123456789_");
        bool is_rest = line == end + 1 && next != line &&
                       (starts_with(next + strspn(next, blanks), start) ||
                        (*next == '\n' && memchr(line, '_', (size_t)(next - line))));
        if (!starts_with(line, start) && !is_rest)
            break;
        end = line + strcspn(line, "\n");
    }
    return end;
}

/* `key` points to a key, and `end` to the end of its value, as far as that is known without the key. */
static void read_entry(struct reader *reader, const char *key, const char *end, bool is_json)
{
    const char *at;
    if (((at = after_key(key, "CL_DEVICE_NAME")) || (at = after_key(key, "Device Name"))) && !is_json)
        end_device(reader);
    if (at || (!*reader->current.device && (at = after_key(key, "Name:")))) {
        struct span name = span_trim((struct span){at, at < end ? (size_t)(end - at) : 0});
        snprintf(reader->current.device, sizeof reader->current.device, "%.*s", (int)name.length, name.start);
    }
    bool is_extensions = (at = after_key(key, "CL_DEVICE_EXTENSIONS")) ||
                         (at = after_key(key, "Device Extensions")) || (at = after_key(key, "Extensions:"));
    if (at || (at = after_key(key, "CL_DEVICE_OPENCL_C_FEATURES")) ||
        (at = after_key(key, "Device OpenCL C features"))) {
        const char *start = is_extensions ? "cl_" : "__opencl_c_",
                   *last = is_json ? end : end_of_list(end, start);
        if (at < last && *last)
            read_names(is_extensions ? &reader->current.extensions : &reader->current.features,
                       (struct span){at, (size_t)(last - at)}, start);
    }
    for (enum trait trait = 0; trait < TRAIT_COUNT; trait++) {
        const struct trait_row *row = &trait_rows[trait];
        /* Before OpenCL 2.0 the query of a queue's properties had another name. */
        bool is_by_name =
            (at = after_key(key, row->query_name)) ||
            (trait == TRAIT_OUT_OF_ORDER && (at = after_key(key, "CL_DEVICE_QUEUE_PROPERTIES")));
        bool is_by_label = !at && (at = after_key(key, row->label));
        if (at || (at = after_key(key, row->amd_label))) {
            struct span value = {at, at < end ? (size_t)(end - at) : 0};
            if (!begins(value, "<")) /* which is clinfo's note of a query that failed */
                read_trait(reader, trait, value,
                           is_by_name    ? row->part
                           : is_by_label ? row->label_position
                                         : 0,
                           is_by_name);
        }
    }
}

/* `at` points to a value in JSON. If that is cut off, this gives the end of the text. */
static const char *end_of_json_value(const char *at)
{
    if (*at == '"') {
        while (*++at && *at != '"')
            at += *at == '\\' && at[1];
        return at;
    }
    if (*at != '[' && *at != '{')
        return at + strcspn(at, ",}\n");
    for (size_t depth = 0; *at; at++) {
        depth += *at == '[' || *at == '{';
        if ((*at == ']' || *at == '}') && !--depth)
            break;
    }
    return at;
}

/* Passes over indentation, the marks of a quotation, a byte order mark, and the "[POCL/0]" of --raw. */
static const char *start_of_key(const char *line)
{
    for (;; line++) {
        size_t tag = *line == '[' ? strcspn(line, "]\n\"") : 0;
        if (line[tag] == ']')
            line += tag;
        else if (!*line || (!strchr(" \t>|`", *line) && (unsigned char)*line < 0x80))
            return line;
    }
}

/* Windows PowerShell saves text as UTF-16, in which these reports are ASCII between NULs. Browsers paste
 * spaces that do not break. */
static void make_plain(struct text *text)
{
    size_t length = 0;
    bool is_after_return = false;
    for (size_t i = 0; i < text->length; i++) {
        char character = text->data[i];
        if (starts_with(text->data + i, "\xC2\xA0"))
            character = ' ', i++;
        if (character && !(character == '\n' && is_after_return))
            text->data[length++] = (char)(character == '\r' ? '\n' : character);
        is_after_return = character ? character == '\r' : is_after_return;
    }
    text_truncate(text, length);
}

unsigned report_read(struct text *text, struct profile *devices)
{
    struct reader reader = {.devices = devices};
    size_t depth = 0; /* In JSON a device ends with its object, since its keys may have been sorted. */
    make_plain(text);
    /* A value that reaches the end of the text may have lost its last digits, so it is left out. */
    for (const char *at = text->data; *at; at++) {
        if (at == text->data || at[-1] == '\n') {
            const char *key = start_of_key(at), *end = key + strcspn(key, "\n");
            struct span line = span_trim((struct span){key, (size_t)(end - key)});
            if (*end && isalpha((unsigned char)*key) && !span_ends_with(line, "...") &&
                !span_ends_with(line, "\xE2\x80\xA6"))
                read_entry(&reader, key, end, false);
        }
        const char *mark = starts_with(at, "\"CL_DEVICE_") ? at + 1 + strspn(at + 1, name_letters) : "";
        if (*mark == '"' && mark[1 + strspn(mark + 1, blanks)] == ':') {
            const char *value = mark + 1 + strspn(mark + 1, ": \t"), *end = end_of_json_value(value);
            if (!*end)
                break;
            read_entry(&reader, at + 1, end, true);
            at = end - !strchr("\"[{", *value);
            depth = 1;
        } else if (depth && (*at == '{' || *at == '}')) {
            depth = *at == '{' ? depth + 1 : depth - 1;
            if (!depth)
                end_device(&reader);
        }
    }
    end_device(&reader);
    return reader.count;
}
